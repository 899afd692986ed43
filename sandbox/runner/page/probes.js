// What instrumented source calls: the switch of each mutant, and the loop guard.
{
  // A loop is endless once it has far outrun the unmutated page's longest, and is also past one of these.
  const HOPELESS_TURNS = 5e6;
  const HOPELESS_MILLISECONDS = 2000;
  const { real, report } = __e2eval;

  const reached = new Set();
  __e2eval.on = (probe) => {
    const { active } = __e2eval.settings;
    if ((active === null || active === probe) && !reached.has(probe)) {
      reached.add(probe);
      report("reached", probe);
    }
    return active === probe;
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
      endless = turns > HOPELESS_TURNS || real.now() - started > HOPELESS_MILLISECONDS;
      if (endless) report("endless_loop");
    }
    if (endless) throw new RangeError("e2eval stopped an endless loop");
  };
}
