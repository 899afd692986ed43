"""A file's text, however it was saved."""

import re
from pathlib import Path

from bs4 import UnicodeDammit

from e2eval.errors import InputError

LARGEST_FILE = 500 * 2**20


def read_text(file: Path) -> str:
    """A byte order mark decides, then UTF-8, then Windows' Western encoding. Guessing misreads short accents."""
    try:
        if file.stat().st_size > LARGEST_FILE:
            raise InputError(f"{file}: it is over {LARGEST_FILE // 2**20} MB. Split it.")
        content = file.read_bytes()
        return UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup or "" if content else ""
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}. Give the path of a file that you can read.") from error


def unix_lines(text: str) -> str:
    return re.sub(r"\r+\n?", "\n", text)


def slug(text: str) -> str:
    """Fit for an id: it has no comma and no colon."""
    return re.sub(r"\W+", "-", text.casefold()).strip("-")
