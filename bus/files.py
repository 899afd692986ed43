"""Writes a file so that a reader, or a crash, meets the old content or the new and never half."""

import os
from collections.abc import Iterator
from pathlib import Path


def remove_drafts(folder: Path, pattern: str) -> None:
    """Removes what a killed process left of the files whose names fit the pattern."""
    for draft in folder.glob(f".{pattern}.[0-9]*.draft"):
        draft.unlink(missing_ok=True)


def write_atomically(path: Path, content: str | bytes | Iterator[str | bytes]) -> None:
    """A large file may come in pieces."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        with draft.open("wb") as file:
            pieces = [content] if isinstance(content, str | bytes) else content
            file.writelines(piece.encode() if isinstance(piece, str) else piece for piece in pieces)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
