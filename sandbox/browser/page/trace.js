// Tells the tracer of calls to browser APIs, and of the names that elements come to have. It changes nothing.
{
  const { after, report } = __e2eval;
  const APIS = [
    ["storage", Storage.prototype, ["clear", "getItem", "removeItem", "setItem"]],
    ["storage", IDBFactory.prototype, ["open"]],
    ["clipboard", globalThis.Clipboard?.prototype, ["read", "readText", "write", "writeText"]],
    ["clipboard", Document.prototype, ["execCommand"]],
    ["speech", globalThis.SpeechSynthesis?.prototype, ["cancel", "getVoices", "speak"]],
    ["notification", globalThis.Notification, ["requestPermission"]],
    ["notification", globalThis, ["Notification"]],
    ["media", HTMLMediaElement.prototype, ["pause", "play"]],
    ["geolocation", globalThis.Geolocation?.prototype, ["getCurrentPosition", "watchPosition"]],
    ["window", globalThis, ["open", "print"]],
  ];
  const shown = (value) => (value instanceof Object ? (value.text ?? "\u2026") : String(value));
  for (const [api, owner, names] of APIS) {
    for (const name of names) after(owner, name, (_, args) => report("api", [api, name, args.map(shown).join(", ")]));
  }

  // What keys mean in these fields depends on the locale.
  const LOCAL_FIELDS = ["date", "datetime-local", "month", "number", "time", "week"];
  addEventListener("keydown", ({ target }) => LOCAL_FIELDS.includes(target.type) && report("api", ["field", target.type, ""]), true);

  // Written as in scoring/model/source.py.
  const KINDS = { id: "id", class: "class", name: "name", "data-testid": "test_id", "data-test-id": "test_id", "data-test": "test_id" };
  const MOST_ANCHORS = 3000;
  __e2eval.anchorsOf = (element) =>
    Object.entries(KINDS).flatMap(([attribute, kind]) => {
      const value = Element.prototype.getAttribute.call(element, attribute) ?? "";
      return (kind === "class" ? value.split(/\s+/) : [value]).filter(Boolean).map((name) => `${kind}=${name}`);
    });

  const seen = new Set();
  new MutationObserver((changes) => {
    const added = changes.flatMap((change) => [...change.addedNodes]).filter((node) => node instanceof Element);
    const changed = changes.filter((change) => change.attributeName).map((change) => change.target);
    const elements = new Set([...changed, ...added.flatMap((element) => [element, ...element.querySelectorAll("*")])]);
    const news = [...elements].flatMap(__e2eval.anchorsOf).filter((name) => seen.size < MOST_ANCHORS && !seen.has(name) && seen.add(name));
    if (news.length) report("anchors", news);
  }).observe(document, { subtree: true, childList: true, attributeFilter: Object.keys(KINDS) });
}
