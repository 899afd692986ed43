// Reads a JSON list of scripts, and writes each with Istanbul's counters in it, and its units in the counters' order.
const { readFileSync } = require("node:fs");
const { createInstrumenter } = require(require.resolve("istanbul-lib-instrument", { paths: [process.cwd()] }));

function instrument(code, name, esModules) {
  const options = { esModules, compact: true, coverageGlobalScope: "globalThis", coverageGlobalScopeFunc: false };
  const instrumenter = createInstrumenter(options);
  const instrumented = instrumenter.instrumentSync(code, name);
  const { statementMap, branchMap, fnMap } = instrumenter.lastFileCoverage();
  const units = [
    ...Object.values(statementMap).map(({ start }) => ["statement", start.line, ""]),
    ...Object.values(branchMap).flatMap(({ line, locations }) => locations.map(({ start }) => ["branch", start.line ?? line, ""])),
    ...Object.values(fnMap).map(({ line, name }) => ["function", line, name]),
  ];
  return { code: instrumented, units };
}

function asScriptOrModule(code, index) {
  try {
    return instrument(code, String(index), false);
  } catch {
    return instrument(code, String(index), true);
  }
}

process.stdout.write(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map(asScriptOrModule)));
