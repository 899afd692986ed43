"""Writes a unified diff, as `git apply` and `patch -p1` read it."""

import re
from collections.abc import Iterator
from difflib import unified_diff

# Both tools end a line only at a line feed, unlike `str.splitlines`.
LINE = re.compile(r".*\n|.+")


def diff_of(path: str, before: str, after: str) -> str:
    """Returns the difference between two versions of one file. It is empty if they are equal."""
    return "".join(_lines(path, before, after))


def _lines(path: str, before: str, after: str) -> Iterator[str]:
    for line in unified_diff(LINE.findall(before), LINE.findall(after), _name(f"a/{path}"), _name(f"b/{path}")):
        yield line
        if not line.endswith("\n"):
            yield "\n\\ No newline at end of file\n"


def _name(path: str) -> str:
    """Returns a file's name for a header. It is quoted only where it must be, since BSD's patch reads no quotes."""
    if not path.isprintable():
        return '"' + "".join(map(_escaped, path.encode(errors="surrogateescape"))) + '"'
    if " " in path:
        return f"{path}\t"  # without a tab, patch ends the name at its first space
    return path


def _escaped(byte: int) -> str:
    character = chr(byte)
    if character.isascii() and character.isprintable() and character not in '"\\':
        return character
    return f"\\{byte:03o}"
