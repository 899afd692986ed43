"""Turns the `ChromeOptions` of a test into those of its session."""

import copy

from selenium.webdriver import ChromeOptions

from ...browser.flags import arguments
from ...protocol import Chrome

NO_PASSWORD_MANAGER = {
    "credentials_enable_service": False,
    "profile.password_manager_enabled": False,
    "profile.password_manager_leak_detection": False,
}
# What a test may ask for and still be served by the warm browser, since no page can tell.
HARMLESS_ARGUMENTS = {
    "disable-dev-shm-usage",
    "disable-extensions",
    "disable-gpu",
    "disable-infobars",
    "headless",
    "log-level",
    "no-sandbox",
    "start-maximized",
}
HARMLESS_OPTIONS = {"detach", "excludeSwitches", "useAutomationExtension"}


def launch_options(chrome: Chrome, theirs: ChromeOptions) -> ChromeOptions:
    options = copy.deepcopy(theirs)
    options.binary_location = chrome["binary"]
    options.arguments[:] = arguments(chrome, theirs.arguments)
    options.add_experimental_option("prefs", NO_PASSWORD_MANAGER | theirs.experimental_options.get("prefs", {}))
    return options


def attach_options(address: str, theirs: ChromeOptions) -> ChromeOptions | None:
    """Returns options for a session on the warm browser, or None if the test needs a browser of its own."""
    asked = {argument.lstrip("-").partition("=")[0] for argument in theirs.arguments}
    if asked - HARMLESS_ARGUMENTS or theirs.experimental_options.keys() - HARMLESS_OPTIONS:
        return None
    if theirs.extensions or {"proxy", "acceptInsecureCerts"} & theirs.capabilities.keys():
        return None
    options = ChromeOptions()
    options.capabilities.update(theirs.capabilities)
    options.capabilities.pop(options.KEY, None)
    options.debugger_address = address
    return options
