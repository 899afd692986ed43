// The page's half of sandbox/replay/look_ahead.py. It takes a test's next steps for as long as each gets the answer
// that is expected. It stops before a step that it cannot be sure of, and after one that needs real input.
(shortcuts, areKeysUnheard, listenersOf) => {
  const SEE_ANIMATIONS = ["isDisplayed", "style", "text"];
  const { advance, clock, nextFrame, nextTask } = __e2eval;
  const { stringify } = JSON;
  // An element's number is its place in this list.
  const elements = [];
  let hasActed;
  let triesAgain;
  // These are the page's facts, for as long as none of its code can have run.
  let facts;
  let factsLastGiven;

  const numberOf = (element) => (elements.includes(element) ? elements.indexOf(element) : elements.push(element) - 1);

  async function finishAction() {
    hasActed = true;
    facts = undefined;
    await nextTask();
  }

  const awaitsAnImage = () => [...document.images].some((image) => !image.complete);

  // Each of these gives its result and whether to go on, or nothing if it has not taken the step.

  function observe({ hasUsualFacts }) {
    if (__e2eval.awaitsAnswers()) return;
    // Until the mutant's code has run, the page is the control's.
    if (hasUsualFacts && !__e2eval.hasReachedTheMutant) return [{ isUsual: true }, true];
    facts ??= __e2eval.snapshot();
    const news = facts === factsLastGiven ? {} : { facts };
    factsLastGiven = facts;
    return [news, true];
  }

  // It does what `Sleeper._skip` does, but leaves the rest of the time to that once the page is busy.
  async function sleep({ milliseconds }) {
    const skippedBefore = clock.skipped();
    const endsAt = clock.now() + milliseconds;
    let page = await advance(0, hasActed);
    if (hasActed || page.idleFor) facts = undefined;
    hasActed = false;
    while (!page.busy && !awaitsAnImage() && clock.now() < endsAt) {
      const left = endsAt - clock.now();
      const idleFor = page.idleFor ?? Infinity;
      page = await advance(Math.min(left, idleFor), page.idleFor >= left);
      if (idleFor >= left) return [{ skipped: clock.skipped() - skippedBefore, left: 0 }, true];
    }
    const left = Math.max(0, endsAt - clock.now());
    return [{ skipped: clock.skipped() - skippedBefore, left }, left === 0];
  }

  async function ask({ helper, element, given, expected }) {
    const target = element === null ? document : elements[element];
    let answer;
    try {
      answer = target.isConnected && shortcuts[helper](target, ...given);
    } catch {}
    if (!answer && helper === "focusToType" && target.isConnected && shortcuts.canBeTypedInto(target)) {
      throw new Error("The field did not keep the focus, and the page has heard it come and go.");
    }
    if (!answer) return;
    if (SEE_ANIMATIONS.includes(helper) && __e2eval.settings.active === null) clock.noteRaceWithAnimations();
    if (helper === "find") {
      const numbers = [answer].flat().map(numberOf);
      return numbers.length || !triesAgain ? [{ find: numbers }, numbers.join() === expected] : undefined;
    }
    const result = { [helper]: answer };
    if (helper === "focusToType") {
      result.areKeysUnheard = areKeysUnheard(...given, listenersOf);
      // Limits of length hold only for what a user has entered.
      const mayInsert = result.areKeysUnheard && target.minLength < 0 && target.maxLength < 0;
      result.hasInserted = mayInsert && document.execCommand("insertText", false, ...given);
      if (!result.hasInserted) return [result, false];
    } else if (helper === "aim") {
      if (answer[0]) return [result, false];
      shortcuts.choose(target);
    } else if (helper === "canBeTypedInto") {
      shortcuts.clear(target);
    } else {
      return [result, answer[0] === expected];
    }
    await finishAction();
    return [result, expected === null];
  }

  return {
    elements,

    async take(steps, followsAnAction, followsRealInput, waitsImplicitly, hasReachedTheMutant) {
      hasActed = followsAnAction;
      triesAgain = waitsImplicitly;
      __e2eval.hasReachedTheMutant ||= hasReachedTheMutant;
      facts = undefined;
      await (followsRealInput ? nextFrame() : nextTask());
      const results = [];
      for (const step of steps) {
        const [result, goesOn] = (await { ask, observe, sleep }[step.kind](step)) ?? [];
        if (result !== undefined) results.push(result);
        if (!goesOn) break;
      }
      return stringify(results);
    },
  };
}
