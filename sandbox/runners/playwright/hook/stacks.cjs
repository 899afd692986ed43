// Reads places from stack traces, whose lines Playwright has mapped back to the TypeScript.
const { findSourceMap } = require("node:module");
const { fileURLToPath, pathToFileURL } = require("node:url");
const { stripVTControlCharacters } = require("node:util");
const { minorVersion } = require("./place.cjs");

const FRAME = /^ +at (?:async )?(?:.*? \()?((?:file:\/\/)?\/.*):(\d+):(\d+)\)?$/gm;
// A test's own line may lie below page objects, and many frames of Playwright's.
const MOST_FRAMES = 60;
// Before this version, Playwright leaves the lines of modules as they are compiled.
const FIRST_TO_MAP_MODULES = 34;
const mapsItself = Boolean(process.env.PW_TS_ESM_ON) && minorVersion() < FIRST_TO_MAP_MODULES;
if (mapsItself) process.setSourceMapsEnabled(true);

/** @param {{file: string, line: number, column: number}} place */
function writtenLine({ file, line, column }) {
  const entry = mapsItself && findSourceMap(pathToFileURL(file).href)?.findEntry(line - 1, column - 1);
  return entry && "originalLine" in entry ? entry.originalLine + 1 : line;
}

/**
 * The innermost comes first.
 * @param {string | undefined} stack
 */
function placesIn(stack) {
  return [...(stack ?? "").matchAll(FRAME)]
    .filter(([, address]) => !address.includes("/node_modules/"))
    .map(([, address, line, column]) => {
      const file = address.startsWith("file:") ? fileURLToPath(address) : address;
      return { file, line: writtenLine({ file, line: Number(line), column: Number(column) }) };
    });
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

module.exports = { callers, errorData, writtenLine };
