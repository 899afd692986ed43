// What instrumented source calls: the switch of each mutant, and the guards against runaway ones.
{
  // A loop is endless once it has far outrun the unmutated page's longest, and is also past one of these.
  const HOPELESS_TURNS = 5e6;
  const HOPELESS_MILLISECONDS = 2000;
  // One that has outrun it a thousandfold gets less time.
  const BRIEF_MILLISECONDS = 250;
  // A page that has grown by half at so many timers, and to so many characters, will fill the memory.
  const HOPELESS_DOUBLINGS = 3;
  const HOPELESS_CHARACTERS = 2e5;
  const { real, report } = __e2eval;

  const told = new Set();
  const tell = (kind, probe) => told.has(kind + probe) || (told.add(kind + probe), report(kind, probe));

  function answerOf(question) {
    try {
      return question?.();
    } catch {
      return false;
    }
  }

  // What runs again from now on is told again.
  __e2eval.forgetReach = () => told.forEach((entry) => entry.startsWith("reached") && told.delete(entry));

  __e2eval.ran = (probe) => void tell("reached", probe);

  __e2eval.on = (probe, wouldChangeNothing) => {
    const { active } = __e2eval.settings;
    if (active === null || active === probe) tell("reached", probe);
    if (active === null && !told.has("infected" + probe) && !answerOf(wouldChangeNothing)) tell("infected", probe);
    if (active === probe) __e2eval.hasReachedTheMutant = true;
    return active === probe;
  };

  // A listener of ours, just ahead of the page's, hears whether that one would ever have been called.
  const listen = EventTarget.prototype.addEventListener;
  const spies = [];
  __e2eval.watch = (probe, target, type, handler) => {
    spies[probe] ??= () => tell("infected", probe);
    // In both phases, since the event may be under way already.
    for (const capture of [true, false]) listen.call(target ?? {}, type, spies[probe], { capture, passive: true });
    return typeof handler === "function";
  };

  // Turns are counted for each task, as the page is frozen for just that long.
  let turns = 0;
  let mostTurns = 0;
  let started = 0;
  let endless = false;

  function endTask() {
    if (turns > mostTurns) report("loop_turns", (mostTurns = turns));
    turns = 0;
  }

  __e2eval.turn = () => {
    if (turns++ === 0) {
      started = real.now();
      real.setTimeout(endTask);
    }
    const { active, usual_loop_turns: usualLoopTurns } = __e2eval.settings;
    if (!endless && active !== null && turns > 10 * usualLoopTurns + 100) {
      const patience = turns > 1000 * usualLoopTurns + 1e5 ? BRIEF_MILLISECONDS : HOPELESS_MILLISECONDS;
      endless = turns > HOPELESS_TURNS || real.now() - started > patience;
      if (endless) report("endless_loop");
    }
    if (endless) throw new RangeError("e2eval stopped an endless loop");
  };

  let characters = Infinity;
  let doublings = 0;
  let timeToCount = 0;

  __e2eval.timerTook = (milliseconds) => {
    // Counting may take as long as the page's own timers do, and no longer.
    timeToCount -= milliseconds + 0.05;
    if (timeToCount > 0 || __e2eval.settings.active === null) return;
    const startedAt = real.now();
    const before = characters;
    characters = document.documentElement?.outerHTML.length ?? 0;
    for (const field of document.querySelectorAll("input, textarea")) characters += field.value.length;
    timeToCount = real.now() - startedAt;
    if (characters > 1.5 * before) doublings++;
    else if (characters < before) doublings = 0;
    if (doublings < HOPELESS_DOUBLINGS || characters < HOPELESS_CHARACTERS) return;
    __e2eval.clock.stop();
    document.documentElement.replaceChildren();
    report("endless_loop");
  };
}
