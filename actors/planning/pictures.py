"""Follows the jobs that picture a run's most telling missed faults. No score waits for them."""

from contextlib import suppress
from dataclasses import replace

from actors.jobs import Job, TakePictures
from actors.log.events import PicturesTaken
from actors.log.state import State
from actors.planning.browser_runs import BrowserRuns
from actors.planning.lookup import AnswerLookup
from actors.planning.plan import score
from actors.planning.projects import follow_project
from scoring.model.pictures import PicturePair
from scoring.report.evaluation import Evaluation
from scoring.report.telling_faults import MissedFault, worth_a_picture
from scoring.scores.evidence import TestEvidence

# Each takes two more runs, and some 30 kB of the page.
MOST_PICTURED_FAULTS = 12


def picture_jobs(state: State) -> list[Job]:
    """Which faults say most is known only once all else is done."""
    evaluation = score(state)
    lookup = AnswerLookup(state)
    if evaluation.complete:
        follow_pictures(lookup, evaluation)
    return lookup.jobs


def follow_pictures(lookup: AnswerLookup, evaluation: Evaluation) -> dict[tuple[str, str], PicturePair]:
    """Returns the pictures that are taken, by record key and mutant id."""
    found = {}
    for fault in worth_a_picture(evaluation)[:MOST_PICTURED_FAULTS]:
        job = None
        with suppress(Exception):  # a picture must not cost the run its report
            job = _job_for(AnswerLookup(lookup.state), fault)
        taken = lookup.ask(job, PicturesTaken) if job else None
        if taken and taken.result:
            found[fault.test.record_key, fault.survivor.mutant.mutant_id] = taken.result
    return found


def _job_for(lookup: AnswerLookup, fault: MissedFault) -> TakePictures | None:
    """Returns None where the log does not lead to that fault, as for a report that an earlier release wrote."""
    test = lookup.started.inventory.by_key[fault.test.record_key]
    known = TestEvidence(test, lookup.static(test))
    runs = BrowserRuns(lookup, known, stops_at_controls=True)
    runs.follow()
    plan = follow_project(lookup, test.project_id).plan
    if not (plan and runs.trial and known.baseline and known.controls):
        return None
    probes = {mutant.mutant_id: probe for probe, mutant in enumerate(plan.mutants)}
    mutant = fault.survivor.mutant
    if mutant.mutant_id not in probes:
        return None
    difference = fault.survivor.overlooked
    return TakePictures(
        key=lookup.keys.pictures(runs.trial, mutant, difference),
        start=lookup.started.start,
        trial=replace(runs.trial, conversation=known.baseline.conversation),
        plan=plan,
        probe=probes[mutant.mutant_id],
        controls=known.usable_controls,
        difference=difference,
    )
