"""Keeps the label file that the dashboard's buttons write, for `e2eval calibrate --golden`."""

import os
from pathlib import Path

from pydantic import BaseModel

from e2eval.files.owned_folder import write_named_file
from e2eval.inputs.labels import Focus, Label, LabelledStatus, label_for, read_labels
from e2eval.reports.files import json_of


class LabelChoice(BaseModel):
    source_record_key: str
    focus: Focus
    expected_status: LabelledStatus | None
    """None takes the label back."""
    content_digest: str | None = None
    run: str | None = None
    """This is the name of the run on whose page the choice was made."""


def labels_in(file: Path) -> list[Label]:
    return read_labels(file, may_be_empty=True) if file.exists() else []


def keep_choice(file: Path, choice: LabelChoice, run_folder: Path | None = None) -> None:
    """Changes only the label that the page showed. Those for other code of the same test stay."""
    labels = labels_in(file)
    shown = label_for(labels, choice.source_record_key, choice.focus, choice.content_digest)
    kept = [label.model_dump(exclude_unset=True) for label in labels]
    if shown is None:
        chosen = {"case_id": _case_id(choice), "source_record_key": choice.source_record_key, "focus": choice.focus}
        kept.append(chosen)
    else:
        chosen = kept[labels.index(shown)]
    if choice.expected_status is None:
        kept.remove(chosen)
    else:
        chosen["expected_status"] = choice.expected_status
        if choice.content_digest:
            chosen["content_digest"] = choice.content_digest
        if run_folder:
            chosen["run_folder"] = _path_from(file, run_folder)
    write_named_file(file, json_of(kept), is_ours=lambda _: True)  # it was just read as labels, and all of them stay


def _case_id(choice: LabelChoice) -> str:
    case_id = f"{choice.source_record_key}/{choice.focus}"
    if choice.content_digest:
        case_id += f"/{choice.content_digest[:8]}"
    return case_id


def _path_from(file: Path, folder: Path) -> str:
    """A relative path still holds when the labels and the runs are moved together."""
    try:
        return Path(os.path.relpath(folder.resolve(), file.resolve().parent)).as_posix()
    except ValueError:  # they are on different drives
        return folder.resolve().as_posix()
