"""Makes changes to files as they are on disk, each in its own encoding."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from scoring.analysis.python_text import python_encoding
from scoring.strengthening.changes import Change, Patched, Splice

# Bytes that are not UTF-8 come through as they were.
LOSSLESS = "surrogateescape"


def patched_bytes(contents: Mapping[str, bytes], changes: Sequence[Change]) -> Patched:
    """The result's files and diff are the right bytes once they are encoded as UTF-8 with `LOSSLESS`.

    Only new lines are encoded. All others keep their bytes, which a round trip through Shift JIS would not promise.
    """

    def encoded(splice: Splice) -> Splice:
        encoding = _encoding(splice.file, contents[splice.file])
        # A character that the encoding lacks becomes an escape, which means the same in a Python string.
        lines = (line.encode(encoding, errors="backslashreplace") for line in splice.lines)
        return splice._replace(lines=tuple(line.decode(errors=LOSSLESS) for line in lines))

    texts = {path: content.decode(errors=LOSSLESS) for path, content in contents.items()}
    return Patched(texts, [replace(change, splices=tuple(map(encoded, change.splices))) for change in changes])


def _encoding(path: str, content: bytes) -> str:
    """Returns the encoding in which Behave will read the file."""
    if not path.endswith(".py"):
        return "utf-8"
    return python_encoding(content)
