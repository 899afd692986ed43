"""Finds the project's own files that a module imports, without importing any."""

import ast
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from scoring.analysis.steps.modules import UnloadableError, parse_module

# Step code may import the whole application. What lies deeper than this says little about a test.
DEEPEST_IMPORT = 5
MOST_HELPERS = 300


def imported_files(file: Path, imports: Iterable[tuple[int, str]], folders: list[Path], root: Path) -> Iterator[Path]:
    """Each import has its level, which is 0 unless it is relative. The first folder that has a module gives it."""
    folders = [folder for folder in dict.fromkeys(folders) if folder.is_relative_to(root)]
    for level, dotted in imports:
        searched = file.parents[level - 1 : level] if level else folders
        for folder in searched:
            files = list(_files_along(folder, dotted))
            if files and folder.is_relative_to(root):
                yield from files
                break


def _files_along(folder: Path, dotted: str) -> Iterator[Path]:
    for part in dotted.strip(".").split("."):
        folder /= part
        is_a_package = folder.is_dir()
        if is_a_package and (folder / "__init__.py").is_file():
            yield folder / "__init__.py"
        module = Path(f"{folder}.py")
        if module.is_file():
            yield module
        if not is_a_package:
            return


@lru_cache(maxsize=512)
def imports_in(path: str, text: str) -> list[tuple[int, str]]:
    found = []
    with suppress(UnloadableError, RecursionError):  # the Static Verifier will say so
        for node in parse_module(path, text, is_a_record=False).nodes:
            if isinstance(node, ast.Import):
                found += [(0, alias.name) for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                found += [(node.level, f"{node.module or ''}.{alias.name}") for alias in node.names]
    return found
