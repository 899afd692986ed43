"""`make validity`: scores twins of each passing test, and says how often they rank below, level with or above it.

A twin's edit is made to the checks of each test's last Then step. One run scores all of a project's twins of one kind.
Finished runs are kept, so delete the output folder after a change to e2eval.
"""

import argparse
import json
import shlex
import shutil
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path
from random import Random

from e2eval import load_evaluation
from tests.bench.script_twins import script_twin_of
from tests.bench.served import INSTALLED, add_projects, projects
from tests.bench.twins import HARMLESS, WEAKER, twin_of

REAL = ("flask-shop", "django-library", "pets", "expenses")
BENCHMARK_PROJECTS = 10
MOST_TESTS = 15
RECORDS = "requirment_with_tests.json"


def evaluated(folder, flags, output):
    if not ((output / "evaluation.json").exists() and load_evaluation(output).complete):
        arguments = [folder, *flags, "--output", output, "--resume", "--offline", "--quiet"]
        subprocess.run([sys.executable, "-m", "e2eval", "run", *map(str, arguments)], check=True)
    return load_evaluation(output)


def last_checks(test):
    """Returns the file and line of each check of the last Then step, less those that an action runs too."""
    steps = test.static_facts.data_flow.steps

    def places(step):
        checks = (check for check in step.checks if check.kind in ("assertion", "wait", "raise"))
        return {(check.evidence.file_path, check.evidence.line_start) for check in checks}

    shared = {place for step in steps if step.type != "then" for place in places(step)}
    results = [places(step) - shared for step in steps if step.type == "then"]
    return next(filter(None, reversed(results)), set())


def write_project_twins(kind, folder, copy, tests):
    """Returns the keys of the tests that have a twin. A test shares any edit of a step that it uses."""
    shutil.copytree(folder, copy, ignore=shutil.ignore_patterns(*INSTALLED, ".git", "reports"))
    if (folder / "node_modules").exists():
        (copy / "node_modules").symlink_to((folder / "node_modules").resolve())
    lines = defaultdict(set)
    for file, line in set().union(*map(last_checks, tests)):
        lines[file].add(line)
    hooks = "".join(file.read_text() for file in folder.glob("features/environment.py"))
    changed = set()
    for file, own in lines.items():
        if file.endswith(".py"):
            code, edited = twin_of(kind, (folder / file).read_text(), own, hooks)
        else:
            code, edited = script_twin_of(kind, (folder / file).read_text(), own)
        (copy / file).write_text(code)
        changed |= {(file, line) for line in edited}
    return {test.record_key for test in tests if changed & last_checks(test)}


def write_record_twins(kind, folder, copy, tests):
    shutil.copytree(folder, copy)
    content = json.loads((folder / RECORDS).read_text())
    with_a_twin = set()
    for test in tests:
        case = content["finegrained_rewith_test"][test.requirement_id]["test_cases"][int(test.test_id) - 1]
        case["step_code"], edited = twin_of(kind, case["step_code"], {line for _, line in last_checks(test)})
        if edited:
            with_a_twin.add(test.record_key)
    (copy / RECORDS).write_text(json.dumps(content))
    return with_a_twin


def misses_a_caught_fault(record_key, original, twin):
    def mutants(run):
        return [mutant for found in run.mutation_results.values() for mutant in found]

    caught = {
        m.mutant_id for m in mutants(original) if record_key in m.kills and m.kills[record_key].by_check_of_a_result
    }
    return any(mutant.mutant_id in caught and record_key in mutant.survived_record_keys for mutant in mutants(twin))


def outcome_of(kind, test, twin):
    """It compares only the verdict and the share caught, which is what the manual promises."""
    if twin.verdict == "failing":
        return "fails"
    if kind in HARMLESS:
        return "same verdict" if twin.verdict == test.verdict else "other verdict"
    if twin.rank[:2] == test.rank[:2]:
        return "level"
    return "below" if twin.rank > test.rank else "above"


def measure(name, folder, flags, given):
    """Yields the kind of each twin, how it ranks, and whether it misses a fault that its original catches."""
    home = given.output / name
    original = evaluated(folder, flags, home / "original")
    tests = [test for test in original.tests if test.runtime and test.runtime.status == "pass"]
    print(f"{name}: {dict(Counter(test.verdict.value for test in tests))}", flush=True)
    write_twins = write_record_twins if (folder / RECORDS).exists() else write_project_twins
    for kind in given.kinds:
        copy = home / "twins" / kind / folder.name
        shutil.rmtree(copy, ignore_errors=True)
        record_keys = write_twins(kind, folder, copy, tests)
        if not record_keys:
            continue
        run = evaluated(copy, flags, home / kind)
        twins = {test.record_key: test for test in run.tests}
        for test in (test for test in tests if test.record_key in record_keys):
            twin = twins[test.record_key]
            outcome = outcome_of(kind, test, twin)
            misses = misses_a_caught_fault(test.record_key, original, run)
            if outcome in ("above", "other verdict") or (misses and outcome == "level"):
                print(f"  {test.record_key}, {kind}: {outcome}; {summary(test)}, then {summary(twin)}", flush=True)
            yield kind, outcome, misses


def summary(test):
    if test.mutation is None:
        return test.verdict.value
    return f"{test.verdict.value} {test.mutation.killed} of {test.mutation.killed + test.mutation.survived}"


def chosen_projects(given):
    """Every third of the Behave projects is kept unseen."""
    real = projects(argparse.Namespace(**vars(given) | {"only": None}))

    def entry(name):
        return name, real[name].folder, [*real[name].flags, "--project-name", name, *shlex.split(given.flags)]

    found = [entry(name) for name in real if name in REAL]
    if given.e2edev:
        folders = sorted(file.parent for file in given.e2edev.glob(f"E2EDev_data/*/{RECORDS}"))
        folders = [folder for folder in folders if (folder / RECORDS).read_text().count('"step_code"') <= MOST_TESTS]
        found += [(folder.name, folder, []) for folder in Random(0).sample(folders, BENCHMARK_PROJECTS)]
    found = [project for place, project in enumerate(found) if (place % 3 == 1) == given.unseen]
    if not given.unseen:
        found += [entry(name) for name, one in real.items() if one.pytest is not None or one.playwright is not None]
    return [project for project in found if not given.only or project[0] in given.only.split(",")]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_projects(parser)
    parser.add_argument("--e2edev", type=Path, help="a checkout of E2EDev, of which ten projects are drawn")
    parser.add_argument("--unseen", action="store_true", help="take the third that is kept out of development")
    parser.add_argument("--kinds", nargs="+", choices=(*WEAKER, *HARMLESS), default=(*WEAKER, "all_harmless"))
    parser.add_argument("--output", type=Path, default=Path("reports/validity"))
    given = parser.parse_args()
    results = [result for project in chosen_projects(given) for result in measure(*project, given)]
    print()
    for kind in given.kinds:
        print(f"{kind}: {dict(Counter(outcome for own, outcome, _ in results if own == kind))}")
    missing = Counter(outcome for kind, outcome, misses in results if misses and kind in WEAKER)
    print(f"Weaker twins that miss a fault which the original catches: {dict(missing)}")
    sys.exit(any(outcome == "above" for _, outcome, _ in results))


if __name__ == "__main__":
    main()
