"""Reads a file's text, however it was saved."""

import codecs
import re
from pathlib import Path

from bs4 import UnicodeDammit

from e2eval.errors import InputError
from scoring.analysis.python_text import python_encoding

LARGEST_FILE = 500 * 2**20
LONGEST_TEXT = 5_000_000


def read_text(file: Path) -> str:
    """A byte order mark decides, then UTF-8, then Windows' Western encoding. Guessing misreads short accents.

    Python code is read as Python reads it.
    """
    try:
        if file.stat().st_size > LARGEST_FILE:
            raise InputError(f"{file}: it is over {LARGEST_FILE // 2**20} MB. Split it.")
        if file.suffix == ".py":
            return _read_python(file)
        content = file.read_bytes()
        if not content:
            return ""
        return UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}. Give the path of a file that you can read.") from error


def _read_python(file: Path) -> str:
    content = file.read_bytes().removeprefix(codecs.BOM_UTF8)
    try:
        return content.decode(python_encoding(content), errors="replace")  # Behave lets stray bytes in a comment pass
    except (SyntaxError, LookupError) as error:
        raise InputError(f"{file}: Python knows no such encoding. Correct its `coding` line.") from error


def read_test_text(file: Path) -> str:
    """Returns the text of a file of Gherkin or step code, which has a limit of its own."""
    text = unix_lines(read_text(file))
    if len(text) > LONGEST_TEXT:
        raise InputError(f"{file}: it is over {LONGEST_TEXT:,} characters. Split it.")
    return text


def unix_lines(text: str) -> str:
    return re.sub(r"\r+\n?", "\n", text)
