// Notes the entries of the project's `.env` files. It comes before the configuration, whose error may quote one.
const { readFileSync, readdirSync, writeFileSync } = require("node:fs");
const path = require("node:path");
const { parseEnv } = require("node:util");
const { settings } = require("./place.cjs");

const DOTENV = /^\.env($|\.(?!example$|sample$|template$))/;
const DEEPEST = 3;

/**
 * @param {string} folder
 * @param {number} depth
 * @returns {[string, unknown][]}
 */
function entriesIn(folder, depth) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((found) => {
    const place = path.join(folder, found.name);
    if (found.isFile() && DOTENV.test(found.name)) return Object.entries(parseEnv(readFileSync(place, "utf8")));
    const isOwnFolder = found.isDirectory() && found.name !== "node_modules" && !found.name.startsWith(".");
    return isOwnFolder && depth < DEEPEST ? entriesIn(place, depth + 1) : [];
  });
}

function noteDotenvFiles() {
  writeFileSync(path.join(settings.folder, "dotenv.json"), JSON.stringify(entriesIn(settings.project, 0)));
}

module.exports = { noteDotenvFiles };
