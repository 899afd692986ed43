// Runs in Playwright's Node.js process. The signal says that the page will not change before the command times out.
// Playwright pauses between its tries, so once it has paused three more times, a whole try has failed on that page.
// The timer that is due next then fires at once. It is the command's, or under Playwright Test that of the whole test.
const LONGEST_PAUSE = 1000;
const TRIES = 3;
// Older versions make the pauses for an element that is covered, hidden or disabled in the page.
const PAUSE_IN_THE_PAGE = /new Promise\(\(?f\)? => setTimeout\(f, timeout/;
const IN_PLAYWRIGHT = /[\\/](playwright|playwright-core|@playwright[\\/]test|package)[\\/]lib[\\/]/;
const { setTimeout: realSetTimeout, clearTimeout: realClearTimeout } = globalThis;

/** @type {Map<NodeJS.Timeout, {dueAt: number, postponed: number, isADeadline: boolean, expire: () => void}>} */
const timers = new Map();
/** @type {number | null} */
let pauses = null;

/**
 * Returns the callers of `setTimeout`. As text, a stack would cost a short test a sixth of its time.
 * @returns {NodeJS.CallSite[]}
 */
function callSites() {
  const format = Error.prepareStackTrace;
  Error.prepareStackTrace = (_error, sites) => sites;
  /** @type {{stack: NodeJS.CallSite[]}} */
  const holder = { stack: [] };
  Error.captureStackTrace(holder, setTimer);
  const sites = holder.stack;
  Error.prepareStackTrace = format;
  return sites;
}

const pending = () => [...timers.entries()].sort(([, one], [, other]) => one.dueAt - other.dueAt);

/** A short timer, or one that a test has set, may yet bring about what is waited for. */
function giveUp() {
  const [next] = pending();
  if (!next?.[1].isADeadline) return;
  const [timer, { expire }] = next;
  clearTimer(timer);
  setImmediate(expire);
}

/**
 * @param {(...values: any[]) => void} run
 * @param {number} delay
 * @param {any[]} values
 */
function setTimer(run, delay = 0, ...values) {
  const sites = delay > 0 ? callSites() : [];
  const isPlaywrights = IN_PLAYWRIGHT.test(sites[0]?.getFileName() ?? "");
  // Some versions pace a page's video with a timer that never stops, even where none is recorded.
  if (isPlaywrights && sites[0].getTypeName() === "FrameThrottler") return realSetTimeout(run, delay, ...values);
  // Playwright has other short timers, as for a network that has become idle.
  if (pauses !== null && delay <= LONGEST_PAUSE && sites.some((site) => /retry/i.test(site.getFunctionName() ?? ""))) {
    if (++pauses >= TRIES) giveUp();
    return realSetTimeout(run, pauses !== null && pauses < TRIES ? 0 : delay, ...values);
  }
  const expire = () => {
    timers.delete(timer);
    run.apply(timer, values);
  };
  const fire = () => {
    if (!entry.postponed) return expire();
    realSetTimeout(() => timers.has(timer) && fire(), entry.postponed);
    entry.postponed = 0;
  };
  const timer = realSetTimeout(fire, delay);
  const isADeadline = delay > LONGEST_PAUSE && isPlaywrights;
  const entry = { dueAt: performance.now() + delay, postponed: 0, isADeadline, expire };
  timers.set(timer, entry);
  if (isADeadline) pauses = null;
  return timer;
}

/** @param {NodeJS.Timeout} timer */
function clearTimer(timer) {
  if (timers.get(timer)?.isADeadline) pauses = null;
  timers.delete(timer);
  realClearTimeout(timer);
}

const promised = require("node:util").promisify.custom;
Object.assign(setTimer, { [promised]: Reflect.get(realSetTimeout, promised) });
Object.assign(globalThis, { setTimeout: setTimer, clearTimeout: clearTimer });

// Each message to the browser goes through this, whatever the connection.
JSON.stringify = new Proxy(JSON.stringify, {
  apply(stringify, receiver, values) {
    const text = Reflect.apply(stringify, receiver, values);
    if (pauses !== null && values[0]?.method === "Runtime.callFunctionOn" && PAUSE_IN_THE_PAGE.test(text)) {
      if (++pauses >= TRIES) giveUp();
    }
    return text;
  },
});

process.on("SIGUSR2", () => {
  pauses ??= 0;
});

// This one is for a command that makes its tries in the page, where they have failed already.
process.on("SIGURG", giveUp);

/** Returns the time until the next deadline, or 0 if there is none. */
function millisecondsLeft() {
  const next = pending().find(([, timer]) => timer.isADeadline);
  return next ? Math.max(1, next[1].dueAt - performance.now()) : 0;
}

/** A command with no timer of its own ends unseen here, so this says that one has ended or begun. */
function carryOn() {
  pauses = null;
}

/** @param {number} milliseconds */
function postponeDeadlines(milliseconds) {
  for (const timer of timers.values()) {
    if (!timer.isADeadline) continue;
    timer.dueAt += milliseconds;
    timer.postponed += milliseconds;
  }
}

module.exports = { carryOn, millisecondsLeft, postponeDeadlines };
