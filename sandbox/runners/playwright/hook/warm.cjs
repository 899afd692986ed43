// Keeps a worker's process for many runs, with Playwright and the tests' modules loaded.
//
// Playwright has no way for this. So the two private messages with which its main process starts a worker are held
// back, and are sent anew for each run. Every run so has a new runner, with new worker fixtures.
const { writeFileSync } = require("node:fs");
const net = require("node:net");
const path = require("node:path");
const { keepBrowser } = require("./kept_browser.cjs");
const links = require("./link.cjs");
const { settings } = require("./place.cjs");

/**
 * Mirrors `WarmOrder` in `warm.py`.
 * @typedef {object} Order
 * @property {string} folder
 * @property {Record<string, string>} variables
 * @property {{project_id: string, file: string, ids: string[], retries: number}[]} groups
 */

// Each runner listens for these, and never stops.
const ERRORS = ["uncaughtException", "unhandledRejection"];
// The check's test fails, as under a mutant. Its second run shows that the process still runs a test then.
const CHECKS = 2;

/** @type {any} */
let start;
/** @type {any} */
let firstGroup;
/** @type {(message: any) => void} */
let hear = () => {};
/** @type {Function} */
const emit = process.emit.bind(process);

function stayWarm() {
  process.emit = /** @type {any} */ (
    (/** @type {string} */ event, /** @type {any[]} */ ...values) => {
      if (event !== "message") return emit(event, ...values);
      const [message] = values;
      if (message.method === "__init__") start = message;
      else if (message.params?.method === "runTestGroup") takeOver(message.params.params);
      return true;
    }
  );
  const send = process.send?.bind(process);
  process.send = (/** @type {any} */ message) => {
    hear(message);
    // The main process hears nothing more, and waits for ever.
    return firstGroup ? true : (send?.(message) ?? false);
  };
}

/** @param {any} group */
async function takeOver(group) {
  firstGroup = group;
  for (const name of ERRORS) process.on(name, () => {}); // what a test has left running may throw between two runs
  const isAllowed = await check().catch(() => false);
  if (isAllowed) keepBrowser();
  const tell = () => writeFileSync(path.join(settings.folder, isAllowed ? "warm.yes" : "warm.no"), "");
  net.createServer(serve).listen(settings.socket, tell);
}

/** Says whether this version runs a test again after it has failed. Some skip it without a word. */
async function check() {
  const own = { project_id: start.params.runnerParams.projectId, file: firstGroup.file, retries: 0 };
  for (let count = 1; count <= CHECKS; count++) {
    const [ending] = await runOnce({ ...own, ids: [firstGroup.entries[0].testId] }, 0);
    if (ending.status !== "failed" || !ending.errors[0].message.includes(`run ${count}`)) return false;
  }
  return true;
}

/** @param {net.Socket} socket */
function serve(socket) {
  const link = links.take(socket);
  const ownVariables = { ...process.env };
  // A test that is left half done must not go on in the next job.
  const leave = () => process.exit(1);
  socket.on("close", leave);
  link.onOrder = async (/** @type {Order} */ order) => {
    process.chdir(order.folder); // it may be another folder than before, under the same name
    Object.assign(process.env, order.variables);
    for (const group of order.groups) await runWithRetries(group);
    for (const name of Object.keys(process.env)) delete process.env[name];
    Object.assign(process.env, ownVariables);
    socket.off("close", leave);
    link.tell("finished", null);
  };
}

/** @param {Order["groups"][number]} group */
async function runWithRetries(group) {
  for (let retry = 0; retry <= group.retries; retry++) {
    const endings = await runOnce(group, retry);
    if (endings.every(({ status, expectedStatus }) => status === expectedStatus || status === "skipped")) return;
  }
}

/**
 * Returns the `testEnd` events.
 * @param {Order["groups"][number]} group
 * @param {number} retry
 */
async function runOnce(group, retry) {
  const before = ERRORS.map((name) => process.rawListeners(name));
  const runnerParams = { ...start.params.runnerParams, projectId: group.project_id };
  emit("message", { ...start, params: { ...start.params, runnerParams } });
  const entries = group.ids.map((testId) => ({ ...firstGroup.entries[0], testId, retry }));
  const events = await call("runTestGroup", { ...firstGroup, file: group.file, entries });
  await call("gracefullyClose", undefined);
  ERRORS.forEach((name, position) => {
    const added = process.rawListeners(name).filter((listener) => !before[position].includes(listener));
    for (const listener of added) process.off(name, /** @type {any} */ (listener));
  });
  return events.filter(({ method }) => method === "testEnd").map(({ params }) => params);
}

/**
 * Calls a method of the worker's runner, and returns the events that it sent meanwhile.
 * @param {string} method
 * @param {unknown} params
 * @returns {Promise<any[]>}
 */
function call(method, params) {
  /** @type {any[]} */
  const events = [];
  return new Promise((resolve) => {
    hear = (message) => {
      if (message.params?.id === method) resolve(events);
      else if (message.method === "__dispatch__") events.push(message.params);
    };
    emit("message", { method: "__dispatch__", params: { id: method, method, params } });
  });
}

module.exports = { stayWarm };
