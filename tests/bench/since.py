"""Times `--since` on a ten-line change against the suite alone, given the base commit's run.

Run it with nothing else going: `python -m tests.bench.since [--pets FOLDER]`. It works on copies.
"""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from actors.log.events import LOG
from bus.log import open_log
from e2eval import load_evaluation
from e2eval.run.event_loop import result_of
from tests.bench.plain_playwright import APART
from tests.bench.served import INSTALLED, add_projects, projects

BROWSER_ANSWERS = ("suite_ran", "baseline_ran", "coverage_ran", "control_ran", "mutant_ran")
# The file, the text that the lines follow, and how many they are. All tests reach a `shared` change.
CHANGES = {
    "flask-shop": {
        "local": [("static/shop.js", 'getElementById("apply")', 4)],
        "shared": [("app.py", "def cart():", 7), ("app.py", "def login():", 3)],
    },
    "pets": {
        "local": [("service/routes.py", "Request to Update a pet", 10)],
        "shared": [("service/routes.py", "Request to Create a Pet", 9), ("service/routes.py", "if pet:", 1)],
    },
}


def git(folder, *arguments):
    identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


def committed_copy(project, folder):
    shutil.copytree(project.folder, folder, ignore=shutil.ignore_patterns(*INSTALLED, ".git", "reports"))
    git(folder, "init")
    git(folder, "add", "--all")
    git(folder, "commit", "--message=Base")


def touch_lines(file, after, count):
    """Adds a space to so many lines of code, so that they count as changed and the tests still pass."""
    lines = file.read_text().split("\n")
    first = next(number for number, line in enumerate(lines) if after in line) + 1
    code = [number for number in range(first, len(lines)) if lines[number].strip()[:1] not in ("", "#")]
    for number in code[:count]:
        lines[number] += " "
    file.write_text("\n".join(lines))
    return count


def suite_alone(project, folder):
    """Returns the seconds that a new server, Behave and Chrome take for the whole suite, in a network of their own."""
    server = project.server.format(port=project.port)
    script = f"{server} & until (: </dev/tcp/127.0.0.1/{project.port}); do sleep 0.05; done; python {project.behave}"
    environment = os.environ | dict(variable.split("=", 1) for variable in project.variables)
    environment |= {"PATH": f"{project.python.parent}:{os.environ['PATH']}", "SE_OFFLINE": "true"}
    began = time.monotonic()
    done = subprocess.run([*APART, "bash", "-c", script], cwd=folder, env=environment, capture_output=True, text=True)
    seconds = time.monotonic() - began
    if done.returncode:
        sys.exit(f"The suite fails by itself.\n{done.stdout[-2000:]}")
    git(folder, "clean", "-dfx")
    return seconds


def run_e2eval(project, folder, output, *flags):
    command = [sys.executable, "-m", "e2eval", "run", folder, *project.flags, "--output", output, *flags]
    began = time.monotonic()
    done = subprocess.run([*map(str, command), "--offline", "--coverage-method=cdp"], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"e2eval did not finish.\n{done.stdout[-2000:]}{done.stderr[-500:]}")
    return time.monotonic() - began


def browser_jobs(output, start):
    async def count():
        async with open_log(output / "events.sqlite", LOG, read_only=True) as log:
            kinds = [event.kind async for event in log.read_all() if getattr(event, "start", None) == start]
        return {kind.removesuffix("_ran"): kinds.count(kind) for kind in BROWSER_ANSWERS}

    return result_of(count)


def measure(name, project, scratch, flags):
    folder = scratch / name
    committed_copy(project, folder)
    alone = suite_alone(project, folder)
    print(f"{name}: the suite alone takes {alone:.1f} s", flush=True)
    output = scratch / f"{name}-run"
    run_e2eval(project, folder, output, "--max-mutants=1", *flags)
    for start, (kind, edits) in enumerate(CHANGES[name].items(), 2):
        lines = sum(touch_lines(folder / file, after, count) for file, after, count in edits)
        seconds = run_e2eval(project, folder, output, "--resume", "--since=HEAD", *flags)
        change = load_evaluation(output).since
        print(
            f"  {kind}, {lines} lines: {seconds:.1f} s, {seconds / alone:.1f} times the suite; "
            f"{change.tests_run} of {change.all_tests} tests; {change.caught} of {change.mutants} mutants caught; "
            f"browser jobs: {browser_jobs(output, start)}",
            flush=True,
        )
        git(folder, "checkout", ".")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_projects(parser)
    given = parser.parse_args()
    flags = shlex.split(given.flags)
    with tempfile.TemporaryDirectory(prefix="since") as scratch:
        for name, project in projects(given).items():
            if name in CHANGES:
                measure(name, project, Path(scratch), flags)


if __name__ == "__main__":
    main()
