"""Reads the hooks, the step modules and the project's own modules that they import."""

from pathlib import Path

from e2eval.files.text import read_test_text
from e2eval.runners.behave.layout import Layout
from e2eval.runners.imports import DEEPEST_IMPORT, MOST_HELPERS, imported_files, imports_in
from scoring.analysis.steps.definitions import LOADERS
from scoring.model.values import storable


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
        # Projects add folders to `sys.path` as they like, mostly those between the features and the root.
        folders = [layout.steps, layout.base, *layout.base.parents, file.parent, layout.root / "src"]
        for imported in imported_files(file, imports_in(path, text), folders, layout.root):
            load(imported, depth + 1)
        found[path] = text

    for file in (layout.hooks, *sorted(layout.steps.glob("*.py"))):
        load(file)
    if layout.settings.get("use_nested_step_modules") or any(map(LOADERS.search, found.values())):
        for file in sorted(layout.steps.rglob("*.py")):
            load(file)
    return found
