"""Mends the checks of Playwright's that cannot fail, in Python and in scripts."""

import ast
import re

from scoring.model.data_flow import Flaw
from scoring.runners.playwright.translation.nodes import Assertion, Caught
from scoring.strengthening.mending.sites import EMPTY_LOOP, BlindCheck, Mend
from scoring.strengthening.reading.scope import Scope
from scoring.strengthening.reading.source import inserted, unawaited
from scoring.strengthening.writers.syntax import Syntax, syntax_of

# The translation of `toBeTruthy` keeps only its subject, under the words of the whole assertion.
SUBJECT = re.compile(r"expect[\w.]*\((.*)\)\s*\.toBeTruthy\(\)", re.DOTALL)
MATCHERS = {
    f"is_{state}": f"to_be_{state}" for state in ("visible", "hidden", "checked", "enabled", "disabled", "editable")
}


def without_a_matcher(site: BlindCheck) -> Mend | None:
    """What only finds an element, or asks it a question, becomes the assertion that was meant."""
    match site.node:
        case ast.Assert(ast.Compare(element, [ast.IsNot() | ast.NotEq()]) | element) if site.has(Flaw.LOCATOR):
            subject = SUBJECT.fullmatch(site.text(element))
            code = subject[1] if subject else site.text(element)
            return _web_first(site, code, "to_be_visible", "It asserted a locator, which is always true.")
        case ast.Assert(question) if site.has(Flaw.NOT_AWAITED):
            return _of_a_question(site, question, "It asserted a promise, which is always true.")
        case ast.Expr(question) if site.has(Flaw.DROPPED) and not site.expects_nothing:
            return _of_a_question(site, unawaited(question), "Its result was dropped.")
        case ast.Expr(unfinished) if site.has(Flaw.UNFINISHED):
            return _of_an_unfinished(site, unawaited(unfinished))
    return None


def not_awaited(site: BlindCheck) -> Mend | None:
    match site.node:
        case ast.Expr(ast.Call() | Assertion()) if site.has(Flaw.NOT_AWAITED) and _syntax(site).awaiting:
            return Mend("Nothing awaited it.", site.rewritten(f"await {site.text(site.node)}"))
    return None


def caught(site: BlindCheck) -> Mend | None:
    match site.node:
        case ast.Expr(ast.Await(Caught(promise))) if site.has(Flaw.SWALLOWED) and site.text(promise):
            code = f"await {site.text(promise)}{_syntax(site).ending}"
            return Mend("Its failure was caught and dropped.", site.rewritten(code))
    return None


def loop_over_none(site: BlindCheck) -> Mend | None:
    node = site.node
    if not isinstance(node, ast.For) or site.expects_nothing or not any(check.skippable for check in site.checks):
        return None
    match unawaited(node.iter):
        case ast.Call(ast.Attribute(elements, "all"), []):
            syntax = _syntax(site)
            line = _assertion(syntax, site.text(elements), syntax.call("not_to_have_count", "0"))
            splice = inserted([line], node.lineno, node, site.module)
            return Mend(EMPTY_LOOP, splice, syntax.imports)
    return None


def _of_a_question(site: BlindCheck, question: ast.expr, reason: str) -> Mend | None:
    if not (isinstance(question, ast.Call) and isinstance(question.func, ast.Attribute)):
        return None
    matcher = MATCHERS.get(question.func.attr)
    element = site.text(question.func.value)
    if question.args:  # the page was asked, with a selector
        element += f".locator({site.text(question.args[0])})"
    return _web_first(site, element, matcher, reason) if matcher else None


def _of_an_unfinished(site: BlindCheck, unfinished: ast.expr) -> Mend | None:
    syntax = _syntax(site)
    match unfinished:
        case ast.Attribute(attr=matcher) if re.match(r"(not_)?to_be_", matcher):
            code = f"{syntax.awaiting}{site.text(unfinished)}(){syntax.ending}"
            return Mend("It named a matcher without calling it.", site.rewritten(code))
        case ast.Call(ast.Name("expect"), [element]) if not site.expects_nothing:
            reason = "It said nothing that should hold."
            asked = _of_a_question(site, unawaited(element), reason)
            scope = Scope(site.module, site.function, site.node.lineno, [site.module])
            is_a_locator = isinstance(element, ast.Attribute) or scope.locator_of(element) is not None
            return asked or (_web_first(site, site.text(element), "to_be_visible", reason) if is_a_locator else None)
    return None


def _web_first(site: BlindCheck, element: str, matcher: str, reason: str) -> Mend:
    syntax = _syntax(site)
    return Mend(reason, site.rewritten(_assertion(syntax, element, syntax.call(matcher))), syntax.imports)


def _assertion(syntax: Syntax, element: str, matcher: str) -> str:
    return f"{syntax.awaiting}{syntax.expect()}({element}).{matcher}{syntax.ending}"


def _syntax(site: BlindCheck) -> Syntax:
    return syntax_of(site.module, site.function, [site.module])
