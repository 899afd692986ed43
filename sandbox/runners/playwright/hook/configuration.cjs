// Takes out of the project's configuration what e2eval does itself: starting servers, and setting up.
const { writeFileSync } = require("node:fs");
const path = require("node:path");
const { isWorker, settings } = require("./place.cjs");

/** @typedef {import("@playwright/test").PlaywrightTestConfig} Configuration */
/** @typedef {import("@playwright/test").Project & Pick<Configuration, "webServer">} Project */

// These cost time and are thrown away. A video also needs a program that may not be installed.
/** @type {Configuration["use"]} */
const NO_ARTIFACTS = { screenshot: "off", trace: "off", video: "off" };
// `command_line.py` writes its one test.
const OWN_PROJECT = { name: "e2eval", testDir: ".", testMatch: /\.e2eval\.check\.\w+$/, testIgnore: [], grep: /./ };

/**
 * @param {Configuration} theirs
 * @returns {Configuration}
 */
function adapt(theirs) {
  /** @type {Project[]} */
  const projects = theirs.projects ?? [{}];
  const [first, ...others] = serversOf(theirs);
  if (first?.port && others.length === 0) process.env.PLAYWRIGHT_TEST_BASE_URL = `http://localhost:${first.port}`;
  if (settings.purpose === "list") describe(theirs, projects);
  // With no server of its own, a global setup may be what starts the application, which ends with this process.
  const hasGlobalSetup = settings.purpose === "global setup" || (settings.purpose === "run" && settings.has_no_server);
  if (hasGlobalSetup && !isWorker) require("./commands.cjs").followCommandsOfSetup();
  const adapted = projects.map(adaptProject);
  if (settings.purpose === "warm" || settings.purpose === "global setup") adapted.push(OWN_PROJECT);
  return {
    ...theirs,
    ...(theirs.captureGitInfo && { captureGitInfo: { commit: false, diff: false } }),
    forbidOnly: false,
    globalSetup: hasGlobalSetup ? theirs.globalSetup : undefined,
    globalTeardown: settings.purpose === "run" && hasGlobalSetup ? theirs.globalTeardown : undefined,
    globalTimeout: 0,
    maxFailures: 0,
    outputDir: outputFolder(),
    projects: adapted,
    repeatEach: 1,
    reporter: [[settings.purpose === "list" ? require.resolve("./listing.cjs") : "dot"]],
    respectGitIgnore: false,
    shard: undefined,
    updateSnapshots: "none",
    webServer: undefined,
    workers: 1,
  };
}

/**
 * @param {Project} project
 * @returns {Project}
 */
function adaptProject(project) {
  return {
    ...project,
    dependencies: undefined,
    outputDir: outputFolder(),
    repeatEach: 1,
    teardown: undefined,
    use: { ...project.use, ...NO_ARTIFACTS },
    webServer: undefined,
  };
}

/** Each start of Playwright empties its own. */
function outputFolder() {
  return path.join(settings.folder, settings.purpose);
}

/** @param {Pick<Configuration, "webServer">} owner */
function serversOf(owner) {
  return [owner.webServer ?? []].flat();
}

/**
 * Writes what `Description` in `listing.py` mirrors.
 * @param {Configuration} theirs
 * @param {Project[]} projects
 */
function describe(theirs, projects) {
  const folder = path.dirname(settings.configuration);
  const servers = [theirs, ...projects].flatMap(serversOf).map((server) => ({
    command: server.command,
    folder: path.resolve(folder, server.cwd ?? "."),
    variables: Object.fromEntries(Object.entries(server.env ?? {}).filter(([, value]) => value !== undefined)),
    url: server.url ?? null,
    port: server.port ?? null,
    output: (server.wait?.stdout ?? server.wait?.stderr)?.source ?? null,
    milliseconds: server.timeout ?? null,
  }));
  const description = {
    servers,
    projects: projects.map((project) => {
      const use = { ...theirs.use, ...project.use };
      return {
        name: project.name ?? theirs.name ?? "",
        browser: use.browserName ?? use.defaultBrowserType ?? "chromium",
        base_url: use.baseURL ?? null,
        dependencies: project.dependencies ?? [],
      };
    }),
    has_global_setup: Boolean(theirs.globalSetup),
    variables: process.env,
  };
  writeFileSync(path.join(settings.folder, "description.json"), JSON.stringify(description));
}

module.exports = { adapt };
