// Whether the page cannot tell typing into the focused field from one insertion. It needs the console's API.
(() => {
  const path = [window];
  for (let node = document.activeElement; node; node = node.parentNode) path.push(node);
  const isHeard = path.some((target) => Object.keys(getEventListeners(target)).some((type) => /key|input|select/i.test(type)));
  return !isHeard && ["password", "search", "tel", "text", "textarea"].includes(document.activeElement.type);
})()
