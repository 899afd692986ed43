"""The plain way for Playwright Test: the edit is made on disk, and `playwright test` runs one test with its servers."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import fmean

from sandbox.applications.project import list_project
from sandbox.runners.playwright.command_line import escaped
from sandbox.system.copies import Copy
from sandbox.worker.configured_service import FOR_LINKED_PACKAGES
from scoring.runners.playwright.titles import titles_in

APART = ["bwrap", "--dev-bind", "/", "/", "--unshare-net", "--unshare-pid", "--proc", "/proc", "--die-with-parent"]
TIMEOUT = 300
TIMED = 2
VARIABLES = FOR_LINKED_PACKAGES | {
    "NODE_OPTIONS": f"--require {Path(__file__).with_name('local_chromium.cjs')}",
    "LOCAL_CHROMIUM": shutil.which("chromium-headless-shell") or "",
}


def run_pairs(project, pairs, workers):
    """For each test and mutant, returns whether the test passes, and its seconds. None leaves the project as it is.

    A mutant's build is made once for all its tests, and its time is left out. That only flatters the plain way. Two of
    its tests run alone, and give the time of a pair. The others share one `playwright test`, as starts are slow.
    """
    builds = []
    tests_of = defaultdict(list)
    for position, (test, mutant) in enumerate(pairs):
        tests_of[mutant and mutant.mutant_id].append((position, test, mutant))

    def under_one_mutant(found):
        with tempfile.TemporaryDirectory(prefix="plain", ignore_cleanup_errors=True) as name:
            began = time.monotonic()
            copy = edited_copy(project, found[0][2], Path(name))
            builds.append((time.monotonic() - began) / workers)
            first_files = copy.save("built")
            positions, tests, _ = zip(*found, strict=True)
            outcomes, times = [], []
            for some in filter(None, [*([test] for test in tests[:TIMED]), tests[TIMED:]]):
                copy.restore(first_files)
                began = time.monotonic()
                outcomes += passes(project, copy.path, some)
                times.append(time.monotonic() - began)
            return {place: (passed, fmean(times[:TIMED])) for place, passed in zip(positions, outcomes, strict=True)}

    with ThreadPoolExecutor(workers) as pool:
        results = {key: value for some in pool.map(under_one_mutant, tests_of.values()) for key, value in some.items()}
    if project.build:
        print(f"Left out of the plain way: a build of {fmean(builds):.0f} s for each mutant")
    return [results[position] for position in range(len(pairs))]


def edited_copy(project, mutant, parent):
    listed = list_project(project.folder)
    copy = Copy(str(project.folder), parent, listed.linked, listed.left_out)
    if mutant:
        file = copy.path / mutant.file
        content = file.read_bytes()
        file.write_bytes(content[: mutant.start] + mutant.replacement.encode() + content[mutant.end :])
        if project.build:
            subprocess.run([*APART, "bash", "-c", project.build], cwd=copy.path, capture_output=True, check=False)
    return copy


def passes(project, folder, tests):
    """Gives None for a test that does not run, as where the edit breaks a setup project."""
    titles = [tuple(titles_in(test.location)) for test in tests]
    pattern = "|".join(".*".join(map(escaped, own)) for own in titles)
    places = [test.file for test in tests]  # old versions count lines after compiling
    command = ["node", "node_modules/@playwright/test/cli.js", "test", *places, "--grep", pattern, "--reporter=json"]
    command = [*APART, "timeout", str(TIMEOUT * len(tests)), *command, *project.playwright.split()]
    report = folder.with_name("report.json")
    report.unlink(missing_ok=True)
    variables = os.environ | VARIABLES | {"PLAYWRIGHT_JSON_OUTPUT_NAME": str(report)}
    subprocess.run(command, cwd=folder, env=variables, capture_output=True, check=False)
    results = json.loads(report.read_bytes())
    if any("config.webServer" in error["message"] for error in results["errors"]):
        return [False] * len(tests)
    statuses = dict(status for file in results["suites"] for status in statuses_in(file))
    found = (statuses[Path(test.file).name, *own] for test, own in zip(tests, titles, strict=True))
    return [None if status == "skipped" else status in ("expected", "flaky") for status in found]


def statuses_in(suite, groups=()):
    for spec in suite.get("specs", ()):
        yield (Path(spec["file"]).name, *groups, spec["title"]), spec["tests"][0]["status"]
    for inner in suite.get("suites", ()):
        yield from statuses_in(inner, (*groups, inner["title"]))
