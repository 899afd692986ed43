// Lets the next run's page take this one's place, with no blank page between them.
{
  const RETIRED = "e2eval: the page before this one was another run's";
  const { href } = location;
  const { length } = history;

  // The old page may store something until it is gone, so it is the new one that empties the storage.
  if (name === RETIRED) {
    name = "";
    localStorage.clear();
    sessionStorage.clear();
  }

  // Returns false if the page could still make itself felt. `listenersOf` is the console's `getEventListeners`.
  __e2eval.retire = (listenersOf) => {
    const heard = [window, document].flatMap((target) => Object.keys(listenersOf(target)));
    // The next page takes over this one's entry in the history, with whatever is stored there.
    const hasState = history.state !== null || globalThis.navigation?.currentEntry?.getState() !== undefined;
    const hasMoved = location.href !== href || history.length !== length || history.scrollRestoration !== "auto";
    if (hasState || hasMoved || __e2eval.isBusy() || heard.some((type) => /unload|pagehide|visibility/.test(type))) return false;
    __e2eval.clock.stop();
    for (const animation of document.getAnimations()) animation.cancel();
    for (const silenced of ["__e2evalReport", "alert", "confirm", "prompt"]) globalThis[silenced] = () => {};
    window.name = RETIRED;
    return window.name === RETIRED;
  };
}
