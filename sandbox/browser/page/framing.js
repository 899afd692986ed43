// Scrolls to the element of a fact. Returns the part of the page around it, and the element's box within that part.
// Every document, a frame's too, also returns all of its text, in which secrets are looked for.
(fact) => {
  const LEAST_WIDTH = 640;
  const LEAST_HEIGHT = 320;
  const MARGIN = 40;
  const fields = [...document.querySelectorAll("input, textarea")].map((field) => field.value);
  const text = [document.documentElement?.textContent, ...fields].join("\n");
  if (window !== top || !document.body) return { text };

  let element = document.body;
  for (const part of fact.split(" > ").slice(3, -1)) {
    const children = [...element.children, ...(element.shadowRoot?.children ?? [])];
    const [, name, position] = part.match(/^(.*?)(?: (\d+))?$/);
    const child = children.filter((each) => __e2eval.nameOf(each) === name)[(position ?? 1) - 1];
    if (!child) break;
    element = child;
  }
  const takesNoRoom = () => element !== document.body && !element.getBoundingClientRect().height;
  while (takesNoRoom()) element = element.parentElement ?? document.body;
  element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  for (const animation of document.getAnimations()) {
    if (animation.effect?.getComputedTiming().endTime < Infinity) animation.finish();
  }

  const span = (start, end, least, room) => {
    const size = Math.min(room, Math.max(least, end - start + 2 * MARGIN));
    const from = Math.max(0, Math.min(room - size, (start + end - size) / 2));
    const [near, far] = [start, end].map((side) => Math.max(0, Math.min(100, (100 * (side - from)) / size)));
    return { from, size, near, length: far - near };
  };
  // A short text often stands in an element as wide as the page.
  const content = new Range();
  content.selectNodeContents(element);
  const shown = fact.endsWith("@text") && content.getBoundingClientRect().height ? content : element;
  const { left, right, top: above, bottom } = shown.getBoundingClientRect();
  const across = span(left, right, LEAST_WIDTH, innerWidth);
  const down = span(above, bottom, LEAST_HEIGHT, innerHeight);
  return {
    text,
    clip: { x: scrollX + across.from, y: scrollY + down.from, width: across.size, height: down.size, scale: 1 },
    box: [across.near, down.near, across.length, down.length],
  };
}
