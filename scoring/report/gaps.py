"""A gap is code of the application's own that no test runs."""

import re
from collections.abc import Iterator

from scoring.model.coverage import Coverage, Unit
from scoring.model.reviews import Evidence, Field, Severity
from scoring.model.survey import Survey
from scoring.model.values import Place
from scoring.report.faults import Fault, FixKind, occurrence_in_application

ROUTE = re.compile(r"\b(?:GET|POST|PUT|PATCH|DELETE|ALL|USE)[A-Z/]* /[^)]*")
# Code that only clears up after an earlier test runs in a whole suite, and is still tested by none.
ON_ITS_OWN = "Each test's coverage comes from a run of its own, on a new start of the application."


def gaps_in(project_id: str, survey: Survey, coverage: Coverage) -> Iterator[Fault]:
    """`coverage` must be that of all the run's tests. Each function is one thing to fix."""
    for file in coverage.files:
        if file.file_path not in survey.sources.files:
            continue
        for unit, count in file.units:
            if unit.kind == "function" and not count:
                yield from _untested(project_id, file.file_path, unit)


def _untested(project_id: str, file: str, function: Unit) -> Iterator[Fault]:
    place = Place(file=file, line=function.line)
    route = ROUTE.search(function.name)
    kind = FixKind.UNTESTED_CODE
    severity = Severity.MINOR
    if route:
        rule = "untested_route"
        problem = f"No test reaches the route `{route[0]}`."
        advice = "Add a scenario that uses it, and check the result."
        if not route[0].startswith("GET "):  # it changes data
            kind = FixKind.UNTESTED_BEHAVIOUR
            severity = Severity.MAJOR
    elif function.name.isidentifier() and not function.name.startswith("__"):
        rule = "untested_function"
        problem = f"No browser test runs `{function.name}`."
        advice = "Add a scenario that needs it."
    else:
        return
    evidence = Evidence.at(Field.APPLICATION, place, function.name)
    here = occurrence_in_application(project_id, problem, evidence, ON_ITS_OWN)
    yield Fault(kind, rule, severity, advice, (project_id, place), here, subject=str(place))
