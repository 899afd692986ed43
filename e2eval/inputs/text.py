"""A file's text, however it was saved."""

from pathlib import Path

from bs4 import UnicodeDammit

from e2eval.errors import InputError

LARGEST_FILE = 500 * 2**20


def read_text(file: Path) -> str:
    """A byte order mark decides, then UTF-8, then Windows' Western encoding. Guessing misreads short accents."""
    try:
        if file.stat().st_size > LARGEST_FILE:
            raise InputError(f"{file}: it is over {LARGEST_FILE // 2**20} MB. Split it.")
        return UnicodeDammit(file.read_bytes(), user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}. Give the path of a file that you can read.") from error
