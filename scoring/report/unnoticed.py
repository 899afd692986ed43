"""Makes one thing to fix of each function whose faults no test notices."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from scoring.model.mutants import Mutant
from scoring.model.pairs import Verdict
from scoring.model.reviews import Severity
from scoring.report.faults import Fault, FixKind, occurrence_in, occurrence_in_application
from scoring.report.mutants import MutantReport
from scoring.report.tests import TestReport
from scoring.scores.dynamic.survivors import edit_of
from scoring.scores.verdicts import TestVerdict

# These often show in no page that the tests open, so they would count against no one test. The gravest comes first.
UNSEEN_LOSSES = {
    "permission_removal": ("this check is dropped", "Add a scenario in which someone without the right is refused."),
    "write_removal": ("this write is left out", "Load the data again after the action, and assert that it was kept."),
    "filter_removal": (
        "this filter is dropped",
        "Add data that the filter must keep out, and assert that it is absent.",
    ),
}


def unnoticed_in(
    project_id: str, mutants: Sequence[MutantReport], tests: Sequence[TestReport], *, is_a_selection: bool
) -> Iterator[Fault]:
    nobody = _nobody_among(tests, is_a_selection=is_a_selection)
    overlooked: dict[str, list[tuple[TestReport, str]]] = defaultdict(list)
    # The fix for these is to tighten the check that let them pass, which its test's own entry says.
    let_pass = set()
    for test in tests:
        for survivor in test.mutation.survivors if test.mutation else ():
            if survivor.is_in_checked_text:
                let_pass.add(survivor.mutant.mutant_id)
            overlooked[survivor.mutant.mutant_id].append((test, survivor.explanation))
    by_subject = defaultdict(list)
    for mutant in mutants:
        is_a_loss = mutant.operator in UNSEEN_LOSSES and bool(mutant.survived_record_keys)
        was_seen = mutant.mutant_id in overlooked and not mutant.is_often_harmless
        if mutant.status is Verdict.SURVIVED and (is_a_loss or was_seen):
            by_subject[_subject_of(mutant)].append(mutant)
    for subject, survivors in by_subject.items():
        losses = [mutant for operator in UNSEEN_LOSSES for mutant in survivors if mutant.operator == operator]
        yield from _losses(project_id, subject, [m for m in losses if m.mutant_id not in let_pass], nobody)
        seen = [mutant for mutant in survivors if mutant.mutant_id in overlooked]
        problem = f"{nobody} notices {_some(len(seen))} in {_name_of(survivors[0])}."
        for mutant in seen:
            for test, explanation in overlooked[mutant.mutant_id]:
                yield Fault(
                    FixKind.MISSED_FAULTS,
                    "surviving_mutant",
                    Severity.MINOR,
                    "Assert what it changed, in one of the tests that run it.",
                    (project_id, subject),
                    occurrence_in(test, problem, mutant.evidence, explanation),
                    subject=subject,
                )


def _nobody_among(tests: Sequence[TestReport], *, is_a_selection: bool) -> str:
    """A test that fails or was left out faced no mutant, and may well be the one that would notice."""
    if is_a_selection:
        return "No selected test"
    if any(test.verdict is TestVerdict.FAILING for test in tests):
        return "No passing test"
    return "No test"


def _losses(project_id: str, subject: str, mutants: Sequence[Mutant], nobody: str) -> Iterator[Fault]:
    for mutant in mutants:
        loss, advice = UNSEEN_LOSSES[mutant.operator]
        here = occurrence_in_application(project_id, f"{nobody} notices when {loss}.", mutant.evidence, edit_of(mutant))
        rule = f"unnoticed_{mutant.operator}"
        likeness = project_id, subject
        yield Fault(FixKind.UNTESTED_BEHAVIOUR, rule, Severity.MAJOR, advice, likeness, here, subject=subject)


def _subject_of(mutant: Mutant) -> str:
    """Code outside any function, and a template, count as one."""
    if mutant.function:
        return f"{mutant.place.file}:{mutant.function.line}"
    return mutant.place.file


def _name_of(mutant: Mutant) -> str:
    if mutant.function is None:
        return f"`{mutant.place.file}`"
    target, is_a_listener, event = mutant.function.name.partition(".addEventListener")
    if is_a_listener and event:
        return f"the `{event}` handler of `{target}`"
    if mutant.function.name.replace(".", "_").isidentifier():
        return f"`{mutant.function.name}`"
    return "this function"


def _some(count: int) -> str:
    return "one of the faults" if count == 1 else f"{count} of the faults"
