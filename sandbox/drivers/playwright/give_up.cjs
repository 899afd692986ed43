// Runs in Playwright's Node.js process. The signal says that the page will not change before the command times out.
// Playwright pauses between its tries, so once it has paused three more times, a whole try has failed on that page.
const LONGEST_PAUSE = 1000;
const TRIES = 3;
const { setTimeout: realSetTimeout, clearTimeout: realClearTimeout } = globalThis;
let deadline = null;
let pauses = null;

const callers = () => new Error().stack.replace(/\(.*\)/g, "");

function giveUp() {
  const { timer, expire } = deadline;
  [deadline, pauses] = [null, null];
  realClearTimeout(timer);
  setImmediate(expire);
}

globalThis.setTimeout = (run, delay, ...values) => {
  // Playwright has other short timers, as for a network that has become idle.
  const isPause = pauses !== null && delay > 0 && delay <= LONGEST_PAUSE && /retry/i.test(callers());
  if (isPause && ++pauses >= TRIES) giveUp();
  const timer = realSetTimeout(run, isPause && pauses !== null ? 0 : delay, ...values);
  if (delay > LONGEST_PAUSE) [deadline, pauses] = [{ timer, expire: () => run(...values) }, null];
  return timer;
};
const promised = require("node:util").promisify.custom;
globalThis.setTimeout[promised] = realSetTimeout[promised];

globalThis.clearTimeout = (timer) => {
  if (timer && timer === deadline?.timer) [deadline, pauses] = [null, null];
  realClearTimeout(timer);
};

process.on("SIGUSR2", () => {
  if (deadline) pauses ??= 0;
});

// This one is for a command that makes its tries in the page, where they have failed already.
process.on("SIGURG", () => {
  if (deadline) giveUp();
});
