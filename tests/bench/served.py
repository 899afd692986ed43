"""`make bench`, for served applications: each one's whole matrix, against the plain way on a sample of it.

Run it with nothing else going: CPU is read from the whole machine.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from random import Random
from typing import NamedTuple

from e2eval import load_evaluation
from e2eval.run.reading import read_from_log
from scoring.model.mutants import spread
from tests.bench.matrix import KINDS, PLAIN_WORKERS, cells_of, plain_estimate, run_e2eval
from tests.bench.plain_playwright import APART, run_pairs

CHECKOUT = Path(__file__).resolve().parents[2]
INSTALLED = ("node_modules", ".venv")
TIMEOUT = 150
API_PORT = 3001
PLAIN_PYTEST = Path(__file__).with_name("plain_pytest")


class Project(NamedTuple):
    folder: Path
    server: str | None = None
    """None leaves the server to the suite."""
    port: int = 5000
    behave: str = "-m behave"
    python: Path = Path(sys.executable)
    variables: tuple[str, ...] = ()
    api: str | None = None
    build: str | None = None
    """The plain way runs it for a mutant under `src/`, or in TypeScript."""
    pytest: str | None = None
    """A pytest suite has these options."""
    playwright: str | None = None
    """The plain way gives a suite of Playwright Test these options."""

    @property
    def flags(self):
        if self.playwright is not None:
            return []
        if self.pytest is not None:
            return ["--python", self.python, f"--pytest-args={self.pytest}"]
        flags = ["--python", self.python, "--behave-command", self.behave.removeprefix("-m ")]
        if self.server:
            flags += ["--app-command", self.server]
        if self.api:
            flags += ["--api-command", self.api, "--api-url", f"http://127.0.0.1:{API_PORT}"]
        return [*flags, "--force-chrome", *(f"--env={variable}" for variable in self.variables)]


def projects(given):
    flask = "python -m flask --app app run --port {port}"
    found = {
        "flask-shop": Project(CHECKOUT / "examples/flask-shop", flask),
        "django-library": Project(
            CHECKOUT / "examples/django-library", behave="manage.py behave", python=CHECKOUT / ".venv/django/bin/python"
        ),
        "office": Project(CHECKOUT / "tests/bench/office", flask),
        "pytest-notes": Project(CHECKOUT / "examples/pytest-notes", pytest=""),
        "playwright-tasks": Project(installed_example("playwright-tasks"), playwright=""),
    }
    for folder, options, *build in given.playwright:
        folder = Path(folder).resolve()
        found[folder.name] = Project(folder, playwright=options, build=" ".join(build) or None)
    for folder, *options in given.pytest:
        folder = Path(folder).resolve()
        python = folder / ".venv/bin/python"
        found[folder.name] = Project(folder, python=python, pytest=" ".join(options), build="npm run build")
    if given.expenses:
        found["expenses"] = Project(
            given.expenses.resolve(), "PORT={port} node server.mjs", 5173, build="npm run build"
        )
        dev_server = "npm run dev -- --port {port} --strictPort --host 127.0.0.1"
        found["expenses-dev"] = Project(given.expenses.resolve(), dev_server, 5173, api="node server.mjs")
    if given.pets:
        found["pets"] = Project(
            given.pets.resolve(),
            "gunicorn --bind 127.0.0.1:{port} wsgi:app",
            8080,
            python=given.pets.resolve() / ".venv/bin/python",
            variables=("DATABASE_URI=sqlite:///pets.db",),
        )
    return {name: project for name, project in found.items() if not given.only or name in given.only.split(",")}


def installed_example(name):
    """The checkout has the example's packages."""
    folder = CHECKOUT / "examples" / name
    if not (folder / "node_modules").exists():
        (folder / "node_modules").symlink_to("../../node_modules")
    return folder


def is_on_disk(project, mutant):
    return mutant.response is None and (project.folder / mutant.file).is_file()


def started(server, port):
    return f"{server} & until (: </dev/tcp/127.0.0.1/{port}); do sleep 0.05; done"


def run_pair(project, test, mutant):
    """Returns whether the test passes with a new server, Behave and Chrome, in a network of their own.

    A response cannot be edited on disk, so for such a mutant the test runs unmutated. That only flatters the plain way.
    """
    with tempfile.TemporaryDirectory(prefix="plain", ignore_cleanup_errors=True) as name:
        copy = Path(name, "project")
        shutil.copytree(project.folder, copy, ignore=shutil.ignore_patterns(*INSTALLED, ".git", "reports"))
        (copy / "node_modules").mkdir()  # each has caches of its own there
        for package in project.folder.glob("node_modules/*"):
            if not package.name.startswith(".vite"):
                (copy / "node_modules" / package.name).symlink_to(package)
        if is_on_disk(project, mutant):
            file = copy / mutant.file
            content = file.read_bytes()
            file.chmod(0o600)
            file.write_bytes(content[: mutant.start] + mutant.replacement.encode() + content[mutant.end :])
        script = behave_command(project, test) if project.pytest is None else pytest_command(project, test)
        if project.server:
            script = f"{started(project.server.format(port=project.port), project.port)}; {script}"
        if project.api:
            script = f"{started(project.api, API_PORT)}; {script}"
        if project.build and (mutant.file.startswith("src/") or mutant.file.endswith(".ts")):
            script = f"{project.build}; {script}"
        environment = os.environ | dict(variable.split("=", 1) for variable in project.variables)
        environment |= {"PATH": f"{project.python.parent}:{os.environ['PATH']}", "TMPDIR": name, "SE_OFFLINE": "true"}
        command = [*APART, "timeout", str(TIMEOUT), "bash", "-c", script]
        output = subprocess.run(command, cwd=copy, env=environment, capture_output=True, text=True, check=False).stdout
    return bool(re.search(r"^1 (scenario passed, 0 failed|passed)(?!.*error)", output, re.MULTILINE))


def behave_command(project, test):
    return f"python {project.behave} {shlex.quote(test.file)} --name {shlex.quote(name_pattern(test))}"


def pytest_command(project, test):
    """The suite's own plugins for coverage and parallel runs would only slow one test down."""
    variables = f"PYTHONPATH={PLAIN_PYTEST} ONLY_TEST={shlex.quote(test.node)}"
    function = shlex.quote(test.node.partition("[")[0])
    return f"{variables} python -m pytest -q -o addopts= -p local_chromium -p only_test {project.pytest} {function}"


def name_pattern(test):
    """Returns what Behave calls the scenario, or the row of an Outline with one table."""
    lines = test.project.files[test.file].splitlines()[: test.line]
    heading = max(number for number, line in enumerate(lines) if line.strip().startswith("Scenario"))
    title = re.escape(lines[heading].partition(":")[2].strip())
    rows = sum(line.strip().startswith("|") for line in lines[heading:]) - 1
    return f"^{title}$" if heading == test.line - 1 else rf"^{title} -- @1\.{rows}\b"


def check_the_plain_way(project, tests, sample, workers=PLAIN_WORKERS):
    """For each pair: whether it agrees, and the seconds of the machine that it took."""
    pairs = [(tests[test.record_key], mutant) for _, (test, mutant) in sample]

    def timed(pair):
        began = time.monotonic()
        return run_pair(project, *pair), time.monotonic() - began

    if project.playwright is None:
        with ThreadPoolExecutor(workers) as pool:
            results = list(pool.map(timed, pairs))
    else:
        on_disk = [(test, mutant if is_on_disk(project, mutant) else None) for test, mutant in pairs]
        results = run_pairs(project, on_disk, workers)
    are_killed = [kind == "killed" and is_on_disk(project, mutant) for kind, (_, mutant) in sample]
    return [
        (None if has_passed is None else has_passed != is_killed, seconds / workers)
        for (has_passed, seconds), is_killed in zip(results, are_killed, strict=True)
    ]


def check_again_alone(project, tests, sample):
    """Beside other runs, a test of the plain way may time out by itself."""
    results = check_the_plain_way(project, tests, sample, workers=1) if sample else []
    for (kind, (test, mutant)), (agrees, _) in zip(sample, results, strict=True):
        edit = f"{mutant.file}:{mutant.line}, {mutant.replacement[:80]!r}"
        print(f"  {test.record_key}, {kind}: {edit}; alone it {'agrees' if agrees else 'still disagrees'}")


@contextmanager
def busy_cores(count):
    spinning = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(count)]
    try:
        yield
    finally:
        for process in spinning:
            process.kill()
            process.wait()


def run_in(output, project, flags):
    shutil.rmtree(output, ignore_errors=True)
    return run_e2eval(
        [
            project.folder,
            *project.flags,
            *shlex.split(flags),
            "--project-name=bench",
            "--output",
            output,
            "--offline",
            "--quiet",
            "--coverage-method=cdp",
        ]
    )


def target_in(mutant):
    if mutant.target == "scripts":
        return "front end" if mutant.file.startswith("src/") else "node"
    return mutant.target or "page script"


def draw(cells, project, given):
    dice = Random(0)
    if given.mutants:
        cells = with_few_mutants(cells, project, dice, given.mutants)
    if not given.each:
        drawable = [(kind, cell) for kind in KINDS for cell in cells[kind]]
        return dice.sample(drawable, min(given.sample, len(drawable)))
    sample = []
    for kinds in (KINDS[:1], KINDS[1:3]):
        drawable = [(kind, cell) for kind in kinds for cell in cells[kind] if is_on_disk(project, cell[1])]
        dice.shuffle(drawable)
        by_target = spread(drawable, group=lambda drawn: target_in(drawn[1][1]), rank=lambda _: 0)
        # Survivors make up for too few kills.
        sample += islice(by_target, given.each if kinds == KINDS[:1] else 2 * given.each - len(sample))
    return sample


def with_few_mutants(cells, project, dice, count):
    """Each takes a build. Half are those of killed pairs, drawn at random, and half those of surviving ones."""
    kept = set()
    for kind in KINDS[:2]:
        ids = [m.mutant_id for _, m in cells[kind] if is_on_disk(project, m) and m.mutant_id not in kept]
        kept.update(islice(dict.fromkeys(dice.sample(ids, len(ids))), count // 2))
    return {kind: [cell for cell in found if cell[1].mutant_id in kept] for kind, found in cells.items()}


def verdicts(cells):
    """A pruned pair has survived, and whether it needs a run may vary."""
    kinds = {"pruned": "survived"}
    return {(test.record_key, m.mutant_id): kinds.get(kind, kind) for kind in cells for test, m in cells[kind]}


def measure(name, project, given):
    output = given.output / name
    figures = given.output / f"{name}.json"
    if not given.reuse:
        figures.write_text(json.dumps(run_in(output, project, given.flags)))
    seconds, cpu, _, peak = json.loads(figures.read_text())
    report = load_evaluation(output)
    cells = cells_of(report)
    size = sum(map(len, cells.values()))
    print(f"\n{name}: {size} pairs; " + ", ".join(f"{len(found)} {kind}" for kind, found in cells.items()))
    print(f"e2eval: {seconds:.1f} s, {cpu:.1f} s of CPU; peak memory {peak:.0f} MB", flush=True)
    statuses = Counter(mutant.status.value for mutant in report.mutation_results["bench"])
    print(f"Mutants: {dict(statuses)}")
    sample = draw(cells, project, given)
    if sample:
        tests = {test.record_key: test for test in read_from_log(output, lambda state: state.started).inventory.tests}
        results = check_the_plain_way(project, tests, sample)
        estimate = plain_estimate(cells, sample, results)
        print(f"The plain way: {estimate / size:.2f} s a pair, so {estimate:.0f} s. Ratio: {estimate / seconds:.1f}")
        disagreeing = [drawn for drawn, (agrees, _) in zip(sample, results, strict=True) if agrees is False]
        compared = sum(agrees is not None for agrees, _ in results)
        print(f"Verdicts: {compared - len(disagreeing)} of {compared} agree", flush=True)
        if compared < len(sample):
            print(f"  in {len(sample) - compared} more, the edit breaks the set-up, so the test did not run")
        print(f"  by target: {dict(Counter(target_in(mutant) for _, (_, mutant) in sample))}")
        check_again_alone(project, tests, disagreeing)
    if given.busy:
        with busy_cores(os.cpu_count()):
            run_in(given.output / f"{name}-busy", project, given.flags)
        busy = verdicts(cells_of(load_evaluation(given.output / f"{name}-busy")))
        differing = {pair: (kind, busy.get(pair)) for pair, kind in verdicts(cells).items() if busy.get(pair) != kind}
        print(f"With every core busy: {size - len(differing)} of {size} pairs end alike", flush=True)
        for pair, kinds in differing.items():
            print(f"  {pair}: {kinds}")


def add_projects(parser):
    parser.add_argument("--expenses", type=Path, help="the React application, installed and built")
    parser.add_argument("--pets", type=Path, help="a checkout of nyu-devops/lab-flask-bdd, with its packages in .venv")
    parser.add_argument(
        "--pytest",
        action="append",
        default=[],
        type=lambda text: text.split(" ", 1),
        help="a pytest project with its packages in .venv, and then its options, as in '../site --playwright'",
    )
    parser.add_argument(
        "--playwright",
        action="append",
        default=[],
        nargs="+",
        help="an installed project of Playwright Test, its options and any build, as in ../site '' 'npm run build'",
    )
    parser.add_argument("--only", help="names of projects, separated by commas")
    parser.add_argument("--flags", default="", help="more flags for e2eval, as in --flags='--limit 10'")


def arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    add_projects(parser)
    parser.add_argument("--sample", type=int, default=24, help="pairs to run the plain way, from each whole matrix")
    parser.add_argument("--each", type=int, help="instead, so many killed and so many surviving pairs, of all targets")
    parser.add_argument("--mutants", type=int, help="draw the pairs from so many mutants")
    parser.add_argument("--reuse", action="store_true", help="check the runs that are in --output, without new ones")
    parser.add_argument("--busy", action="store_true", help="run each again with every core busy, and compare")
    parser.add_argument("--output", type=Path, default=Path("reports/served"))
    return parser.parse_args()


def main():
    given = arguments()
    for name, project in projects(given).items():
        measure(name, project, given)


if __name__ == "__main__":
    main()
