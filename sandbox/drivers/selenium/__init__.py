"""Gives Selenium our Chrome, and on the fast engine the warm browser with its shortcuts."""

import importlib
from importlib.util import find_spec

HAS_SELENIUM = find_spec("selenium") is not None
USUAL_IMPORTS = (
    "selenium.webdriver.common.action_chains",
    "selenium.webdriver.common.keys",
    "selenium.webdriver.support.expected_conditions",
    "selenium.webdriver.support.ui",
    ".driver",
)


def import_the_usual_modules() -> None:
    """A worker does this once, so that no forked job has to."""
    if HAS_SELENIUM:
        for module in USUAL_IMPORTS:
            importlib.import_module(module, __name__)
