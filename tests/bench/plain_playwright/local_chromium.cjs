// For the plain way. It gives Playwright Test's workers the installed Chromium.
const entry = process.argv[1] ?? "";

if (/[\\/]lib[\\/](worker[\\/]workerProcessEntry|common[\\/]process)\.js$/.test(entry)) {
  const { chromium } = require(require.resolve("playwright-core", { paths: [entry] }));
  const launch = chromium.launch.bind(chromium);
  const executablePath = process.env.LOCAL_CHROMIUM;
  chromium.launch = (options) => launch({ ...options, executablePath });
}
