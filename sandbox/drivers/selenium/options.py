"""Turns the `ChromeOptions` of a test into those of its session."""

import copy
import re
from pathlib import Path

from selenium.webdriver import ChromeOptions

from ...browser.flags import arguments
from ...protocol import Chrome
from .window import Size

NO_PASSWORD_MANAGER = {
    "credentials_enable_service": False,
    "profile.password_manager_enabled": False,
    "profile.password_manager_leak_detection": False,
}
# What a test may ask for and still be served by the warm browser, since no page can tell.
HARMLESS_ARGUMENTS = {
    "disable-background-networking",
    "disable-background-timer-throttling",
    "disable-backgrounding-occluded-windows",
    "disable-breakpad",
    "disable-component-update",
    "disable-crash-reporter",
    "disable-default-apps",
    "disable-dev-shm-usage",
    "disable-extensions",
    "disable-gpu",
    "disable-gpu-sandbox",
    "disable-infobars",
    "disable-logging",
    "disable-popup-blocking",
    "disable-renderer-backgrounding",
    "disable-save-password-bubble",
    "disable-search-engine-choice-screen",
    "disable-setuid-sandbox",
    "disable-software-rasterizer",
    "disable-sync",
    "disable-translate",
    "enable-automation",
    "enable-logging",
    "guest",
    "headless",
    "incognito",
    "log-level",
    "mute-audio",
    "no-default-browser-check",
    "no-first-run",
    "no-proxy-server",
    "no-sandbox",
    "no-zygote",
    "password-store",
    "remote-allow-origins",
    "remote-debugging-pipe",
    "remote-debugging-port",
    "silent",
    "start-maximized",
    "window-position",
    "window-size",
}
# A page that asks about notifications is run again in a Chrome of its own; see `sandbox/browser/page/unlike_chrome.js`.
CHECKED_ARGUMENTS = {"disable-notifications"}
CERTIFICATE_ARGUMENTS = {"allow-insecure-localhost", "ignore-certificate-errors", "ignore-ssl-errors"}
HARMLESS_OPTIONS = {"detach", "excludeSwitches", "prefs", "useAutomationExtension"}
# These steer Chrome's own bubbles and bars. The last is checked as the argument above is.
HARMLESS_PREFERENCES = (
    "autofill",
    "credentials_enable",
    "profile.password_manager",
    "safebrowsing",
    "translate",
    "profile.default_content_setting_values.notifications",
)
WINDOW_SIZE = re.compile(r"-*window-size=(\d+)[,x](\d+)")


def options_among(*arguments: object) -> ChromeOptions:
    """Returns the options that a test has given to `webdriver.Chrome`, or the usual ones."""
    return next((argument for argument in arguments if isinstance(argument, ChromeOptions)), ChromeOptions())


def launch_options(chrome: Chrome, theirs: ChromeOptions) -> ChromeOptions:
    options = copy.deepcopy(theirs)
    options.binary_location = chrome["binary"]
    options.arguments[:] = arguments(chrome, theirs.arguments)
    options.add_experimental_option("prefs", NO_PASSWORD_MANAGER | theirs.experimental_options.get("prefs", {}))
    return options


def window_size(theirs: ChromeOptions) -> Size | None:
    """Returns the size that the test asks for. The last argument wins."""
    for argument in reversed(theirs.arguments):
        if size := WINDOW_SIZE.fullmatch(argument):
            return Size(int(size[1]), int(size[2]))
    return None


def ignores_certificates(theirs: ChromeOptions) -> bool:
    return bool(CERTIFICATE_ARGUMENTS & {_name_of(argument) for argument in theirs.arguments})


def _name_of(argument: str) -> str:
    return argument.lstrip("-").partition("=")[0]


def _is_a_new_profile(argument: str) -> bool:
    folder = Path(argument.partition("=")[2])
    return _name_of(argument) == "user-data-dir" and not any(folder.glob("*"))


def unusual_options(theirs: ChromeOptions, chrome: Chrome) -> list[str]:
    """Names the options for which a test needs a browser of its own."""
    asked = {
        _name_of(argument)
        for argument in theirs.arguments
        if argument.lstrip("-") != f"lang={chrome['locale']}" and not _is_a_new_profile(argument)
    }
    preferences = theirs.experimental_options.get("prefs", {})
    found = [f"--{name}" for name in asked - HARMLESS_ARGUMENTS - CHECKED_ARGUMENTS - CERTIFICATE_ARGUMENTS]
    found += theirs.experimental_options.keys() - HARMLESS_OPTIONS
    found += [name for name in preferences if not name.startswith(HARMLESS_PREFERENCES)]
    found += {"proxy", "acceptInsecureCerts"} & theirs.capabilities.keys()
    if theirs.extensions:
        found.append("extensions")
    return sorted(found)


def attach_options(address: str, theirs: ChromeOptions) -> ChromeOptions:
    """Returns options for a session on the warm browser."""
    options = ChromeOptions()
    options.capabilities.update(theirs.capabilities)
    options.capabilities.pop(options.KEY, None)
    options.debugger_address = address
    return options
