"""Reads a file of tests with the suite's modules that it imports. The application's own are not followed."""

import ast
import re
from contextlib import suppress
from functools import cache, cached_property
from os.path import normpath
from pathlib import Path

from e2eval.files.text import read_test_text
from e2eval.runners.playwright.configuration import SETTINGS_FILES, SUFFIXES
from sandbox.source.project import is_test_code
from scoring.analysis.steps.modules import UnloadableError
from scoring.runners.playwright.translation import parse_script
from scoring.runners.playwright.translation.nodes import constant_under, entries_of

DRIVES_A_PAGE = re.compile(r"playwright|\bpage\.(click|fill|getBy\w+|goto|locator)\(")
DEFINES_STEPS = re.compile(r"\b(createBdd|Given|When|Then|Before|After)\(|['\"]playwright-bdd")


class SuiteCode:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._text_of = cache(read_test_text)  # most files import the same helpers

    def files_of(self, *files: Path) -> dict[str, str]:
        """Each module comes after those that it imports."""
        found: dict[str, str] = {}
        seen: set[Path] = set()
        for file in files:
            if file not in seen:
                seen.add(file)
                self._add(file, read_test_text(file), found, seen)
        return found

    def _add(self, file: Path, text: str, found: dict[str, str], seen: set[Path]) -> None:
        path = file.relative_to(self._root).as_posix()
        with suppress(UnloadableError, RecursionError):  # its tests will say so
            for written in parse_script(path, text).imported:
                module = self._resolved(written, file.parent)
                if module is None or module in seen or module.name in SETTINGS_FILES:
                    continue
                seen.add(module)
                code = self._text_of(module)
                is_an_index = module.stem == "index" and is_test_code(path)
                is_for_tests = DRIVES_A_PAGE.search(code) or DEFINES_STEPS.search(code)
                if is_an_index or is_for_tests or is_test_code(module.relative_to(self._root).as_posix()):
                    self._add(module, code, found, seen)
        found[path] = text

    def _resolved(self, written: str, folder: Path) -> Path | None:
        """TypeScript names `a.ts` as `./a` or as `./a.js`."""
        places = [folder / written] if written.startswith(".") else self._aliased(written)
        for place in (Path(normpath(place)) for place in places):
            stem = str(place.with_suffix("") if place.suffix in SUFFIXES else place)
            names = [str(place), *(f"{stem}{ending}{suffix}" for ending in ("", "/index") for suffix in SUFFIXES)]
            for file in map(Path, names):
                if file.suffix in SUFFIXES and file.is_relative_to(self._root) and file.is_file():
                    return file
        return None

    def _aliased(self, written: str) -> list[Path]:
        base = self._root / str(constant_under("baseUrl", self._compiler_options) or ".")
        found = []
        for alias, targets in entries_of(entries_of(self._compiler_options).get("paths")).items():
            prefix = alias.removesuffix("*")
            if written == alias or (alias.endswith("*") and written.startswith(prefix)):
                names = (str(node.value) for node in ast.walk(targets) if isinstance(node, ast.Constant))
                found += [base / name.replace("*", written.removeprefix(prefix)) for name in names]
        return [*found, base / written]

    @cached_property
    def _compiler_options(self) -> ast.expr | None:
        """The file may have comments and trailing commas, so it is read as a script's object."""
        file = self._root / "tsconfig.json"
        if file.is_file():
            with suppress(UnloadableError):
                script = parse_script("tsconfig.ts", f"export default (\n{read_test_text(file)}\n)")
                whole = next((node for node in script.nodes if isinstance(node, ast.Dict)), None)
                return entries_of(whole).get("compilerOptions")
        return None
