"""Strengthens a finished run, and prints what the patches gain and what they cost. Run it with nothing else going.

With --hold-out, the patches are made from half of the mutants. The proof then meets the others for the first time.
"""

import argparse
import shutil
import sqlite3
import time
from pathlib import Path
from unittest.mock import patch

from actors.log.events import BaselineRan, ControlRan, MutantRan, SuiteRan
from e2eval import load_evaluation
from e2eval.run.folder import LOG_FILE, SHARED_RUN
from e2eval.run.reading import read_from_log
from e2eval.strengthening import drafting, strengthen
from scoring.model.runs import Engine
from scoring.strengthening.needs import inspections_for
from scoring.strengthening.patches import survivors_of


def is_held_out(mutant_id):
    return int(mutant_id, 16) % 2 == 1


def inspections_of_half(*arguments):
    return {
        key: found.changed(mutant_ids=[one for one in found.mutant_ids if not is_held_out(one)])
        for key, found in inspections_for(*arguments).items()
    }


def keys_in(folder):
    with sqlite3.connect(folder / LOG_FILE) as log:
        return {key for (key,) in log.execute("select key from events where key is not null")}


def share_of_plain_runs(run, output):
    """Returns their share of all the seconds for which the strengthening has run tests."""

    def seconds(state):
        answers = [state.answer(key) for key in keys_in(output / SHARED_RUN) - keys_in(run)]
        runs = [each for each in answers if isinstance(each, BaselineRan | ControlRan | MutantRan | SuiteRan)]
        plain = [each for each in runs if isinstance(each, SuiteRan) or each.run.engine is Engine.PLAIN]
        return sum(each.run.seconds for each in plain) / max(1, sum(each.run.seconds for each in runs))

    return read_from_log(output / SHARED_RUN, seconds)


def print_gains(report, result, *, holds_out):
    survivors = {test.record_key: survivors_of(test) for test in report.tests}
    unseen = {key: set(filter(is_held_out, found)) if holds_out else set() for key, found in survivors.items()}
    seen = {key: found - unseen[key] for key, found in survivors.items() if found - unseen[key]}
    kills = {each.record_key: set(each.kills) for each in result.patches if each.kills}
    print(f"Tests whose patch kills a survivor: {len(kills.keys() & seen.keys())} of {len(seen)}")
    for name, mutants in {"made from": seen, "not made from": unseen}.items():
        killed = sum(len(found & kills.get(key, set())) for key, found in mutants.items())
        of_patched = sum(len(found) for key, found in mutants.items() if key in kills)
        total = sum(map(len, mutants.values()))
        print(f"Survivors that they were {name}: {killed} killed, of {of_patched} in patched tests and {total} in all")
    print(f"Sleeps: {sum(p.before.sleeps - p.after.sleeps for p in result.patches if p.before)} gone")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("--output", type=Path, default=Path("reports/patches"))
    parser.add_argument("--hold-out", action="store_true")
    parser.add_argument("--resume", action="store_true", help="go on in --output, which makes the time meaningless")
    given = parser.parse_args()
    if not given.resume:
        shutil.rmtree(given.output, ignore_errors=True)
    began = time.monotonic()
    with patch.object(drafting, "inspections_for", inspections_of_half if given.hold_out else inspections_for):
        result = strengthen(given.run, {"output": given.output, "quiet": True}, apply=False).result
    seconds = time.monotonic() - began
    if not result.complete:
        raise SystemExit("It was stopped, so there are no figures. Add --resume to go on.")
    print_gains(load_evaluation(given.run), result, holds_out=given.hold_out)
    apart = seconds * (1 - share_of_plain_runs(given.run, given.output))
    print(f"{seconds:.0f} s, and {apart:.0f} s apart from the plain runs")


if __name__ == "__main__":
    main()
