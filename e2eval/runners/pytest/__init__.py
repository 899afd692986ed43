"""Reads a pytest project as it lies in a user's folder. Nothing here imports its code."""

import re
from collections.abc import Sequence
from pathlib import Path

from e2eval.runners.base import FoundTests, Reader
from e2eval.runners.gherkin import ABOUT_NO_REQUIREMENT
from e2eval.runners.pytest.configuration import SETTINGS_FILES, arguments_in
from e2eval.runners.pytest.layout import find_layout
from e2eval.runners.pytest.suite import read_suite
from e2eval.settings import Settings
from e2eval.settings.suggestions import SuggestedSetting
from scoring.model.inventory import Test

PYTEST_OPTION = re.compile(r"""addoption\(\s*["'](--[\w-]+)""")
OPENS_A_PATH = re.compile(r"""\.goto\(f?["']/""")


class PytestReader(Reader):
    noun = "pytest browser tests"
    precedence = 2
    packages = ("pytest",)
    settings_files = SETTINGS_FILES
    variables = ("DJANGO_SETTINGS_MODULE",)
    about_own_server = ", or --mode full if their fixtures start the server. `e2eval init` writes those settings"
    about_no_requirement = ABOUT_NO_REQUIREMENT
    can_be_strengthened = True

    def find(self, path: Path, settings: Settings) -> FoundTests | None:
        layout = find_layout(path, arguments_in(settings))
        return read_suite(layout, settings) if layout else None

    def launcher(self, tests: Sequence[Test], settings: Settings) -> list[str]:
        return ["-m", "pytest", *arguments_in(settings)]

    def suggested_settings(self, found: FoundTests) -> list[SuggestedSetting]:
        code = "\n".join(dict.fromkeys(text for test in found.tests for text in test.project.files.values()))
        why = "Options for pytest, such as -k, -m and the project's own."
        own_options = list(dict.fromkeys(PYTEST_OPTION.findall(code)))
        if own_options:
            why += f" It has {', '.join(own_options)}."
        if OPENS_A_PATH.search(code) and not found.starts_its_server:
            return [SuggestedSetting(why, "pytest_args", "--base-url {url}")]
        return [SuggestedSetting(why, "pytest_args", own_options[0] if own_options else "-m e2e", is_on=False)]

    def code_that_loads(self, test: Test, settings: Settings) -> list[str]:
        return [text for path, text in test.project.files.items() if path.endswith(".py")]


READER = PytestReader()
