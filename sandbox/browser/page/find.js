// The elements that a WebDriver locator finds under a root, or null where chromedriver might find others.
(root, using, value, all) => {
  let found;
  if (using === "xpath") {
    const result = document.evaluate(value, root, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    found = Array.from({ length: result.snapshotLength }, (_, index) => result.snapshotItem(index));
  } else if (using === "css selector" || using === "tag name") {
    found = [...(using === "tag name" ? root.getElementsByTagName(value) : root.querySelectorAll(value))];
  }
  if (!value || !found?.every((node) => node.nodeType === Node.ELEMENT_NODE)) return null;
  return all ? found : found.slice(0, 1);
}
