"""Finds the Chrome that is installed, and a driver for it."""

import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

CHROMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
)
VERSION = re.compile(r"\d+(\.\d+)+")
UNKNOWN = "unknown"
SHELLS = ("chromium-headless-shell", "chrome-headless-shell")
INSTALL = "on Debian: apt-get install chromium chromium-driver chromium-headless-shell chromium-l10n"


class NoBrowserError(Exception):
    """Chrome or its driver cannot be found. The message says what to install."""


@dataclass(frozen=True)
class Installation:
    binary: str
    shell: str | None
    driver: str
    """It is empty where the tests need none."""
    version: str


def find_chrome(
    *, chrome: str | None, chromedriver: str | None, offline: bool, needs_a_driver: bool = True
) -> Installation:
    """A Chrome that the user names is the only one used; otherwise a matching headless shell helps out."""
    binary = shutil.which(chrome) if chrome else _usable_chrome()
    if binary is None and chrome:
        raise NoBrowserError(f"--chrome {chrome}: no such program. Give the path of Chrome or Chromium.")
    if binary is None and not needs_a_driver and (downloaded := _downloaded_by_playwright()):
        return downloaded
    if binary is None:
        raise NoBrowserError(f"No browser found. Install Chrome or Chromium ({INSTALL}), or use --mode basic.")
    driver = shutil.which(chromedriver or "chromedriver")
    if driver is None and chromedriver:
        raise NoBrowserError(f"--chromedriver {chromedriver}: no such program. Give the path of chromedriver.")
    version = _version(binary)
    return Installation(
        binary=binary,
        shell=None if chrome else _matching_shell(version),
        driver=(driver or _managed_driver(binary, offline=offline)) if needs_a_driver else "",
        version=version,
    )


def _downloaded_by_playwright() -> Installation | None:
    """Returns the newest browser that `playwright install` has put on this machine."""
    folder = Path(os.environ.get("PLAYWRIGHT_BROWSERS_PATH") or user_cache_path("ms-playwright"))
    shells = [file for file in folder.glob("chromium_headless_shell-*/*/*headless?shell") if file.is_file()]
    if not shells:
        return None
    shell = str(max(shells, key=lambda file: int(file.parents[1].name.rpartition("-")[2])))
    return Installation(binary=shell, shell=shell, driver="", version=_version(shell))


def _matching_shell(version: str) -> str | None:
    """Returns the first headless shell on the path, if it has that version."""
    if version == UNKNOWN:
        return None
    shells = _on_path(SHELLS)
    if shells and _version(shells[0]) == version:
        return shells[0]
    return None


def _on_path(names: tuple[str, ...]) -> list[str]:
    """Lists each program once, however many names it has."""
    found: dict[Path, str] = {}
    for program in filter(None, map(shutil.which, names)):
        found.setdefault(Path(program).resolve(), program)
    return list(found.values())


def _usable_chrome() -> str | None:
    """Returns the first Chrome that starts, or else the first of all.

    Ubuntu's AppArmor stops a Chromium that has no profile, but not Chrome.
    """
    found = _on_path(CHROMES)
    if len(found) > 1:
        for binary in found:
            if _starts(binary):
                return binary
    return found[0] if found else None


def _starts(binary: str) -> bool:
    flags = ["--headless=new", "--no-first-run", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")  # as for the tests themselves
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = [binary, *flags, f"--user-data-dir={profile}", "--dump-dom", "about:blank"]
        try:
            subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=30, check=True)
        except subprocess.TimeoutExpired:
            return True  # a busy machine must not change the browser, which would run every job again
        except (OSError, subprocess.CalledProcessError):
            return False
    return True


def _version(binary: str) -> str:
    if binary.lower().endswith(".exe"):
        return _version_on_windows(Path(binary))
    try:
        said = subprocess.run([binary, "--version"], capture_output=True, text=True, timeout=30, check=False).stdout
    except (OSError, subprocess.TimeoutExpired):
        return UNKNOWN
    match = VERSION.search(said)
    return match[0] if match else UNKNOWN


def _version_on_windows(binary: Path) -> str:
    """There `--version` opens a window and prints nothing. A folder or a manifest beside it is named by the version."""
    names = (entry.name.removesuffix(".manifest") for entry in binary.resolve().parent.iterdir())
    versions = [name for name in names if VERSION.fullmatch(name)]
    return max(versions, key=lambda version: [int(part) for part in version.split(".")], default=UNKNOWN)


def _managed_driver(binary: str, *, offline: bool) -> str:
    # Selenium takes long to import, and only this rare path needs it in the coordinator.
    from selenium.common import WebDriverException
    from selenium.webdriver.common.selenium_manager import SeleniumManager

    arguments = ["--browser", "chrome", "--browser-path", binary, "--avoid-stats"]
    if offline:
        arguments.append("--offline")
    try:
        driver = shutil.which(str(SeleniumManager().binary_paths(arguments)["driver_path"]))
    except WebDriverException:
        driver = None
    if driver is None:
        raise NoBrowserError(f"No driver for {binary}. Put chromedriver on PATH ({INSTALL}), or use --chromedriver.")
    return driver
