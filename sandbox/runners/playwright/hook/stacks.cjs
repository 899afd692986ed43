// Reads places from stack traces, whose lines Playwright has mapped back to the TypeScript.
const { fileURLToPath } = require("node:url");
const { stripVTControlCharacters } = require("node:util");

const FRAME = /^ +at (?:async )?(?:.*? \()?((?:file:\/\/)?\/.*):(\d+):\d+\)?$/gm;
// A test's own line may lie below page objects, and many frames of Playwright's.
const MOST_FRAMES = 60;

/**
 * The innermost comes first.
 * @param {string | undefined} stack
 */
function placesIn(stack) {
  return [...(stack ?? "").matchAll(FRAME)]
    .map(([, file, line]) => ({ file: file.startsWith("file:") ? fileURLToPath(file) : file, line: Number(line) }))
    .filter(({ file }) => !file.includes("/node_modules/"));
}

function callers() {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = MOST_FRAMES;
  const { stack } = new Error();
  Error.stackTraceLimit = limit;
  return placesIn(stack);
}

/**
 * Returns what `ErrorData` in `listing.py` mirrors.
 * @param {{message?: string, value?: string, stack?: string}} error
 */
function errorData(error) {
  const stack = stripVTControlCharacters(error.stack ?? "");
  return {
    name: stack.match(/^(\w*Error)\b/)?.[1] ?? "Error",
    message: stripVTControlCharacters(error.message ?? error.value ?? ""),
    places: placesIn(stack),
  };
}

module.exports = { callers, errorData };
