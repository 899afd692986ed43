"""Reads one call of Playwright's or Selenium's as the part of a locator that it stands for."""

import ast
import re
from collections.abc import Callable

from scoring.analysis.steps.modules import Module
from scoring.causes.grounding.locators import Locator as WebDriversLocator
from scoring.runners.playwright.translation.nodes import REGEX_OF_ANY_CASE
from scoring.strengthening.pages.locators import By, Part
from scoring.strengthening.reading.source import written

BY_A_SELECTOR = ("locator", "query_selector", "query_selector_all", "wait_for_selector")
BY_A_TEXT = (By.LABEL, By.PLACEHOLDER, By.TEXT)
# The translation of a script leaves these calls out.
ENDINGS = re.compile(r"(\s*\.\s*(first|last)\(\))*$")
IS_EXACT = re.compile(r"exact\s*[:=]\s*true", re.IGNORECASE)

Constants = Callable[[ast.expr], ast.expr]
"""It gives the value behind a variable."""


def part_of(call: ast.Call, module: Module, constant: Constants) -> Part | None:
    """Returns None for a call that finds nothing, or whose arguments only a run would show."""
    assert isinstance(call.func, ast.Attribute)
    method = call.func.attr
    code = ENDINGS.sub("", written(call, module)).removeprefix(written(call.func.value, module)).lstrip("\n\t .")
    code = re.sub(r"\s*\n\s*", " ", code)
    options = {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg != "exact"}
    match [*map(constant, call.args)]:
        case [ast.Attribute(attr=by), ast.Constant(str(value))] if method.startswith("find_element"):
            found = WebDriversLocator.from_static(f"{by.lower()}={value}")
            return Part(By.CSS, found.value) if found.using in ("css selector", "tag name") else None
        case [ast.Constant(str(selector))] if method in BY_A_SELECTOR and not options:
            own = code if method == By.CSS else ""
            if selector.startswith("text="):
                return Part(By.TEXT, text=selector.removeprefix("text=").strip("'\""), written=own)
            return Part(By.CSS, selector.removeprefix("css="), written=own)
        case [ast.Constant(str() | int() as value)] if method in (By.TEST_ID, By.FRAME, By.POSITION, By.ROLE):
            if not options:
                return Part(By(method), str(value), written=code)
            if options.keys() == {"name"}:
                return _with_text(By.ROLE, str(value), constant(options["name"]), code)
        case [text] if method in BY_A_TEXT:
            return _with_text(By(method), "", text, code)
        case [] if method == By.HAVING_TEXT and options.keys() == {"has_text"}:
            return _with_text(By.HAVING_TEXT, "", constant(options["has_text"]), code)
    return None


def endings_of(node: ast.expr, module: Module) -> list[Part]:
    """Returns the parts for a `first` or a `last` with which the node's code ends."""
    if isinstance(node, ast.Attribute) and node.attr in ("first", "last"):
        return [_position(node.attr, node.attr)]
    endings = ENDINGS.search(written(node, module))
    return [_position(word, f"{word}()") for word in re.findall(r"\w+", endings[0] if endings else "")]


def _position(word: str, code: str) -> Part:
    return Part(By.POSITION, "0" if word == "first" else "-1", written=code)


def _with_text(by: By, value: str, text: ast.expr, code: str) -> Part | None:
    match text:
        case ast.Constant(str(words), None):
            return Part(by, value, words, is_exact=bool(IS_EXACT.search(code)), written=code)
        case ast.Constant(str(pattern), kind):
            flags = "(?i)" if kind == REGEX_OF_ANY_CASE else ""
        case ast.Call(ast.Attribute(attr="compile"), [ast.Constant(str(pattern)), *others]):
            flags = "(?i)" if others else ""
        case _:
            return None
    try:
        re.compile(flags + pattern)
    except re.error:
        return None
    return Part(by, value, flags + pattern, is_a_pattern=True, written=code)
