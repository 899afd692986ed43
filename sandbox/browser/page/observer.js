// What a user or a test could see of the page, as [path, value] facts. See scoring/model/observations.py.
{
  const MOST_FACTS = 20000;
  const LONGEST_VALUE = 300;
  // The instrument itself changes scripts and handler attributes.
  const UNSEEN = new Set(["script", "noscript", "template"]);
  const TEST_IDS = ["data-testid", "data-test-id", "data-test"];
  const TIMESTAMP = /(?<!\d)\d{13}(?!\d)|\d{4}-\d\d-\d\dT[\d:.]+Z/g;
  const { after, report } = __e2eval;
  const { stringify } = JSON;

  function tidy(value) {
    const text = String(value).replace(TIMESTAMP, "<time>");
    if (text.length <= LONGEST_VALUE) return text;
    let hash = 0;
    for (let i = 0; i < text.length; i++) hash = (Math.imul(hash, 31) + text.charCodeAt(i)) | 0;
    return `${text.slice(0, LONGEST_VALUE)}\u2026${(hash >>> 0).toString(16)}`;
  }

  // Storage of an opaque origin and the pixels of a foreign image are closed to scripts.
  function attempt(read) {
    try {
      return read();
    } catch {
      return undefined;
    }
  }

  // Calls whose payload never shows in the DOM

  const noteCalls = (owner, name, payload) =>
    after(owner, name, (receiver, args) => {
      const value = attempt(() => stringify(payload(receiver, ...args)));
      if (value !== undefined) report("call", [name, tidy(value)]);
    });
  noteCalls(DataTransfer.prototype, "setData", (_, format, data) => [format, String(data)]);
  noteCalls(EventTarget.prototype, "dispatchEvent", (_, e) => (e instanceof CustomEvent ? [e.type, e.detail] : undefined));
  noteCalls(globalThis.Clipboard?.prototype, "writeText", (_, text) => text);
  noteCalls(globalThis.SpeechSynthesis?.prototype, "speak", (_, said) => [said.text, said.rate, said.pitch]);
  noteCalls(HTMLMediaElement.prototype, "play", (media) => media.src);
  noteCalls(globalThis, "Notification", (_, title, options) => [title, options?.body]);

  // The DOM

  function nameOf(element) {
    const id = element.getAttribute("id");
    const testId = TEST_IDS.find((name) => element.hasAttribute(name));
    const name = element.localName + (id ? `#${id}` : "") + (testId ? `[${testId}=${element.getAttribute(testId)}]` : "");
    return tidy(name).replaceAll(" > ", " ");
  }

  function liveProperties(element) {
    if (element.matches("input[type=checkbox], input[type=radio]")) return { checked: element.checked };
    if (element.matches("input, select, textarea")) return { value: element.value };
    if (element.matches("canvas")) return { pixels: attempt(() => element.toDataURL()) };
    if (!element.matches("audio, video")) return {};
    const { paused, muted, volume, playbackRate } = element;
    return { paused, muted, volume, playbackRate, position: paused ? Math.round(element.currentTime) : undefined };
  }

  // Chrome takes the focus from a disabled or hidden element only with a later frame.
  function hasFocus(element) {
    if (element !== document.activeElement || element === document.body) return false;
    return !element.matches(":disabled") && element.checkVisibility({ visibilityProperty: true });
  }

  function* describe(element, place, position = 0) {
    const nodes = [...element.childNodes, ...(element.shadowRoot?.childNodes ?? [])];
    const text = nodes.filter((node) => node.nodeType === Node.TEXT_NODE).map((node) => node.data);
    const children = nodes.filter((node) => node.nodeType === Node.ELEMENT_NODE && !UNSEEN.has(node.localName));
    const names = children.map(nameOf);
    const properties = {
      text: text.join("").replace(/\s+/g, " ").trim() || undefined,
      children: names.join(", ") || undefined,
      focus: hasFocus(element) || undefined,
    };
    for (const { name, value } of element.attributes) if (!name.startsWith("on")) properties[name] ??= value;
    Object.assign(properties, liveProperties(element), __e2eval.looksOf?.(element, position));
    for (const [name, value] of Object.entries(properties)) {
      yield [`${place} > @${name}`, value];
    }
    const seen = new Map();
    for (const [index, child] of children.entries()) {
      const count = (seen.get(names[index]) ?? 0) + 1;
      seen.set(names[index], count);
      yield* describe(child, `${place} > ${names[index]}${count > 1 ? ` ${count}` : ""}`, index);
    }
  }

  function* facts() {
    yield ["@location", location.href];
    for (const area of ["localStorage", "sessionStorage"]) {
      const entries = attempt(() => Object.entries(globalThis[area])) ?? [];
      for (const [key, value] of entries) yield [`${area} > ${tidy(key)} > @value`, value];
    }
    yield ["@cookies", attempt(() => document.cookie) || undefined];
    if (document.documentElement) yield* describe(document.documentElement, "html");
  }

  function framePath(frame) {
    if (frame === frame.parent) return "";
    const siblings = Array.from({ length: frame.parent.length }, (_, index) => frame.parent[index]);
    return `${framePath(frame.parent)}frame ${siblings.indexOf(frame) + 1} > `;
  }

  __e2eval.snapshot = () => {
    const frame = attempt(() => framePath(window)) ?? "";
    const found = [];
    for (const [path, value] of facts()) {
      if (value !== undefined && found.push([frame + path, tidy(value)]) === MOST_FACTS) break;
    }
    return found;
  };
}
