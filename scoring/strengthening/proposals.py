"""Says what the model is asked to write, and turns its answer into a change. That is proved like any other."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from scoring.analysis.analysis import Analysis
from scoring.analysis.steps.gherkin import scenarios_in
from scoring.causes.attribution.origins import Origin
from scoring.judging.rules.claims import Claim, resembles
from scoring.model.extra_work import Proposal, WritingRequest
from scoring.model.inventory import Test
from scoring.model.reviews import Status
from scoring.model.values import Place
from scoring.report.evaluation import Evaluation
from scoring.report.tests import TestReport
from scoring.strengthening.changes import Change, ChangeKind, Patched, Splice
from scoring.strengthening.promises import Pin, Promises, expected_by
from scoring.strengthening.statements import is_negated

# The model sees no more of the application's source, so that a call's cost has a bound.
MOST_CHARACTERS = 24_000


class UnfitProposalError(Exception):
    """The proposal is so unfit that it is not even tried."""


class WantedProposal(NamedTuple):
    kind: ChangeKind
    test: Test
    """This is the test to repair. For a new scenario, it is the test to be, with its files still unchanged."""
    writing_request: WritingRequest


def requests(
    run: Evaluation, tests: Sequence[Test], sources: Mapping[str, Mapping[str, str]], taken: set[str]
) -> Iterator[WantedProposal]:
    """`taken` has the keys of all tests in the input, selected or not."""
    reports = {report.record_key: report for report in run.tests}
    for test in tests:
        report = reports[test.record_key]
        if report.origin is Origin.TEST_DEFECT and report.runtime and report.runtime_trace:
            cause = report.runtime_trace.failure_attribution
            found = f"{report.runtime.failure}\n{cause.reasoning} {cause.advice or ''}"
            task = f"Repair the scenario {report.scenario_title!r}.\n{found}"
            yield _request(ChangeKind.REPAIR, test, task, sources)
    for suite in run.requirements:
        if suite.partial_suite:
            continue
        members = [test for test in tests if test.suite_key == suite.suite_key and reports[test.record_key].mutation]
        if not members or members[0].runner != "behave":
            continue
        for behavior in suite.behaviors:
            if suite.behavior_coverage.get(behavior.behavior_id, Status.UNKNOWN).adverse:
                test = _test_to_be(members[-1], taken)
                taken.add(test.record_key)
                yield _request(
                    ChangeKind.SCENARIO, test, f"Add a scenario for this behaviour: {behavior.statement}", sources
                )


def _request(kind: ChangeKind, test: Test, task: str, sources: Mapping[str, Mapping[str, str]]) -> WantedProposal:
    application = _within_the_bound(sources.get(test.project_id, {}))
    return WantedProposal(
        kind,
        test,
        WritingRequest(task=task, requirement=test.requirement, files=test.project.files, application=application),
    )


def _within_the_bound(files: Mapping[str, str]) -> dict[str, str]:
    """Each file gets an equal share, and the longer ones also what the shorter ones leave."""
    shown = {}
    left = MOST_CHARACTERS
    for number, path in enumerate(sorted(files, key=lambda path: len(files[path]))):
        shown[path] = files[path][: left // (len(files) - number)]
        left -= len(shown[path])
    return {path: shown[path] for path in files}


def _test_to_be(sibling: Test, taken: set[str]) -> Test:
    """A record gets a copy of its sibling's code, and of the Gherkin above its scenario."""
    project = sibling.project
    number = next(n for n in range(1, len(taken) + 2) if f"{sibling.suite_key}::{n}" not in taken)
    if project.folder is None:
        text = project.files[sibling.file]
        heading = re.split(r"^\s*(?:@.*\s*)*Scenario", text, maxsplit=1, flags=re.MULTILINE)[0].rstrip() + "\n"
        sibling = sibling.with_project(files=project.files | {sibling.file: heading})
    return sibling.model_copy(update={"test_id": str(number), "line": None, "earlier_lines": ()})


def change_of(request: WantedProposal, proposal: Proposal) -> Change:
    before = request.test.project.files
    after = dict(before)
    if not proposal.replacements:
        raise UnfitProposalError(f"The model proposed nothing: {proposal.reason}")
    for edit in proposal.replacements:
        if edit.file not in after or (edit.before and after[edit.file].count(edit.before) != 1):
            raise UnfitProposalError(f"The model's edit does not fit {edit.file}.")
        if edit.file.endswith(".feature") and (edit.before or request.kind is ChangeKind.REPAIR):
            raise UnfitProposalError("The model would change what a scenario says.")
        text = after[edit.file]
        if edit.before:
            after[edit.file] = text.replace(edit.before, edit.after)
        else:
            gap = "\n\n\n" if edit.file.endswith(".py") else "\n\n"
            after[edit.file] = text.rstrip() + gap + edit.after.strip("\n") + "\n"
    splices = tuple(splice for file in after for splice in _splices(file, before[file], after[file]))
    if not splices:
        raise UnfitProposalError("The model's edit changes nothing.")
    return Change(
        request.kind,
        Place(file=splices[0].file, line=splices[0].start),
        splices,
        proposal.reason,
        (request.test.record_key,),
    )


def _splices(file: str, before: str, after: str) -> Iterator[Splice]:
    old, new = (text.removesuffix("\n").split("\n") for text in (before, after))
    for edit, start, end, first, last in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if edit != "equal":
            yield Splice(file, start + 1, end + 1, tuple(new[first:last]))


def line_of_new_scenario(test: Test, change: Change, patched: Patched) -> int | None:
    """Raises NoScenarioError where the Gherkin no longer parses."""
    found = scenarios_in(patched.files[test.file], test.project.language)
    lines = [s.line for s in found if patched.wrote(change, Place(file=test.file, line=s.line))]
    if len(lines) != 1:
        raise UnfitProposalError("The model did not write one scenario.")
    return None if test.is_record else lines[0]


def pins_of(test: Test, analysis: Analysis, change: Change, patched: Patched) -> tuple[Pin, ...]:
    """Returns the pins of the changed test. A model can make any test pass by expecting what the page shows."""
    steps = analysis.scenario.steps if change.kind is ChangeKind.REPAIR else ()  # a scenario of its own proves nothing
    promises = Promises(test.requirement, steps, "")
    pins: list[Pin] = []
    for step in analysis.flow.steps:
        if step.type != "then":
            continue
        places = {c: Place(file=c.evidence.file_path or "", line=c.evidence.line_start or 1) for c in step.checks}
        own = [
            check
            for check, place in places.items()
            if change.kind is ChangeKind.SCENARIO or patched.wrote(change, place)
        ]
        expected = [text for check in step.checks for text in expected_by(check)]
        stated = Claim(step.text).expected_values
        if (
            stated
            and not is_negated(step.text)
            and not any(resembles(ours, theirs) for ours in stated for theirs in expected)
        ):
            raise UnfitProposalError(f"With the model's edit, the code does not check what the step says: {step.text}")
        for check in own:
            if sentence := promises.contradiction_of(check, step):
                raise UnfitProposalError(f"The model's check expects {expected_by(check)[0]!r}, against: {sentence}")
            pins += promises.pins_of(check)
    return tuple(dict.fromkeys(pins))


def is_sound(report: TestReport) -> bool:
    return not report.hard_gates and not any(
        review.status is Status.FAIL and review.dimension == "oracle_strength" for review in report.reviews
    )
