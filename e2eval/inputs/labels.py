"""Reads label files in the original evaluator's format. A label is what a reviewer should have said about a test."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, TypeAdapter, ValidationError

from e2eval.errors import InputError, first_problem
from e2eval.files.text import read_text


def _tidied(value: object) -> object:
    return value.strip().upper() if isinstance(value, str) else value


Focus = Literal["bdd_traceability", "step_code", "oracle_critic"]
LabelledStatus = Annotated[Literal["PASS", "WARNING", "FAIL", "UNKNOWN"], BeforeValidator(_tidied)]


class Label(BaseModel, str_strip_whitespace=True, extra="allow"):
    """Other fields, such as a note, are the user's, and are kept."""

    case_id: str
    source_record_key: str
    focus: Focus
    expected_status: LabelledStatus
    expected_assertion_classifications: list[str] | None = None
    content_digest: str | None = None
    """This is the digest of the code that was labelled. Without it, the label holds for any code of its test."""
    run_folder: str | None = None
    """This is the run in which it was labelled, as a path from the label file's folder."""


def label_for(labels: Sequence[Label], record_key: str, focus: str, content_digest: str | None) -> Label | None:
    """Returns the label that was given for this very code, or else the one that names no code."""
    by_digest = {
        label.content_digest: label
        for label in labels
        if label.source_record_key == record_key and label.focus == focus
    }
    return by_digest.get(content_digest) or by_digest.get(None)


def read_labels(file: Path, *, may_be_empty: bool = False) -> list[Label]:
    try:
        labels = TypeAdapter(list[Label]).validate_json(read_text(file))
    except ValidationError as error:
        location, problem = first_problem(error)
        place = "".join(f", label {part + 1}" if isinstance(part, int) else f", {part}" for part in location)
        raise InputError(f"{file}{place}: {problem}. Give a JSON array of labels; docs/judges.md shows one.") from error
    if not (labels or may_be_empty):
        raise InputError(f"{file}: there is no label in it. Add some.")
    seen: dict[tuple[str, str, str | None], int] = {}
    for number, label in enumerate(labels, 1):
        earlier = seen.setdefault((label.source_record_key, label.focus, label.content_digest), number)
        if earlier != number:
            raise InputError(f"{file}, label {number}: label {earlier} has the same test and focus. Remove one.")
    return labels
