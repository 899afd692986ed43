// The page's half of sandbox/drivers/selenium/shortcuts.py. Each gives its answer in a list, or null where
// chromedriver might do anything else.
(find, isDisplayed, getAttribute) => {
  const INLINE = ["inline", "inline-block", "inline-table", "none", "table-column", "table-column-group"];
  const FIELDS = ["date", "email", "number", "password", "search", "tel", "text", "textarea", "time", "url"];
  const CASES = { none: (text) => text, lowercase: (text) => text.toLowerCase(), uppercase: (text) => text.toUpperCase() };
  const UNUSUAL_SPACE = /[^\S \t\n]|[\u200b\u200e\u200f]/;

  // With a line break around each block. It throws at whatever WebDriver has further rules for.
  function shownText(element) {
    const { display, whiteSpace, textTransform } = getComputedStyle(element);
    const isPlain = ["normal", "nowrap"].includes(whiteSpace) && !element.shadowRoot;
    if (!isPlain || element.matches("br, slot, details")) throw new RangeError();
    const isShown = isDisplayed(element);
    const parts = [...element.childNodes].map((node) => {
      if (node.nodeType === Node.ELEMENT_NODE) return shownText(node);
      if (node.nodeType !== Node.TEXT_NODE || !isShown) return "";
      if (UNUSUAL_SPACE.test(node.data)) throw new RangeError();
      return CASES[textTransform](node.data.replace(/\s+/g, " "));
    });
    if (element.localName === "td" || display === "table-cell") return `${parts.join("")} `;
    return INLINE.includes(display) ? parts.join("") : `\n${parts.join("")}\n`;
  }

  const canBeTypedInto = (field) =>
    field.matches("input:read-write, textarea:read-write") && FIELDS.includes(field.type) && isDisplayed(field) &&
    getComputedStyle(field).pointerEvents !== "none" && field.getRootNode() === document;

  function focus(field) {
    if (document.activeElement === field) return;
    document.activeElement?.blur();
    field.focus();
  }

  // Of an element that lies whole and uncovered in view.
  function middleOf(element) {
    const boxes = element.getClientRects();
    if (boxes.length !== 1) return null;
    const box = boxes[0];
    const within = (outer) =>
      box.left >= outer.left && box.top >= outer.top && box.right <= outer.right && box.bottom <= outer.bottom;
    const { width, height } = visualViewport;
    if (box.width < 2 || box.height < 2 || !within({ left: 0, top: 0, right: width, bottom: height })) return null;
    for (let parent = element.parentElement; parent; parent = parent.parentElement) {
      if (getComputedStyle(parent).overflow !== "visible" && !within(parent.getBoundingClientRect())) return null;
    }
    const [x, y] = [Math.floor(box.left + box.width / 2), Math.floor(box.top + box.height / 2)];
    const isPlain = element.checkVisibility({ visibilityProperty: true }) && element.contains(document.elementFromPoint(x, y));
    return isPlain ? { x, y } : null;
  }

  return {
    find(...locator) {
      const found = find(...locator);
      return found?.length === 1 ? found[0] : found;
    },
    isDisplayed: (element) => [isDisplayed(element)],
    getAttribute: (element, name) => [getAttribute(element, name)],
    // Versions of chromedriver differ on names with capitals or a prefix, such as SVG's `linearGradient`.
    tagName: (element) => (element.localName === element.tagName.toLowerCase() ? [element.localName] : null),
    text: (element) => [shownText(element).replace(/\s*\n\s*/g, "\n").replace(/ +/g, " ").trim()],
    title: () => [document.title],
    address: () => [location.href],
    // chromedriver gives "true" for a boolean attribute, whatever its value.
    attribute(element, name) {
      const isNeverBoolean = /^(data-|aria-|(class|id|href|name|type|value)$)/.test(name);
      if (element.hasAttribute(name) && !isNeverBoolean) return null;
      return [element.getAttribute(name)];
    },
    property(element, name) {
      if (!["string", "boolean"].includes(typeof element[name])) return null;
      return [element[name]];
    },
    // chromedriver rewrites colours.
    style(element, name) {
      if (!["display", "opacity", "visibility"].includes(name)) return null;
      return [getComputedStyle(element)[name]];
    },
    isEnabled(element) {
      if (element.matches("optgroup *, :disabled > option, optgroup, fieldset, :not(:defined)")) return null;
      return [!element.matches(":disabled")];
    },
    isSelected(element) {
      if (element.matches("input[type=checkbox], input[type=radio]")) return [element.checked];
      if (element.matches("option")) return [element.selected];
      return null;
    },
    canBeTypedInto: (field) => (canBeTypedInto(field) ? [true] : null),

    clear(field) {
      if (!field.value && field.type !== "number") return;
      const hadValue = field.value;
      focus(field);
      field.value = "";
      if (!hadValue) return;
      field.dispatchEvent(new Event("change", { bubbles: true }));
      field.blur();
    },

    focusToType(field) {
      if (!canBeTypedInto(field)) return null;
      const hadFocus = document.activeElement === field;
      focus(field);
      if (!hadFocus && field.selectionStart !== null) field.setSelectionRange(field.value.length, field.value.length);
      return document.activeElement === field ? [true] : null;
    },

    // Where to press, or nothing where an option is to be chosen.
    aim(element) {
      const list = element.parentElement;
      const isChoice = element.matches("select:enabled:not([multiple], [size]) > option:enabled:not([hidden])");
      if (isChoice) return isDisplayed(element) && middleOf(list) ? [null] : null;
      const point = !element.matches("option, optgroup, select, area, input[type=file], svg *") && middleOf(element);
      return point ? [point] : null;
    },

    choose(option) {
      const list = option.parentElement;
      const { x: clientX, y: clientY } = middleOf(list);
      const fire = (target, type) =>
        target.dispatchEvent(new MouseEvent(type, { bubbles: true, cancelable: true, view: window, detail: 1, clientX, clientY }));
      fire(document.activeElement, "mouseout");
      focus(list);
      if (!option.selected) {
        option.selected = true;
        list.dispatchEvent(new Event("change", { bubbles: true }));
      }
      for (const type of ["mouseup", "click"]) fire(list, type);
    },
  };
}
