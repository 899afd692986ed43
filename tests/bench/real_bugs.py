"""Takes commits that mend a bug and add or change a browser test, and says what e2eval shows about the mended lines.

Before: the commit is undone in the work tree, and `--since` the commit has the old suite face the old lines' mutants.
After: `--since` the commit's parent has its new and changed tests face the mutants of the new lines.
"""

import argparse
import shlex
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

from e2eval import load_evaluation
from e2eval.runners.choice import find_tests
from e2eval.settings import Settings
from scoring.runners import analyser_of
from tests.bench.served import INSTALLED


def git(folder, *arguments):
    subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)


def code_of_tests(folder):
    tests = find_tests(folder, Settings())[1].tests
    return {test.record_key: analyser_of(test).verify(test).narrowed(test).project.content_digest for test in tests}


def statuses(copy, base, output, given, *flags):
    """Counts the changed lines by their status, and their kills. Returns None if the run could not be made."""
    if not (output / "evaluation.json").exists():
        arguments = [copy, "--since", base, "--python", given.project / ".venv/bin/python", "--output", output]
        arguments += ["--offline", "--quiet", "--resume", *flags, *shlex.split(given.flags)]
        if subprocess.run([sys.executable, "-m", "e2eval", "run", *map(str, arguments)], check=False).returncode:
            return None
    change = load_evaluation(output).since
    return Counter(line.status.value for line in change.lines) + Counter(kills=change.caught)


def measure(commit, given):
    copy = given.output / commit / given.project.name
    shutil.rmtree(copy, ignore_errors=True)
    git(".", "clone", "--shared", "--no-checkout", given.project, copy)
    git(copy, "checkout", commit)
    for name in INSTALLED:
        if (given.project / name).exists():
            (copy / name).symlink_to(given.project / name)
    new = code_of_tests(copy)
    git(copy, "restore", "--source", f"{commit}~", "--staged", "--worktree", ".")
    edited = [key for key, _ in new.items() - code_of_tests(copy).items()]
    before = statuses(copy, commit, copy.with_name("before"), given)
    git(copy, "reset", "--hard")
    after = statuses(copy, f"{commit}~", copy.with_name("after"), given, "--tests", ",".join(edited))
    print(f"{commit}: before {before and dict(before)}, after {after and dict(after)}", flush=True)
    return before or Counter(), after or Counter()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "project", type=lambda text: Path(text).resolve(), help="a checkout, with its packages in .venv"
    )
    parser.add_argument("commits", nargs="+")
    parser.add_argument("--flags", default="", help="more flags for e2eval")
    parser.add_argument("--output", type=lambda text: Path(text).resolve(), default=Path("reports/real-bugs").resolve())
    given = parser.parse_args()
    results = [measure(commit, given) for commit in given.commits]
    pointed_at = sum(bool(before["survived"] or before["unreached"]) for before, _ in results)
    guarded = sum(bool(after["caught"]) for _, after in results)
    wholly = sum(bool(after["caught"]) and not (after["survived"] or after["unreached"]) for _, after in results)
    killing = sum(bool(after["kills"]) for _, after in results)
    print(f"Before, a mended line was shown as unguarded in {pointed_at} of {len(results)}.")
    print(f"After, the new tests kill a mutant of the mended lines in {killing}.")
    print(f"After, one is shown as guarded in {guarded}, and all that have mutants in {wholly}.")


if __name__ == "__main__":
    main()
