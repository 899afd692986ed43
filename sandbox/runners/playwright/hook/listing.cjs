// A reporter for `playwright test --list`. It writes what `Listing` in `listing.py` mirrors.
const { writeFileSync } = require("node:fs");
const path = require("node:path");
const { settings } = require("./place.cjs");
const { scenarioAt } = require("./scenarios.cjs");
const { skipReason } = require("./skips.cjs");
const { errorData, writtenLine } = require("./stacks.cjs");

/** @typedef {import("@playwright/test/reporter").Suite & {_parallelMode?: string}} Suite */
/** @typedef {import("@playwright/test/reporter").TestCase & {_projectId?: string, _requireFile?: string}} Test */

class Listing {
  /** @type {object[]} */
  tests = [];
  /** @type {object[]} */
  errors = [];

  /**
   * @param {unknown} _configuration
   * @param {Suite} suite
   */
  onBegin(_configuration, suite) {
    this.tests = suite.allTests().map(testData);
  }

  /** @param {import("@playwright/test/reporter").TestError} error */
  onError(error) {
    this.errors.push(errorData(error));
  }

  onEnd() {
    writeFileSync(path.join(settings.folder, "listing.json"), JSON.stringify({ tests: this.tests, errors: this.errors }));
  }
}

/** @param {Test} test */
function testData(test) {
  const [, project, fileTitle, ...titles] = test.titlePath();
  const searched = [project, fileTitle, ...titles, ...(test.tags ?? [])].join(" ");
  return {
    id: test.id,
    project,
    project_id: test._projectId,
    file: test._requireFile ?? test.location.file,
    line: test.location.line,
    written_line: writtenLine(test.location),
    titles: titles.filter(Boolean),
    retries: test.retries,
    skip_reason: test.expectedStatus === "skipped" ? skipReason(test.annotations) : null,
    serial_group: serialGroupOf(test),
    scenario: scenarioAt(test.location),
    fits_grep: new RegExp(settings.grep ?? "", "i").test(searched),
  };
}

/**
 * Names the outermost serial group by its first test.
 * @param {Test} test
 */
function serialGroupOf(test) {
  let group = null;
  for (let /** @type {Suite | undefined} */ suite = test.parent; suite; suite = suite.parent) {
    if (suite._parallelMode === "serial") group = suite.allTests()[0].id;
  }
  return group;
}

module.exports = Listing;
