"""Changes several of the user's files as one. A journal beside them lets the next command finish after a crash."""

import glob
import hashlib
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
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
    journal = folder / JOURNAL
    try:
        write_atomically(journal, Journal(entries=entries).model_dump_json())
        _flush(journal)
        _replace_all(contents)
    except OSError as error:  # a new step without its definition would be worse than nothing
        with _keeping_the_journal(journal):
            _replace_all(earlier)
            if journal.exists():
                journal.unlink()
        raise _refusal(error, f"Nothing was changed. {cure}.") from error
    journal.unlink()


def finish_changing(folder: Path) -> list[Path]:
    """Makes what is left of the changes in the folder's journal, if it has one. Returns the files of all of them."""
    journal = folder / JOURNAL
    if not os.path.isfile(journal):  # noqa: PTH113, since a closed folder is no error here
        return []
    with _keeping_the_journal(journal):
        contents = {_file_of(entry, journal): entry.content for entry in _entries_in(journal)}
        for file in contents:
            remove_drafts(file.parent, glob.escape(file.name))
        _replace_all(contents)
        journal.unlink()
    print(f"Finished the `e2eval strengthen --apply` that was cut short in {folder}.", file=sys.stderr)
    return list(contents)


def _file_of(entry: Entry, journal: Path) -> Path:
    """A journal may come with someone else's project, so it gets no say outside its folder."""
    file = journal.parent / entry.path
    if not file.resolve().is_relative_to(journal.parent.resolve()):
        problem = f"{file} leads out of {journal.parent}"
    elif not file.is_file() or _hash_of(file.read_bytes()) not in (entry.hash_before, _hash_of(entry.content)):
        problem = f"{file} has changed since"
    else:
        return file
    raise InputError(
        f"`e2eval strengthen --apply` was cut short, and {problem}. "
        f"Take the rest from strengthen.diff, and delete {journal}."
    )


def _replace_all(contents: Mapping[Path, bytes]) -> None:
    for file, content in contents.items():
        if file.read_bytes() != content:
            try:
                replace_content(file, content)
                _flush(file)
            except OSError as error:  # it may name a draft, or nothing
                raise OSError(error.errno, error.strerror, str(file)) from error


def _flush(file: Path) -> None:
    with file.open("rb") as opened:
        os.fsync(opened)


@contextmanager
def _keeping_the_journal(journal: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise _refusal(error, f"Mend that and run the command again, which finishes what {journal} holds.") from error


def _refusal(error: OSError, cure: str) -> Exception:
    kind = CannotWriteError if is_lack_of_room(error) else InputError
    return kind(f"Cannot change {error.filename or 'your files'}: {error.strerror}. {cure}")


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
