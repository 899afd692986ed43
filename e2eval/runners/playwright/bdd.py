"""Finds the features and the step code that a call of `defineBddConfig` or `defineBddProject` names."""

import ast
from collections.abc import Sequence
from functools import cached_property
from os.path import normpath, relpath
from pathlib import Path

from wcmatch import glob

from e2eval.files.text import read_test_text
from e2eval.runners.playwright.code import DEFINES_STEPS
from e2eval.runners.playwright.configuration import SUFFIXES, Project

USUAL_OUTPUT = ".features-gen"
FEATURES = ("features", "paths")
STEPS = ("steps", "require", "import")
AS_GLOBS = glob.GLOBSTAR | glob.EXTGLOB | glob.BRACE


class BddSuite:
    def __init__(self, options: Project, files: Sequence[Path]) -> None:
        """`files` are all that the project has. Where a place is computed, all files that look right are taken."""
        self._options = options
        self._files = [file for file in files if not self.has_generated(file)]

    def has_generated(self, file: Path) -> bool:
        output = self._options.folder / (self.word("output_dir") or USUAL_OUTPUT)
        return USUAL_OUTPUT in file.parts or file.is_relative_to(normpath(output)) or ".feature.spec." in file.name

    def word(self, setting: str) -> str | None:
        return self._options.script.string(self._options.settings.get(setting, ast.Constant(None)))

    @cached_property
    def features_folder(self) -> Path:
        return Path(normpath(self._options.folder / (self.word("features_root") or "features")))

    @cached_property
    def features(self) -> list[Path]:
        features = [file for file in self._files if file.suffix == ".feature"]
        patterns = self._patterns(FEATURES)
        if patterns is None:
            return [file for file in features if file.is_relative_to(self._options.folder)]
        return self._matching(patterns, features)

    @cached_property
    def steps(self) -> list[Path]:
        patterns = self._patterns(STEPS)
        if patterns is None:
            return [file for file in self._scripts if DEFINES_STEPS.search(read_test_text(file))]
        return self._matching([*filter(None, [self.word("import_test_from")]), *patterns], self._scripts)

    @cached_property
    def has_other_steps(self) -> bool:
        """Says whether steps may lie where they are not read, as in an installed package."""
        patterns = self._patterns(STEPS)
        if patterns is None:
            return True
        return not all(pattern.startswith("!") or self._matching([pattern], self._scripts) for pattern in patterns)

    @cached_property
    def _scripts(self) -> list[Path]:
        return [file for file in self._files if file.suffix in SUFFIXES and not file.name.endswith(".d.ts")]

    def _patterns(self, settings: Sequence[str]) -> list[str] | None:
        """Returns None unless they are all written out."""
        script = self._options.script
        written = [script.constant(value) for name, value in self._options.settings.items() if name in settings]
        if not written:
            root = self.word("features_root")
            return [root] if root else None
        items = [item for value in written for item in (value.elts if isinstance(value, ast.List) else [value])]
        patterns = list(filter(None, map(script.string, items)))
        return patterns if len(patterns) == len(items) else None

    def _matching(self, patterns: Sequence[str], files: Sequence[Path]) -> list[Path]:
        wanted = [pattern for pattern in patterns if not pattern.startswith("!")]
        unwanted = [pattern.removeprefix("!") for pattern in patterns if pattern.startswith("!")]
        return [file for file in files if self._fits(file, wanted) and not self._fits(file, unwanted)]

    def _fits(self, file: Path, patterns: Sequence[str]) -> bool:
        """A pattern may name a folder."""
        name = relpath(file, self._options.folder)
        globs = [normpath(pattern + ending) for pattern in patterns for ending in ("", "/**")]
        return glob.globmatch(name, globs, flags=AS_GLOBS)
