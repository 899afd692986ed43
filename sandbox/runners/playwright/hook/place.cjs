// Says which of Playwright's processes this is, and finds the project's own Playwright from there.
const { realpathSync } = require("node:fs");
const { createRequire } = require("node:module");
const path = require("node:path");
const { isMainThread } = require("node:worker_threads");

/**
 * Mirrors `HookSettings` in `command_line.py`.
 * @typedef {object} Settings
 * @property {"list" | "run" | "global setup" | "warm"} purpose
 * @property {string} project
 * @property {string} configuration
 * @property {string} folder
 * @property {string} socket
 * @property {boolean} ends_waits
 * @property {boolean} has_no_server
 * @property {string | null} grep
 */

const entry = process.argv[1] ?? "";
const isWorker = /[\\/]lib[\\/](worker[\\/]workerProcessEntry|common[\\/]process)\.js$/.test(entry);
/** @type {Settings} */
const settings = JSON.parse(process.env.E2EVAL_HOOK ?? "null");
const endsWaits = isWorker && isMainThread && settings?.ends_waits;
const waits = endsWaits ? require("../../../drivers/playwright/give_up.cjs") : undefined;

/** Returns the library that tests drive the browser with. A second copy of it would throw. */
function library() {
  // pnpm shows a package only those that it depends on, and `playwright` stands between the two in later versions.
  const fromEntry = createRequire(realpathSync(entry));
  const hasItself = isWorker || "playwright-core" in fromEntry("./package.json").dependencies;
  return (hasItself ? fromEntry : createRequire(fromEntry.resolve("playwright")))("playwright-core");
}

function minorVersion() {
  const { version } = createRequire(realpathSync(entry))(isWorker ? "../../package.json" : "./package.json");
  return Number(version.split(".")[1]);
}

/**
 * Returns something private that the library shares with the runner, wherever this version has it.
 * @param {string} name
 */
function ofTheLibrary(name) {
  const fromEntry = createRequire(entry);
  const isBundled = "./lib/coreBundle" in fromEntry("playwright-core/package.json").exports;
  return (isBundled ? fromEntry("playwright-core/lib/coreBundle").utils : fromEntry("playwright-core/lib/utils"))[name];
}

/**
 * Only a worker can call it, and only while a test runs.
 * @returns {import("@playwright/test").TestInfo}
 */
function currentTest() {
  return require(path.join(entry, "../../index.js")).test.info();
}

module.exports = { currentTest, isWorker, library, minorVersion, ofTheLibrary, settings, waits };
