"""Reads a test module with its conftests, and the page objects and helpers that they import."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from e2eval.files.text import read_test_text
from e2eval.runners.imports import DEEPEST_IMPORT, MOST_HELPERS, imported_files, imports_in
from e2eval.runners.pytest.configuration import Configuration
from scoring.analysis.steps.modules import UnloadableError, parse_module
from scoring.model.values import storable
from scoring.runners.pytest.code import plugins_of

TEST_CODE = re.compile(
    r"^\s*(from|import) (playwright|pytest|pytest_bdd|selenium|seleniumbase|splinter|unittest)\b"
    r"|\.(locator|get_by_(role|text|label|test_id)|goto|find_elements?|wait_for_selector)\(",
    re.MULTILINE,
)
TEST_FOLDERS = {"e2e", "page_objects", "pageobjects", "test", "testing", "tests"}


def read_code(module: Path, root: Path, configuration: Configuration) -> dict[str, str]:
    """Returns the code by path from the root, with the module itself last.

    Tests import the application too. That is left out, as it is what they check.
    """
    found: dict[str, str] = {}
    seen = {module}
    folders = [*module.parents, *(configuration.folder / path for path in configuration.words("pythonpath"))]

    def load(file: Path, depth: int) -> None:
        path = storable(file.relative_to(root).as_posix())
        text = read_test_text(file)
        is_wanted = depth == 0 or _is_test_code(path, text)
        if is_wanted or file.name == "__init__.py":  # a package may pass its page objects on
            imports = [*imports_in(path, text), *_plugins_in(path, text)]
            for imported in imported_files(file, imports, [file.parent, *folders, root / "src"], root):
                if imported not in seen and depth < DEEPEST_IMPORT and len(seen) < MOST_HELPERS:
                    seen.add(imported)
                    load(imported, depth + 1)
        if is_wanted and (depth == 0 or text.strip()):
            found[path] = text

    for folder in reversed(module.parents):
        conftest = folder / "conftest.py"
        if folder.is_relative_to(root) and conftest.is_file() and conftest not in seen:
            seen.add(conftest)
            load(conftest, 0)
    load(module, 0)
    return found


def _is_test_code(path: str, text: str) -> bool:
    return bool(TEST_FOLDERS.intersection(path.split("/")) or TEST_CODE.search(text))


def _plugins_in(path: str, text: str) -> Iterator[tuple[int, str]]:
    with suppress(UnloadableError, RecursionError):  # the Static Verifier will say so
        yield from ((0, name) for name in plugins_of(parse_module(path, text, is_a_record=False)))
