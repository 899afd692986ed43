// Whether the page cannot tell typing the text into the focused field from one insertion.
// `listenersOf` is the console's `getEventListeners`.
(text, listenersOf) => {
  const field = document.activeElement;
  const path = [window];
  for (let node = field; node; node = node.parentNode) path.push(node);
  const isHeard = path.some((target) => Object.keys(listenersOf(target)).some((type) => /key|input|select/i.test(type)));
  // A number field refuses some characters, according to those that it has already.
  const isANewNumber = field.type === "number" && !field.value && !field.validity.badInput && /^-?\d+(\.\d+)?$/.test(text);
  const takesAnyText = ["password", "search", "tel", "text", "textarea"].includes(field.type);
  const hasEnter = /[\n\ue006\ue007]/.test(text);
  return !isHeard && !hasEnter && (takesAnyText || isANewNumber);
}
