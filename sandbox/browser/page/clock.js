// The page's timers and animations. They run in real time, and `advance` moves them on besides.
{
  const FRAME = 1000 / 60;
  // A frame that is not rendered, as in a hidden iframe, must not hold a sleep up.
  const FRAME_PATIENCE = 250;
  // A fading colour matters only to a test that reads colours.
  const PAINT = /color|shadow/;
  // A development server's client keeps its socket alive by such an interval, which changes nothing in the page.
  const PING = /send\w*\)?\(.*["']ping["']/s;
  // A handler that puts its work off for no longer than this, as to move the focus, is still answering the user.
  const MOMENT = 100;
  const { real, report } = __e2eval;
  const realClearTimeout = clearTimeout.bind(globalThis);
  const realCancelFrame = cancelAnimationFrame.bind(globalThis);
  const RealPromise = Promise;

  let skipped = 0;
  const now = () => real.now() + skipped;

  // For each skip, the real time at which it happened and all that had been skipped by then.
  const skips = [];
  // What the page's clock showed at that real time.
  const moved = (time) => time + (skips.findLast((skip) => skip.at <= time)?.skipped ?? 0);
  __e2eval.clock = { now, moved, skipped: () => skipped };

  // Timers. Each is a real one too, so that a page behaves as usual between sleeps.

  const timers = new Map();
  // What comes due in real time, between the test's commands, may come out otherwise on a busy machine.
  const races = new Set();

  function noteRace(kind = "raced") {
    if (!races.has(kind)) report(kind);
    races.add(kind);
  }

  function noteEnd(event) {
    if (!isMoving) noteRace(PAINT.test(event.propertyName) ? "raced_in_paint" : "raced");
  }

  for (const type of ["animationend", "transitionend"]) addEventListener(type, noteEnd, true);
  let isMoving = false;
  let isStopped = false;
  let lastId = 0;
  let nesting = 0;

  function arm(timer, delay) {
    timer.due = now() + delay;
    const go = () => (delay > 0 && !timer.isAPing && noteRace(), fire(timer));
    timer.handle = timer.isFrame ? real.requestFrame(go) : real.setTimeout(go, Math.ceil(delay));
  }

  const disarm = (timer) => (timer.isFrame ? realCancelFrame : realClearTimeout)(timer.handle);

  // HTML slows deeply nested timers to 4 ms. Without that, a chain of them would stop the clock.
  const clamp = (delay) => Math.max(delay | 0, nesting > 5 ? 4 : 0);

  function fire(timer) {
    disarm(timer);
    nesting = ++timer.nesting;
    if (timer.every === undefined) timers.delete(timer.id);
    else arm(timer, Math.max(0, clamp(timer.every) - Math.max(0, now() - timer.due)));
    const startedAt = real.now();
    try {
      timer.run();
    } catch (error) {
      reportError(error);
    }
    nesting = 0;
    __e2eval.timerTook?.(real.now() - startedAt);
  }

  function schedule(handler, args, delay, extras) {
    const run = typeof handler === "function" ? () => handler.apply(globalThis, args()) : () => (0, eval)(handler);
    const timer = { id: ++lastId, run, nesting, ...extras };
    if (isStopped) return timer.id;
    timer.answersInput = !extras && delay <= MOMENT && globalThis.event instanceof UIEvent;
    timers.set(timer.id, timer);
    arm(timer, delay);
    return timer.id;
  }

  function cancel(id) {
    const timer = timers.get(Number(id));
    if (timer) disarm(timer);
    timers.delete(Number(id));
  }

  // A local file's timers are left to the test's own sleeps, so that its runs can be replayed.
  __e2eval.clock.isAnsweringInput = () =>
    location.protocol !== "file:" && [...timers.values()].some((timer) => timer.answersInput);

  __e2eval.clock.stop = () => {
    for (const id of [...timers.keys()]) cancel(id);
    isStopped = true;
  };

  Object.assign(globalThis, {
    setTimeout: (handler, delay, ...args) => schedule(handler, () => args, clamp(delay)),
    setInterval(handler, delay, ...args) {
      const isAPing = delay >= 1000 && PING.test(handler);
      return schedule(handler, () => args, clamp(delay), { every: delay | 0, isAPing });
    },
    requestAnimationFrame: (handler) => schedule(handler, () => [now()], FRAME, { isFrame: true }),
    clearTimeout: cancel,
    clearInterval: cancel,
    cancelAnimationFrame: cancel,
  });

  // Playwright binds this function to poll the page with, which is nothing that the page itself is waiting for.
  Object.defineProperty(requestAnimationFrame, "bind", {
    value(...args) {
      if (new Error().stack?.includes?.("new UtilityScript")) return real.requestFrame;
      return Function.prototype.bind.apply(this, args);
    },
  });

  AbortSignal.timeout = (delay) => {
    const controller = new AbortController();
    schedule(() => controller.abort(new DOMException("signal timed out", "TimeoutError")), () => [], delay);
    return controller.signal;
  };

  // Nothing can be asked of a page behind a dialog, so it says beforehand whether time matters to it.
  for (const name of ["alert", "confirm", "prompt"]) {
    globalThis[name] = new Proxy(globalThis[name], {
      apply(open, _receiver, args) {
        report("timers_behind_dialog", timers.size > 0);
        return open.apply(globalThis, args);
      },
    });
  }

  // Moving on

  const channel = new MessageChannel();
  const waiting = [];
  channel.port1.onmessage = () => waiting.shift()();
  const post = channel.port2.postMessage.bind(channel.port2);
  const nextTask = () => new RealPromise((done) => (waiting.push(done), post(0)));

  __e2eval.nextTask = nextTask;

  // Rendering starts transitions, updates hover, and delivers scroll, resize and observer events.
  async function nextFrame() {
    if (!document.hidden) {
      await new RealPromise((done) => (real.requestFrame(done), real.setTimeout(done, FRAME_PATIENCE)));
    }
    await nextTask();
  }

  __e2eval.nextFrame = nextFrame;

  // A document does not list the animations within its shadow trees.
  const shadowRoots = [];
  __e2eval.after(Element.prototype, "attachShadow", (_host, _args, root) => shadowRoots.push(root));

  const runningAnimations = () =>
    [document, ...shadowRoots.filter((root) => root.isConnected)]
      .flatMap((root) => root.getAnimations())
      .filter((a) => a.playState === "running" && a.timeline === document.timeline);

  // A page that is not drawn is never told that an animation has ended.
  __e2eval.clock.noteRaceWithAnimations = () => {
    const mayShowOrHide = ({ transitionProperty }) => /^$|opacity|visibility|display|height|width/.test(transitionProperty ?? "");
    if (document.hidden && runningAnimations().some((a) => mayShowOrHide(a) && timeLeft(a) < Infinity)) noteRace();
  };

  function timeLeft(animation) {
    const end = animation.playbackRate > 0 ? animation.effect.getComputedTiming().endTime : 0;
    return Math.abs((end - animation.currentTime) / animation.playbackRate);
  }

  let changedSinceFrame = true;

  async function moveOn(milliseconds) {
    const animations = runningAnimations();
    for (const animation of animations) animation.currentTime += milliseconds * animation.playbackRate;
    skipped += milliseconds;
    skips.push({ at: real.now(), skipped });
    const due = [];
    for (const timer of [...timers.values()].sort((a, b) => a.due - b.due)) {
      disarm(timer);
      if (timer.due <= now()) due.push(timer);
      else arm(timer, timer.due - now());
    }
    for (const timer of due) {
      if (timers.has(timer.id)) fire(timer);
      await nextTask();
    }
    changedSinceFrame ||= due.length + animations.length > 0;
    if (animations.some((animation) => animation.playState === "finished")) await nextFrame();
  }

  // Python never moves past the `idleFor` that any frame last gave, so timers fire in order across frames.
  __e2eval.advance = async (milliseconds, render) => {
    isMoving = true;
    if (milliseconds) await moveOn(milliseconds);
    else changedSinceFrame ||= render;
    if (render && changedSinceFrame) {
      await nextFrame();
      changedSinceFrame = false;
    }
    isMoving = false;
    let idleFor = Infinity;
    for (const timer of timers.values()) if (!timer.isAPing) idleFor = Math.min(idleFor, timer.due - now());
    for (const animation of runningAnimations()) idleFor = Math.min(idleFor, timeLeft(animation) || Infinity);
    return { ...(idleFor < Infinity && { idleFor: Math.max(idleFor, 0.1) }), busy: __e2eval.isBusy() };
  };
}
