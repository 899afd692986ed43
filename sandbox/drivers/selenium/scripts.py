"""Runs a test's own scripts over DevTools. `sandbox/browser/page/run_script.js` is the other half.

A script cannot be run twice, so chromedriver is asked for any result or error that only it knows how to send.
"""

import json
import re

from selenium.common.exceptions import JavascriptException, TimeoutException
from selenium.webdriver.remote.command import Command
from selenium.webdriver.remote.webelement import WebElement

from ...browser.devtools import DevToolsError, Message
from ...browser.pages import page_script
from .browser import Execute
from .tab import Tab

SCRIPTS = (Command.W3C_EXECUTE_SCRIPT, Command.W3C_EXECUTE_SCRIPT_ASYNC)
# It calls nothing and assigns nothing, as in `return document.readyState == "complete"`.
ONLY_READS = re.compile(r"""\s*return\b(?!.*\b(?:delete|new)\b)(?:[\w$.\s'"\[\]<>!&|]|[=!<>]==?)*;?\s*""")


def only_reads(command: str, params: Message) -> bool:
    return command == Command.W3C_EXECUTE_SCRIPT and ONLY_READS.fullmatch(params["script"]) is not None


def run_script(tab: Tab, execute: Execute, command: str, params: Message, seconds: float) -> Message:
    """Returns the command's response. The script may take that many seconds."""
    is_async = command == Command.W3C_EXECUTE_SCRIPT_ASYNC
    arguments = [_argument(tab, argument) for argument in params["args"]]
    if None in arguments:
        return execute(command, params)
    script = f"function () {{\n{params['script']}\n}}"
    function = (
        f"function (...given) {{ return ({page_script('run_script')})({script}, given, {json.dumps(is_async)}) }}"
    )
    try:
        outcome = tab.outcome(function, arguments, seconds)
    except TimeoutError:
        raise TimeoutException("script timeout") from None
    except DevToolsError:
        raise JavascriptException("javascript error: document unloaded while waiting for result") from None
    if outcome is None:  # it did not start
        return execute(command, params)
    if outcome.get("is_kept"):
        return execute(Command.W3C_EXECUTE_SCRIPT, {"script": "return __e2eval.lastResult()", "args": []})
    tab.wait_a_task()
    return {"value": outcome.get("value")}


def _argument(tab: Tab, given: object) -> Message | None:
    """Returns None for an argument that is left to chromedriver."""
    if isinstance(given, WebElement):
        found = tab.object_of(given.id)
        return {"objectId": found} if found else None
    if given is None or isinstance(given, str | bool | int):
        return {"value": given}
    return None
