// A clipboard that needs no permission and no focus, and holds text for the life of the document.
if (globalThis.Clipboard) {
  let held = "";
  addEventListener("copy", () => (held = String(getSelection())), true);
  Object.assign(Clipboard.prototype, {
    writeText: async (text) => void (held = String(text)),
    readText: async () => held,
  });
}
