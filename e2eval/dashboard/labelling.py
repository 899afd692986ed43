"""Keeps the label file that the dashboard's buttons write, for `e2eval calibrate --golden`."""

from pathlib import Path

from pydantic import BaseModel

from e2eval.files.owned_folder import write_named_file
from e2eval.inputs.labels import Focus, Label, LabelledStatus, read_labels
from e2eval.reports.files import json_of


class LabelChoice(BaseModel):
    source_record_key: str
    focus: Focus
    expected_status: LabelledStatus | None
    """None takes the label back."""


def labels_in(file: Path) -> list[Label]:
    return read_labels(file, may_be_empty=True) if file.exists() else []


def keep_choice(file: Path, choice: LabelChoice) -> None:
    labels = {(label.source_record_key, label.focus): label.model_dump(exclude_unset=True) for label in labels_in(file)}
    key = choice.source_record_key, choice.focus
    labels[key] = labels.get(key, {"case_id": "/".join(key)}) | choice.model_dump()
    kept = [label for label in labels.values() if label["expected_status"]]
    write_named_file(file, json_of(kept), is_ours=lambda _: True)  # it was just read as labels, and all of them stay
