"""The plain way for Playwright Test: the edit is made on disk, and `playwright test` runs one test with its servers."""

import os
import re
import shutil
import subprocess
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import fmean

from sandbox.applications.project import list_project
from sandbox.system.copies import Copy
from sandbox.worker.configured_service import FOR_LINKED_PACKAGES
from scoring.runners.playwright.titles import titles_in

APART = ["bwrap", "--dev-bind", "/", "/", "--unshare-net", "--unshare-pid", "--proc", "/proc", "--die-with-parent"]
TIMEOUT = 300
VARIABLES = FOR_LINKED_PACKAGES | {
    "NODE_OPTIONS": f"--require {Path(__file__).with_name('local_chromium.cjs')}",
    "LOCAL_CHROMIUM": shutil.which("chromium-headless-shell") or "",
}


def run_pairs(project, pairs, workers):
    """For each test and mutant, returns whether the test passes, and its seconds. None leaves the project as it is.

    A mutant's build is made once for all its tests, and its time is left out. That only flatters the plain way.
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
            results = {}
            for position, test, _ in found:
                copy.restore(first_files)
                began = time.monotonic()
                results[position] = passes(project, copy.path, test), time.monotonic() - began
            return results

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


def passes(project, folder, test):
    """Returns None if the edit breaks a setup project, which e2eval runs unmutated."""
    title = re.sub(r"[\\^$.*+?()[\]{}|/]", r"\\\g<0>", titles_in(test.location)[-1])
    place = f"{test.file}:{test.line}"
    command = ["node", "node_modules/@playwright/test/cli.js", "test", place, "--grep", title, "--reporter=dot"]
    command = [*APART, "timeout", str(TIMEOUT), *command, *project.playwright.split()]
    done = subprocess.run(command, cwd=folder, env=os.environ | VARIABLES, capture_output=True, check=False)
    return None if b"did not run" in done.stdout else done.returncode == 0
