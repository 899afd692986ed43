// For inspections: what Selenium and Playwright would read of each element. See scoring/strengthening/pages/page.py.
{
  const LONGEST_TEXT = 2000;

  function isVisible(element) {
    if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return false;
    const { width, height } = element.getBoundingClientRect();
    return (width > 0 && height > 0) || [...element.children].some(isVisible);
  }

  function shownText(element) {
    const lines = (element.innerText ?? element.textContent).split("\n");
    return lines.map((line) => line.replace(/\s+/g, " ").trim()).filter(Boolean).join("\n");
  }

  // What the pointer or the focus sets off is decoration.
  const isMoving = (element) =>
    !element.matches(":hover, :focus") &&
    element.getAnimations().some((run) => run.playState === "running" && run.effect.getTiming().iterations < Infinity);

  // A rare outcome mostly lies at one end of the range. Later draws are free, so that a loop which retries can end.
  const { random } = Math;
  let draws = 0;
  Math.random = () => (draws++ < 3 ? __e2eval.settings.first_random : undefined) ?? random();

  let timers = 0;
  __e2eval.after(globalThis, "setTimeout", () => timers++);

  __e2eval.looksOf = (element, position) => {
    const visible = isVisible(element);
    const isShort = element.textContent.length <= LONGEST_TEXT;
    const shown = isShort && visible ? shownText(element) : "";
    const content = isShort ? element.textContent.replace(/\s+/g, " ").trim() : "";
    return {
      "~position": position,
      "~visible": visible,
      "~hidden": (!visible && !element.checkVisibility({ visibilityProperty: true })) || undefined,
      "~shown": isShort ? shown : undefined,
      "~content": content === shown ? undefined : content,
      "~moving": isMoving(element) || undefined,
      "~timers": element === document.documentElement ? timers : undefined,
      "~scrolled": Math.round(element.scrollTop + element.scrollLeft) || undefined,
    };
  };
}
