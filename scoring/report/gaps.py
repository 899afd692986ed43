"""A gap is a fault of a whole suite: code of the application's own that no test runs, or whose loss none notices."""

import re
from collections.abc import Iterator, Sequence

from scoring.model.coverage import Coverage, Unit
from scoring.model.pairs import Verdict
from scoring.model.reviews import Evidence, Field, Severity
from scoring.model.survey import Survey
from scoring.model.values import Place
from scoring.report.faults import Fault, Occurrence
from scoring.report.mutants import MutantReport
from scoring.scores.dynamic.survivors import edit_of

ROUTE = re.compile(r"\b(?:GET|POST|PUT|PATCH|DELETE|ALL|USE)[A-Z/]* /[^)]*")
# These often show in no page that the tests open, so they would count against no one test.
UNSEEN_LOSSES = {
    "write_removal": ("this write is left out", "Load the data again after the action, and assert that it was kept."),
    "filter_removal": (
        "this filter is dropped",
        "Add data that the filter must keep out, and assert that it is absent.",
    ),
    "permission_removal": ("this check is dropped", "Add a scenario in which someone without the right is refused."),
}


def gaps_in(
    project_id: str, survey: Survey, mutants: Sequence[MutantReport], coverage: Coverage | None
) -> Iterator[Fault]:
    """`coverage` is None unless it is that of all the run's tests."""
    if coverage:
        yield from _untested_code(project_id, survey, coverage)
    yield from _unseen_losses(project_id, mutants)


def _untested_code(project_id: str, survey: Survey, coverage: Coverage) -> Iterator[Fault]:
    """Each function is one thing to fix."""
    for file in coverage.files:
        if file.file_path not in survey.sources.files:
            continue
        for unit, count in file.units:
            if unit.kind == "function" and not count:
                yield from _untested(project_id, file.file_path, unit)


def _untested(project_id: str, file: str, function: Unit) -> Iterator[Fault]:
    place = Place(file=file, line=function.line)
    evidence = Evidence.at(Field.APPLICATION, place, function.name or None)
    if route := ROUTE.search(function.name):
        here = _occurrence(project_id, f"No test reaches the route `{route[0]}`.", evidence, None)
        yield Fault(
            "untested_route",
            Severity.MINOR if route[0].startswith("GET ") else Severity.MAJOR,  # the others change data
            "Add a scenario that uses it, and check the result.",
            (project_id, place),
            here,
        )
    elif function.name.isidentifier() and not function.name.startswith("__"):
        here = _occurrence(project_id, f"No test runs `{function.name}`.", evidence, None)
        yield Fault("untested_function", Severity.MINOR, "Add a scenario that needs it.", (project_id, place), here)


def _unseen_losses(project_id: str, mutants: Sequence[MutantReport]) -> Iterator[Fault]:
    for mutant in mutants:
        if mutant.operator in UNSEEN_LOSSES and mutant.status is Verdict.SURVIVED and mutant.survived_record_keys:
            loss, advice = UNSEEN_LOSSES[mutant.operator]
            here = _occurrence(project_id, f"No test notices when {loss}.", mutant.evidence, edit_of(mutant))
            yield Fault(f"unnoticed_{mutant.operator}", Severity.MAJOR, advice, (project_id, mutant.place), here)


def _occurrence(project_id: str, problem: str, place: Evidence, proof: str | None) -> Occurrence:
    return Occurrence(key=project_id, project_id=project_id, title=None, problem=problem, place=place, proof=proof)
