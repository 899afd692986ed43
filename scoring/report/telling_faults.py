"""Chooses the missed faults that say most, and that a picture of the page can show."""

from typing import NamedTuple

from scoring.model.mutants import spread
from scoring.model.observations import SEPARATOR
from scoring.model.pairs import Verdict
from scoring.report.evaluation import Evaluation
from scoring.report.mutants import Survivor
from scoring.report.tests import TestReport

IN_THE_BODY = SEPARATOR.join(["page", "html", "body"])
VISIBLE = ("@text", "@value", "@children", "@checked", "@class", "@style", "@disabled", "@hidden", "@pixels")


class MissedFault(NamedTuple):
    test: TestReport
    survivor: Survivor
    is_caught_by_another: bool


def missed_faults(evaluation: Evaluation) -> list[MissedFault]:
    """Returns every test's own survivors, the most telling first."""
    killed = {
        (project_id, mutant.mutant_id)
        for project_id, mutants in evaluation.mutation_results.items()
        for mutant in mutants
        if mutant.status is Verdict.KILLED
    }
    faults = [
        MissedFault(test, survivor, (test.project_id, survivor.mutant.mutant_id) in killed)
        for test in evaluation.tests
        if test.mutation
        for survivor in test.mutation.survivors
    ]
    return sorted(faults, key=_rank)


def worth_a_picture(evaluation: Evaluation) -> list[MissedFault]:
    """Returns at most one fault for each test, and no fault twice. The projects take turns."""
    chosen: dict[str, MissedFault] = {}
    mutants = set()
    for fault in missed_faults(evaluation):
        fact = fault.survivor.overlooked.fact
        mutant = fault.test.project_id, fault.survivor.mutant.mutant_id
        is_visible = fact.startswith(IN_THE_BODY) and fact.endswith(VISIBLE)
        if is_visible and fault.test.record_key not in chosen and mutant not in mutants:
            chosen[fault.test.record_key] = fault
            mutants.add(mutant)
    places = {record_key: place for place, record_key in enumerate(chosen)}
    in_turns = spread(
        chosen.values(), group=lambda fault: fault.test.project_id, rank=lambda fault: places[fault.test.record_key]
    )
    return list(in_turns)


def _rank(fault: MissedFault) -> tuple[bool, ...]:
    """A wrong text that no test notices says most."""
    survivor = fault.survivor
    seen = survivor.overlooked
    shows_a_wrong_text = seen.is_of_text and bool(seen.original and seen.mutated)
    return (
        survivor.mutant.is_often_harmless,
        fault.is_caught_by_another,
        not shows_a_wrong_text,
        not survivor.is_in_checked_text,
    )
