"""A file's text, however it was saved."""

from pathlib import Path

from charset_normalizer import from_path

from e2eval.errors import InputError


def read_text(file: Path) -> str:
    try:
        decoded = from_path(file, preemptive_behaviour=False).best()
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}. Give the path of a file that you can read.") from error
    if decoded is None:
        raise InputError(f"{file}: this is not a text file. Save it as CSV or JSON in UTF-8.")
    return str(decoded)
