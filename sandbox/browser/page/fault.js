// Applies a WebTestPilot bug script: `seed` gets a function that gives its two declarations.
__e2eval.seed = (declare) => {
  const TRIGGERED = "__BUG_INJECTOR_TRIGGERED__:bug";
  const TRIGGERED_AT = "__BUG_INJECTOR_TRIGGERED_URL__:bug";
  const WATCHED = ["class", "style", "hidden", "aria-expanded", "aria-hidden"];
  const here = () => location.pathname + location.search;
  const observer = new MutationObserver(look);
  let isDone = false;

  globalThis.__BUG_INJECTOR_API__ = {
    // True on a change from inactive to active, once there have been `after` of them.
    transition(key, { active, after = 1 } = {}) {
      const name = `__BUG_INJECTOR_TRANSITION__:${key}`;
      const [was, count] = JSON.parse(sessionStorage.getItem(name) ?? "[false, 0]");
      const rose = Boolean(active) && !was;
      sessionStorage.setItem(name, JSON.stringify([Boolean(active), count + rose]));
      return rose && count + 1 >= after;
    },
  };
  const [isConditionMet, onConditionMet] = declare();

  // It triggers once, and its effect comes back whenever that address loads again.
  function look() {
    if (isDone || !__e2eval.settings.armed || document.readyState === "loading") return;
    try {
      if (sessionStorage.getItem(TRIGGERED) ? sessionStorage.getItem(TRIGGERED_AT) !== here() : !isConditionMet()) return;
      isDone = true;
      observer.disconnect();
      sessionStorage.setItem(TRIGGERED, "true");
      sessionStorage.setItem(TRIGGERED_AT, here());
      __e2eval.report("reached", __e2eval.settings.active);
      onConditionMet();
    } catch {
      // A script that is written for another page finds nothing on this one.
    }
  }

  __e2eval.arm = () => {
    __e2eval.settings.armed = true;
    look();
  };
  addEventListener("DOMContentLoaded", () => {
    observer.observe(document, { childList: true, subtree: true, attributeFilter: WATCHED });
    look();
  });
};
