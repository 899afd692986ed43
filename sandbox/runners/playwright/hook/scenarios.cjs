// Reads which scenario a test stands for, from the data that playwright-bdd writes into each of its specs.
const { readFileSync } = require("node:fs");
const path = require("node:path");
const { settings } = require("./place.cjs");

const FEATURE = /^\/\/ Generated from: (.+)$/m;
const DATA = /bdd-data-start$(.*)^\]; \/\/ bdd-data-end/ms;
/** @type {Record<string, string>} */
const STEP_TYPES = { Context: "given", Action: "when", Outcome: "then" };

/** @type {Map<string, {file: string, scenarios: any[]} | undefined>} */
const specs = new Map();

/** @param {string} file */
function readSpec(file) {
  const text = readFileSync(file, "utf8");
  const [feature, data] = [text.match(FEATURE), text.match(DATA)];
  if (!feature || !data) return undefined;
  const scenarios = JSON.parse(`[${data[1].trim().replace(/,$/, "")}]`);
  return { file: path.resolve(path.dirname(settings.configuration), feature[1]), scenarios };
}

/**
 * Returns what `Scenario` in `listing.py` mirrors, or null for a test that is only code.
 * @param {{file: string, line: number}} place
 */
function scenarioAt({ file, line }) {
  if (!specs.has(file)) specs.set(file, readSpec(file));
  const spec = specs.get(file);
  const scenario = spec?.scenarios.find(({ pwTestLine }) => pwTestLine === line);
  if (!spec || !scenario) return null;
  /** @type {any[]} */
  const steps = scenario.steps;
  return {
    file: spec.file,
    line: scenario.pickleLine,
    steps: steps.map((step) => ({
      type: STEP_TYPES[step.keywordType] ?? "given",
      text: step.textWithKeyword.replace(/^\S+ /, ""),
      line: step.gherkinStepLine,
    })),
    spans: steps.map((step) => [step.pwStepLine, step.pwStepLine]),
  };
}

module.exports = { scenarioAt };
