// What a user or a test could see of the page, as [path, value] facts. See scoring/model/observations.py.
{
  const MOST_FACTS = 20000;
  // An inspection has more to say of each element.
  const MOST_FACTS_OF_LOOKS = 60000;
  const LONGEST_VALUE = 300;
  // The instrument itself changes scripts and handler attributes.
  const UNSEEN = new Set(["script", "noscript", "template"]);
  const TEST_IDS = ["data-testid", "data-test-id", "data-test"];
  const TIMESTAMP = /(?<!\d)\d{13}(?!\d)|\d{4}-\d\d-\d\dT[\d:.]+Z/g;
  const SHORTEST_TIMESTAMP = 13;
  const { ELEMENT_NODE, TEXT_NODE } = Node;
  const { after, report } = __e2eval;
  const { stringify } = JSON;
  let mostFacts = MOST_FACTS;

  function tidy(value) {
    let text = String(value);
    if (text.length >= SHORTEST_TIMESTAMP) text = text.replace(TIMESTAMP, "<time>");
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

  // The DOM. This runs cold in every document, for every element, so it keeps to plain loops.

  function nameOf(element) {
    let name = element.localName;
    if (!element.hasAttributes()) return name;
    const id = element.getAttribute("id");
    if (id) name += `#${id}`;
    const testId = TEST_IDS.find((attribute) => element.hasAttribute(attribute));
    if (testId) name += `[${testId}=${element.getAttribute(testId)}]`;
    return tidy(name).replaceAll(" > ", " ");
  }

  function liveProperties(element) {
    switch (element.localName) {
      case "input":
        return element.type === "checkbox" || element.type === "radio" ? { checked: element.checked } : { value: element.value };
      case "select":
      case "textarea":
        return { value: element.value };
      case "canvas":
        return { pixels: attempt(() => element.toDataURL()) };
      case "audio":
      case "video":
        const { paused, muted, volume, playbackRate } = element;
        return { paused, muted, volume, playbackRate, position: paused ? Math.round(element.currentTime) : undefined };
    }
  }

  // Chrome takes the focus from a disabled or hidden element only with a later frame.
  function focusedElement() {
    const element = document.activeElement;
    if (!element || element === document.body || element.matches(":disabled")) return null;
    return element.checkVisibility({ visibilityProperty: true }) ? element : null;
  }

  const isUndisplayed = (element) => !element.checkVisibility() && getComputedStyle(element).display === "none";

  function describe(element, place, position, focused, found, isWithinUndisplayed) {
    const children = [];
    let text = "";
    for (let parent = element; parent; parent = parent.shadowRoot) {
      for (let node = parent.firstChild; node; node = node.nextSibling) {
        const { nodeType } = node;
        if (nodeType === TEXT_NODE) text += node.data;
        else if (nodeType === ELEMENT_NODE && !UNSEEN.has(node.localName)) children.push(node);
      }
    }
    const names = children.map(nameOf);
    const properties = {
      text: text.replace(/\s+/g, " ").trim() || undefined,
      children: names.join(", ") || undefined,
      focus: element === focused || undefined,
      "~undisplayed": (!isWithinUndisplayed && isUndisplayed(element)) || undefined,
    };
    // Older versions of Playwright mark an element with the number of their call.
    for (const name of element.getAttributeNames()) if (!/^(on|__playwright)/.test(name)) properties[name] ??= element.getAttribute(name);
    Object.assign(properties, liveProperties(element), __e2eval.looksOf?.(element, position));
    for (const name of Object.keys(properties)) add(found, `${place} > @${name}`, properties[name]);
    const seen = children.length > 1 ? new Map() : null;
    for (let index = 0; index < children.length && found.length < mostFacts; index++) {
      const name = names[index];
      const count = (seen?.get(name) ?? 0) + 1;
      seen?.set(name, count);
      const own = count > 1 ? `${place} > ${name} ${count}` : `${place} > ${name}`;
      describe(children[index], own, index, focused, found, isWithinUndisplayed || properties["~undisplayed"]);
    }
  }

  function add(found, path, value) {
    if (value !== undefined && found.length < mostFacts) found.push([path, tidy(value)]);
  }

  function framePath(frame) {
    if (frame === frame.parent) return "";
    const siblings = Array.from({ length: frame.parent.length }, (_, index) => frame.parent[index]);
    return `${framePath(frame.parent)}frame ${siblings.indexOf(frame) + 1} > `;
  }

  __e2eval.nameOf = nameOf;

  __e2eval.snapshot = () => {
    const frame = attempt(() => framePath(window)) ?? "";
    const found = [];
    if (__e2eval.looksOf) mostFacts = MOST_FACTS_OF_LOOKS;
    add(found, `${frame}@location`, location.href);
    for (const area of ["localStorage", "sessionStorage"]) {
      const entries = attempt(() => Object.entries(globalThis[area])) ?? [];
      for (const [key, value] of entries) add(found, `${frame}${area} > ${tidy(key)} > @value`, value);
    }
    // A local file has no cookies, and asking for them takes a round trip to the browser's process.
    if (location.protocol !== "file:") add(found, `${frame}@cookies`, attempt(() => document.cookie) || undefined);
    if (document.documentElement) describe(document.documentElement, `${frame}html`, 0, focusedElement(), found);
    return stringify(found);
  };
}
