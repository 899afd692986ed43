"""Puts Playwright's commands into the terms of a trace."""

import json
import re

from ...browser.devtools import Message
from ...browser.observers.base import Observer
from ...browser.pages import Pages, page_script

# These say what the test wanted to know. Others, such as a filled-in value, may be secrets.
TELLING_PARAMETERS = ("url", "selector", "expression", "name")
# These can succeed although the selector finds nothing.
QUESTIONS = re.compile(r"expect|isVisible|isHidden|query\w+|waitForSelector|evalOnSelectorAll")
INPUTS = re.compile(
    r"(dbl)?click|(un)?check|fill|type|press|tap|hover|selectOption|setInputFiles|dragAndDrop|dispatchEvent"
    r"|(keyboard|mouse|touchscreen)\w+"
)
BOOKKEEPING = re.compile(r"__\w+|updateSubscription|waitForEventInfo")
BY_ATTRIBUTE = re.compile(r'internal:(?:testid|attr)=\[([\w-]+)=("[^"\\]*")s\]')
# Playwright's own engines, chains and pseudo-classes, none of which a page understands.
NOT_CSS = re.compile(r"""^[\w:-]+=|^["']|>>|:(has-text|text|visible|nth-match|near|above|below|left-of|right-of)""")


def tell_the_observer(observer: Observer, pages: Pages, command: Message, answer: Message) -> None:
    method, params = command["method"], command.get("params") or {}
    if BOOKKEEPING.fullmatch(method):
        return
    if "selector" in params:
        has_acted = "error" not in answer and not QUESTIONS.fullmatch(method)
        locator = _as_locator(params["selector"])
        if locator:
            observer.looked_up(*locator, found=has_acted or _is_on_a_page(locator, pages))
        elif has_acted or _never_matched(answer):
            observer.looked_up("playwright", params["selector"].replace("internal:", ""), found=has_acted)
    detail = " ".join(str(params[name]) for name in TELLING_PARAMETERS if name in params)
    observer.commanded(method, detail, (answer.get("result") or {}).get("value"))


def _never_matched(answer: Message) -> bool:
    """A command that fails comes with its call log, which has a line for each element that the selector led to."""
    log = "\n".join(answer.get("log") or (answer.get("result") or {}).get("log") or ())
    return "waiting for" in log and "resolved to" not in log


def _as_locator(selector: str) -> tuple[str, str] | None:
    """Returns the same selector as WebDriver would give it, or None if only Playwright can follow it."""
    if attribute := BY_ATTRIBUTE.fullmatch(selector):
        return "css selector", f"[{attribute[1]}={attribute[2]}]"
    if selector.startswith(("xpath=", "//", "(//")) and ">>" not in selector:
        return "xpath", selector.removeprefix("xpath=")
    css = selector.removeprefix("css=")
    if NOT_CSS.search(css):
        return None
    return "css selector", css


def _is_on_a_page(locator: tuple[str, str], pages: Pages) -> bool:
    documents = pages.evaluate(f"({page_script('find')})(document, ...{json.dumps(locator)}, false)?.length")
    return any(count for _, count in documents or ())
