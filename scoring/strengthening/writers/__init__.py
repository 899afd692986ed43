"""Each writer puts an assertion in the words of one driver, and in the style of one file."""

import re
from collections.abc import Mapping

from scoring.analysis.steps.modules import Function, Module
from scoring.runners.playwright.translation.nodes import requested_by
from scoring.strengthening.changes import Splice
from scoring.strengthening.inspected import InspectedTest
from scoring.strengthening.pages.queries import Answer
from scoring.strengthening.reading.page_objects import dotted
from scoring.strengthening.reading.scope import Scope
from scoring.strengthening.reading.style import Style, commonest
from scoring.strengthening.writers.playwright import PlaywrightWriter
from scoring.strengthening.writers.selenium import SeleniumWriter
from scoring.strengthening.writers.syntax import syntax_of

__all__ = ["PlaywrightWriter", "SeleniumWriter", "Writer", "writer_for"]

Writer = PlaywrightWriter | SeleniumWriter


def writer_for(
    test: InspectedTest, scope: Scope, names: Mapping[Answer, str] | None = None, *, is_in_a_new_step: bool = False
) -> Writer | None:
    """Returns None if no name there leads to the browser. A new step is written like the scope's function."""
    module = scope.module
    function = scope.function
    modules = test.analysis.modules
    context = _context_of(function) if test.has_a_context else None
    if test.uses_playwright:
        syntax = syntax_of(module, function, modules)
        syntax.is_in_a_new_function = is_in_a_new_step
        page = _page_in(context, test) if context else scope.browser
        request = None if page else _request_for_the_page(module, function)
        if not (page or request):
            return None
        own_scope = None if is_in_a_new_step else scope
        return PlaywrightWriter(syntax, page or "page", own_scope, names or {}, request_for_the_page=request)
    style = Style(module, modules)
    driver = style.driver(context) if test.has_a_context else scope.browser
    return SeleniumWriter(style, driver, None if is_in_a_new_step else function, names or {}) if driver else None


def _context_of(function: Function) -> str | None:
    """Returns the function's name for Behave's context. A step gets that first, and a helper only by its name."""
    names = [argument.arg for argument in function.args.args]
    if function.decorator_list and names:
        return names[0]
    return "context" if "context" in names else None


def _page_in(context: str, test: InspectedTest) -> str | None:
    """Returns where Behave's steps keep Playwright's page."""
    called = (dotted(call.func) for module in test.analysis.modules for call in module.calls)
    found = (re.fullmatch(r"(?:context|ctx)\.([\w.]+)\.(goto|locator|get_by_\w+)", name) for name in called)
    held = commonest((match[1] for match in found if match), None)
    return f"{context}.{held}" if held else None


def _request_for_the_page(module: Module, function: Function) -> Splice | None:
    """A test of Playwright's that takes other fixtures can take the page too."""
    line = module.lines[function.lineno - 1]
    with_the_page = re.sub(r"(async \(\{ ?)(?=\w)", r"\1page, ", line)
    if with_the_page == line or not requested_by(function) or "page" in requested_by(function):
        return None
    return Splice(module.path, function.lineno, function.lineno + 1, (with_the_page,))
