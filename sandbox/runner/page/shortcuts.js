// The page's half of shortcuts.py. Each answers null where chromedriver might do anything else.
({
  find(using, value, all) {
    if (!this.isConnected) return null;
    let found = [];
    if (using === "xpath") {
      const result = document.evaluate(value, this, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
      for (let i = 0; i < result.snapshotLength; i++) found.push(result.snapshotItem(i));
    } else if (using === "css selector" || using === "tag name") {
      found = [...(using === "tag name" ? this.getElementsByTagName(value) : this.querySelectorAll(value))];
    }
    // Finding nothing is chromedriver's business: it has the error, and the implicit wait.
    if (!found.length || found.some((node) => node.nodeType !== Node.ELEMENT_NODE)) return null;
    return all ? found : found.slice(0, 1);
  },

  isEnabled() {
    return this.isConnected && this.matches("button, input, select, textarea") ? !this.matches(":disabled") : null;
  },

  isSelected() {
    return this.isConnected && this.matches("input[type=checkbox], input[type=radio]") ? this.checked : null;
  },

  clickPoint() {
    const boxes = this.getClientRects();
    if (boxes.length !== 1 || this.matches("option, optgroup, select, area, input[type=file], svg *")) return null;
    const box = boxes[0];
    const within = (outer) =>
      box.left >= outer.left && box.top >= outer.top && box.right <= outer.right && box.bottom <= outer.bottom;
    const { width, height } = visualViewport;
    if (box.width < 2 || box.height < 2 || !within({ left: 0, top: 0, right: width, bottom: height })) return null;
    for (let parent = this.parentElement; parent; parent = parent.parentElement) {
      if (getComputedStyle(parent).overflow !== "visible" && !within(parent.getBoundingClientRect())) return null;
    }
    const [x, y] = [Math.floor(box.left + box.width / 2), Math.floor(box.top + box.height / 2)];
    const isPlain = this.checkVisibility({ visibilityProperty: true }) && this.contains(document.elementFromPoint(x, y));
    return isPlain ? { x, y } : null;
  },
})
