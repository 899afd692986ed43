// NODE_OPTIONS brings this into Playwright Test's main process and its workers, and into whatever a test starts.
const { isMainThread } = require("node:worker_threads");
const { settings, isWorker } = require("./place.cjs");

if (isMainThread && settings) {
  // The configuration that `command_line.py` writes calls this.
  Object.defineProperty(globalThis, "__e2evalAdapt", { value: require("./configuration.cjs").adapt });
  if (settings.purpose === "list") require("./dotenv.cjs").noteDotenvFiles();
  if (isWorker) {
    if (settings.purpose === "warm") require("./warm.cjs").stayWarm();
    else require("./link.cjs").connect(settings.socket);
    require("./events.cjs").followEvents();
  }
}
