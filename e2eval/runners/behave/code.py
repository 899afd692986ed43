"""Reads the hooks, the step modules and the project's own modules that they import."""

import ast
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from e2eval.files.text import read_test_text
from e2eval.runners.behave.layout import Layout
from scoring.analysis.steps.definitions import LOADERS
from scoring.analysis.steps.modules import UnloadableError, parse_module
from scoring.model.values import storable

# Step code may import the whole application. What lies deeper than this says little about a test.
DEEPEST_IMPORT = 5
MOST_HELPERS = 300


def read_code(layout: Layout) -> dict[str, str]:
    """Returns the code by path from the root. A module follows those that it imports, as its steps follow theirs."""
    found: dict[str, str] = {}
    seen: set[Path] = set()

    def load(file: Path, depth: int = 0) -> None:
        if file in seen or not file.is_file() or depth > DEEPEST_IMPORT or (depth and len(seen) > MOST_HELPERS):
            return
        seen.add(file)
        path = storable(file.relative_to(layout.root).as_posix())
        text = read_test_text(file)
        for imported in _imported_files(file, _imports(path, text), layout):
            load(imported, depth + 1)
        found[path] = text

    for file in (layout.hooks, *sorted(layout.steps.glob("*.py"))):
        load(file)
    if layout.settings.get("use_nested_step_modules") or any(map(LOADERS.search, found.values())):
        for file in sorted(layout.steps.rglob("*.py")):
            load(file)
    return found


def _imported_files(file: Path, imports: Iterable[tuple[int, str]], layout: Layout) -> Iterator[Path]:
    # Projects add folders to `sys.path` as they like, mostly those between the features and the root.
    folders = [layout.steps, layout.base, *layout.base.parents, file.parent, layout.root / "src"]
    folders = [folder for folder in dict.fromkeys(folders) if folder.is_relative_to(layout.root)]
    for level, dotted in imports:
        searched = file.parents[level - 1 : level] if level else folders
        for folder in searched:
            files = list(_files_along(folder, dotted))
            if files and folder.is_relative_to(layout.root):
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


def _imports(path: str, text: str) -> Iterator[tuple[int, str]]:
    with suppress(UnloadableError, RecursionError):  # the Static Verifier will say so
        for node in parse_module(path, text, is_a_record=False).nodes:
            if isinstance(node, ast.Import):
                yield from ((0, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((node.level, f"{node.module or ''}.{alias.name}") for alias in node.names)
