"""Turns E2EDev's record, a scenario with its own step code, into a test in a Behave project of two files."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass

from e2eval.errors import InputError
from e2eval.files.text import LONGEST_TEXT, unix_lines
from scoring.model.inventory import ProjectText, Test
from scoring.model.values import storable

FEATURE_FILE = "features/test.feature"
STEPS_FILE = "features/steps/steps.py"


@dataclass(frozen=True)
class Record:
    place: str
    """This says where the user can find it."""
    project_id: str
    requirement_id: str
    test_id: str
    summary: str
    requirement: str
    gherkin: str
    step_code: str


def tests_of(records: Iterable[Record]) -> list[Test]:
    tests = []
    places: dict[str, str] = {}
    for raw in records:
        record = Record(*map(storable, astuple(raw)))  # JSON can spell half a surrogate pair
        if max(map(len, (record.gherkin, record.step_code, record.requirement))) > LONGEST_TEXT:
            raise InputError(f"{record.place}: a text of this test is over {LONGEST_TEXT:,} characters. Shorten it.")
        files = {FEATURE_FILE: unix_lines(record.gherkin), STEPS_FILE: unix_lines(record.step_code)}
        test = Test(
            runner="behave",
            project_id=record.project_id,
            requirement_id=record.requirement_id,
            test_id=record.test_id,
            requirement=unix_lines(record.requirement).strip(),
            requirement_summary=unix_lines(record.summary).strip(),
            project=ProjectText(files=files),
            file=FEATURE_FILE,
        )
        if earlier := places.get(test.record_key):
            raise InputError(
                f"{record.place}: the test {test.record_key} is also at {earlier}. Give one of them another id."
            )
        places[test.record_key] = record.place
        tests.append(test)
    return tests
