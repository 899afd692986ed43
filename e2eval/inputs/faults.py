"""Reads bug scripts, in WebTestPilot's format. Each one seeds a fault."""

import re
from collections.abc import Container
from pathlib import Path

from e2eval.errors import InputError
from e2eval.files.text import read_text, unix_lines
from sandbox.source.syntax import parse

BLOCKS = ("isConditionMet", "onConditionMet")


def read_faults(folder: Path, wanted: Container[str] | None) -> dict[str, str]:
    """Returns the two declarations of each bug script, by its folder and file."""
    files = sorted(folder.glob("*.js"))
    if not files:
        raise InputError(f"--faults {folder}: there is no .js file in it. Give the folder of the bug scripts.")
    return {
        f"{folder.resolve().name}/{file.name}": "\n".join(_block(file, name) for name in BLOCKS)
        for file in files
        if wanted is None or file.name in wanted
    }


def _block(file: Path, name: str) -> str:
    found = re.findall(rf"// BEGIN {name}\b(.*?)// END {name}\b", unix_lines(read_text(file)), re.S)
    if not found:
        raise InputError(f"{file}: it lacks {name}. Declare it between `// BEGIN {name}` and `// END {name}`.")
    if parse(found[-1].encode()).has_error:
        raise InputError(f"{file}: its {name} block is not valid JavaScript. Correct it there.")
    return str(found[-1]).strip()
