// Tells Python how a worker's tests go, from the events that the worker sends to Playwright's main process.
const childProcess = require("node:child_process");
const { subscribe } = require("node:diagnostics_channel");
const { syncBuiltinESMExports } = require("node:module");
const path = require("node:path");
const { followCommands } = require("./commands.cjs");
const links = require("./link.cjs");
const { skipReason } = require("./skips.cjs");
const { currentTest } = require("./place.cjs");
const { callers, errorData, writtenLine } = require("./stacks.cjs");

const SANDBOX = path.join(__dirname, "../../..");
const STARTS_A_PROGRAM = ["exec", "execFile", "execFileSync", "execSync", "fork", "spawn", "spawnSync"];

/** The ids of the test's `expect` steps. */
const checks = new Set();
/** The messages of those that failed. */
const failedChecks = new Set();

/** @type {Record<string, (link: import("./link.cjs").Link, event: any) => void>} */
const HANDLERS = {
  testBegin(link, { testId }) {
    followCommands();
    checks.clear();
    failedChecks.clear();
    link.tell("began", testId);
  },
  stepBegin(link, { stepId, category, title, location }) {
    if (category === "expect") {
      checks.add(stepId);
      link.tell("places", callers());
    } else if (category === "test.step" && location) {
      link.tell("places", [{ file: location.file, line: writtenLine(location) }]);
    } else if (category === "hook" && title === "After Hooks") {
      link.tell("returned", currentTest().status);
    }
  },
  stepEnd(_link, { stepId, error }) {
    if (error && checks.has(stepId)) failedChecks.add(error.message);
  },
  testEnd(link, { testId, status, expectedStatus, errors, annotations }) {
    link.tell("ended", {
      id: testId,
      status,
      expected_status: expectedStatus,
      errors: errors.map((/** @type {any} */ error) => ({
        ...errorData(error),
        is_a_check: failedChecks.has(error.message),
      })),
      reason: skipReason(annotations),
      variables: process.env,
    });
  },
  done(link, { fatalErrors }) {
    for (const error of fatalErrors) link.tell("broke", errorData(error));
  },
};

function followEvents() {
  const send = process.send?.bind(process);
  process.send = (/** @type {any} */ message) => {
    const link = links.current();
    if (link && message.method === "__dispatch__") HANDLERS[message.params.method]?.(link, message.params.params);
    return send?.(message) ?? false;
  };
  followContacts();
}

/** A test may change the application's data other than through Playwright, as by a script or a database driver. */
function followContacts() {
  const tellOfAContact = () => {
    // Playwright's own connections and programs start from its own code alone.
    if (callers().some(({ file }) => !file.startsWith(SANDBOX))) links.current()?.tell("contact", null);
  };
  subscribe("net.client.socket", tellOfAContact);
  subscribe("undici:request:create", () => links.current()?.tell("contact", null));
  /** @type {Record<string, any>} */
  const programs = childProcess;
  for (const name of STARTS_A_PROGRAM) {
    programs[name] = new Proxy(programs[name], {
      apply(start, receiver, values) {
        tellOfAContact();
        return Reflect.apply(start, receiver, values);
      },
    });
  }
  syncBuiltinESMExports();
}

module.exports = { followEvents };
