"""Reads a Behave project as it lies in a user's folder. Nothing here imports its code."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from e2eval.files.text import read_text
from e2eval.runners.base import FoundTests, Reader
from e2eval.runners.behave.launcher import read_launcher
from e2eval.runners.behave.layout import SETTINGS_FILES, STAGE_VARIABLE, find_layout
from e2eval.runners.behave.suite import read_suite
from e2eval.runners.gherkin import ABOUT_NO_REQUIREMENT
from e2eval.settings import Settings
from scoring.model.inventory import Test

IMPORTS_A_RUNNER = re.compile(r"^(?:from|import) (behave|pytest_bdd)\b", re.MULTILINE)


class BehaveReader(Reader):
    noun = "Behave scenarios"
    precedence = 1  # it searches the whole folder, and refuses feature files that have no steps
    packages = ("behave",)
    settings_files = SETTINGS_FILES
    variables = (STAGE_VARIABLE,)
    about_no_requirement = ABOUT_NO_REQUIREMENT
    about_own_server = ", or --mode full if they start their own server. `e2eval init` writes those settings"
    can_be_strengthened = True

    def find(self, path: Path, settings: Settings) -> FoundTests | None:
        layout = find_layout(path, settings.env)
        if layout is None:
            return None
        tests, warnings = read_suite(layout, settings)
        if tests and _is_for_pytest_bdd(tests[0].project.files.values()):
            return None
        return FoundTests(tests, warnings, is_a_selection=bool(settings.tags) or layout.leaves_features_out(path))

    def launcher(self, tests: Sequence[Test], settings: Settings) -> list[str]:
        return read_launcher(settings.behave_command or "behave", Path(tests[0].project.folder or ""))

    def code_that_loads(self, test: Test, settings: Settings) -> list[str]:
        folder = Path(test.project.folder or "")
        code = [text for path, text in test.project.files.items() if path.endswith(".py")]
        first, *rest = self.launcher([test], settings)
        if first == "-m":
            return [*code, f"import {rest[0]}"]
        return [*code, read_text(folder / first)]


def _is_for_pytest_bdd(texts: Iterable[str]) -> bool:
    """Such a project may have a steps/ folder too."""
    return {found for text in texts for found in IMPORTS_A_RUNNER.findall(text)} == {"pytest_bdd"}


READER = BehaveReader()
