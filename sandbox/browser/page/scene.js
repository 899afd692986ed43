// One document at the moment of a failure, with the elements that the test had looked up. See `Scene` in scoring/model/trace.py.
(lookups, find) => {
  const LONGEST_DOM = 2e6;
  const { anchorsOf } = __e2eval;
  // A script may know the body only by its tag, which matters when that is what hides the element.
  const namesOf = (parent) => [...anchorsOf(parent), ...(parent === document.body && !parent.checkVisibility() ? ["tag=body"] : [])];
  const around = ({ parentElement: parent }) => (parent ? [...namesOf(parent), ...around(parent)] : []);

  function* elements() {
    for (const locator of new Map(lookups.map(({ using, value }) => [using + value, [using, value]])).values()) {
      let found = [];
      try {
        found = find(document, ...locator, false) ?? [];
      } catch {} // the locator is not valid
      for (const element of found) {
        const { width, height } = element.getBoundingClientRect();
        const within = [...element.querySelectorAll("*")].slice(0, 20).flatMap(anchorsOf);
        yield {
          locator: locator[1],
          tag: element.localName,
          anchors: anchorsOf(element),
          around: around(element),
          within: [...new Set(within)],
          is_collapsed: element.getClientRects().length > 0 && !(width && height),
        };
      }
    }
  }

  return {
    isTop: window === top,
    url: location.href,
    locale: new Intl.DateTimeFormat().resolvedOptions().locale,
    dom: document.documentElement?.outerHTML.slice(0, LONGEST_DOM).toWellFormed() ?? "",
    elements: [...elements()],
  };
}
