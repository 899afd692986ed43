"""Changes several of the user's files as one. A journal beside them lets the next command finish after a crash."""

import glob
import hashlib
import os
import sys
from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel, ValidationError

from bus.files import remove_drafts, write_atomically
from bus.log import is_lack_of_room
from e2eval.errors import CannotWriteError, InputError
from e2eval.files.owned_folder import replace_content

JOURNAL = ".e2eval-apply.json"
FORMAT = 1


class Entry(BaseModel, ser_json_bytes="base64", val_json_bytes="base64"):
    path: str
    hash_before: str
    content: bytes


class Journal(BaseModel, ser_json_bytes="base64", val_json_bytes="base64"):
    format: int = FORMAT
    entries: list[Entry]


def change_files(folder: Path, contents: Mapping[Path, bytes], cure: str) -> None:
    """The files lie within the folder. If one cannot be written, it puts the others back."""
    earlier = {file: file.read_bytes() for file in contents}
    entries = [
        Entry(path=file.relative_to(folder).as_posix(), hash_before=_hash_of(earlier[file]), content=content)
        for file, content in contents.items()
    ]
    file = folder / JOURNAL
    try:
        write_atomically(file, Journal(entries=entries).model_dump_json())
        for file, content in contents.items():
            replace_content(file, content)
    except OSError as error:  # a new step without its definition would be worse than nothing
        for changed, content in earlier.items():
            if changed.read_bytes() != content:
                replace_content(changed, content)
        if (folder / JOURNAL).exists():
            (folder / JOURNAL).unlink()
        kind = CannotWriteError if is_lack_of_room(error) else InputError
        raise kind(f"Cannot change {file}: {error.strerror}. Nothing was changed. {cure}.") from error
    (folder / JOURNAL).unlink()


def finish_changing(folder: Path) -> list[Path]:
    """Makes what is left of the changes in the folder's journal, if it has one. Returns the files of all of them."""
    journal = folder / JOURNAL
    if not os.path.isfile(journal):  # noqa: PTH113, since a closed folder is no error here
        return []
    contents = {}
    for entry in _entries_in(journal):
        file = folder / entry.path
        is_within = file.is_file() and file.resolve().is_relative_to(folder.resolve())
        if not is_within or _hash_of(file.read_bytes()) not in (entry.hash_before, _hash_of(entry.content)):
            raise InputError(
                f"{file} has changed since `e2eval strengthen --apply` was cut short, so that cannot be finished. "
                f"Undo your edit, or take the rest from strengthen.diff and delete {journal}."
            )
        contents[file] = entry.content
    for file in contents:
        remove_drafts(file.parent, glob.escape(file.name))
    change_files(folder, contents, cure="Take the rest from strengthen.diff")
    print(f"Finished the `e2eval strengthen --apply` that was cut short in {folder}.", file=sys.stderr)
    return list(contents)


def _entries_in(journal: Path) -> list[Entry]:
    try:
        found = Journal.model_validate_json(journal.read_bytes())
    except ValidationError as error:
        raise InputError(f"{journal} is damaged. Compare your files with strengthen.diff, and delete it.") from error
    if found.format > FORMAT:
        raise InputError(f"{journal}: a later e2eval wrote it (format {found.format}). Upgrade to finish its changes.")
    return found.entries


def _hash_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
