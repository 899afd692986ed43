"""Finding the Chrome that is installed, and a driver for it."""

import re
import shutil
import subprocess
from dataclasses import dataclass

CHROMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
)
SHELLS = ("chromium-headless-shell", "chrome-headless-shell")
INSTALL = "on Debian: apt-get install chromium chromium-driver chromium-headless-shell chromium-l10n"


class NoBrowserError(Exception):
    """Chrome or its driver cannot be found. The message says what to install."""


@dataclass(frozen=True)
class Installation:
    binary: str
    shell: str | None
    driver: str
    version: str


def find_chrome(*, chrome: str | None, chromedriver: str | None, offline: bool) -> Installation:
    """A Chrome that the user names is the only one used; otherwise a matching headless shell helps out."""
    binary = _first_on_path([chrome] if chrome else CHROMES)
    if binary is None and chrome:
        raise NoBrowserError(f"--chrome {chrome}: no such program. Give the path of Chrome or Chromium.")
    if binary is None:
        raise NoBrowserError(f"No browser found. Install Chrome or Chromium ({INSTALL}), or use --mode basic.")
    driver = shutil.which(chromedriver or "chromedriver")
    if driver is None and chromedriver:
        raise NoBrowserError(f"--chromedriver {chromedriver}: no such program. Give the path of chromedriver.")
    version = _version(binary)
    shell = None if chrome else _first_on_path(SHELLS)
    return Installation(
        binary=binary,
        shell=shell if shell and _version(shell) == version else None,
        driver=driver or _managed_driver(binary, offline=offline),
        version=version,
    )


def _first_on_path(names: tuple[str, ...] | list[str]) -> str | None:
    return next(filter(None, map(shutil.which, names)), None)


def _version(binary: str) -> str:
    try:
        said = subprocess.run([binary, "--version"], capture_output=True, text=True, timeout=30, check=False).stdout
    except (OSError, subprocess.TimeoutExpired):
        return "unknown"
    return match[0] if (match := re.search(r"\d+(\.\d+)+", said)) else "unknown"


def _managed_driver(binary: str, *, offline: bool) -> str:
    # Selenium takes long to import, and only this rare path needs it in the coordinator.
    from selenium.common import WebDriverException
    from selenium.webdriver.common.selenium_manager import SeleniumManager

    arguments = ["--browser", "chrome", "--browser-path", binary, "--avoid-stats", *(["--offline"] * offline)]
    try:
        driver = shutil.which(str(SeleniumManager().binary_paths(arguments)["driver_path"]))
    except WebDriverException:
        driver = None
    if driver is None:
        raise NoBrowserError(f"No driver for {binary}. Put chromedriver on PATH ({INSTALL}), or use --chromedriver.")
    return driver
