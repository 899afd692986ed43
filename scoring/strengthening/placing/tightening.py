"""Rewrites a loose check of an element as the exact one. Whatever failed the old check also fails the new."""

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from scoring.model.data_flow import Check
from scoring.model.values import Place
from scoring.runners.playwright.translation.nodes import REGEX, REGEX_OF_ANY_CASE
from scoring.strengthening.changes import Change, Splice
from scoring.strengthening.group import Group, keys_of
from scoring.strengthening.inspected import Code, InspectedTest
from scoring.strengthening.pages.finding import find
from scoring.strengthening.pages.queries import Answer, Aspect, Query
from scoring.strengthening.placing.within_steps import arguments_of
from scoring.strengthening.reading.scope import Scope
from scoring.strengthening.reading.source import has_its_lines, indent_of, lies_within, rewritten, unawaited, written
from scoring.strengthening.wanted import Wanted
from scoring.strengthening.writers import PlaywrightWriter, Writer, writer_for

LOOSE_MATCHERS = {
    Aspect.TEXT: ("to_contain_text", "not_to_be_empty", "not_to_have_text"),
    Aspect.VALUE: ("not_to_have_value", "not_to_be_empty"),
    Aspect.COUNT: ("not_to_have_count",),
}
COUNTS = ("to_have_count", "not_to_have_count")
READINGS = {
    **dict.fromkeys(("text", "inner_text", "text_content"), Aspect.TEXT),
    "input_value": Aspect.VALUE,
    "count": Aspect.COUNT,
}
MATCHER = re.compile(r"(?<=\.)(not\s*\.\s*|not_)?to_?(have|be|contain)\w+\(", re.IGNORECASE)
HAS_OPTIONS = re.compile(r"(timeout|ignore_?case|use_?inner_?text)\s*[:=]", re.IGNORECASE)


class LooseCheck(NamedTuple):
    element: ast.expr
    reading: ast.expr | None
    """This reads the value from the element. A web-first assertion has none."""
    expected: Sequence[ast.expr]


def tightened(group: Group, test: InspectedTest, wanted: Wanted) -> Change | None:
    for moment in test.outcomes_around(wanted.moment):
        code = test.code_at(moment)
        uses = group.uses(test, moment)
        if code is None or uses is None or not all(wanted.holds_in(*use) for use in uses):
            continue
        for node in code.statements:
            versions = {_tightened(node, code, each, wanted._replace(moment=at)) for each, at in uses}
            splices = versions.pop()
            if splices and not versions and wanted.query.ask(test.pages[moment]) == wanted.answer(test):
                place = Place(file=code.module.path, line=node.lineno)
                return wanted.change(test, place, splices, keys_of(each for each, _ in uses), is_a_tightening=True)
    return None


def _tightened(node: ast.stmt, code: Code, test: InspectedTest, wanted: Wanted) -> tuple[Splice, ...] | None:
    module = code.module
    step = test.steps[wanted.moment]
    scope = test.scope(module, code.function, node.lineno)
    loose = next(_loose_checks(node, wanted.query, scope), None)
    if loose is None or not has_its_lines(node, module) or not _is_of_the_same(loose, node, scope, test, wanted):
        return None
    arguments = arguments_of(test.analysis.bindings.get(step), step)
    answer = wanted.answer(test)
    writer = writer_for(test, scope, arguments)
    if writer is None or (arguments and answer not in arguments):
        return None
    has_a_message = isinstance(node, ast.Assert) and (node.msg or ".soft(" in written(node, module))
    if has_a_message and isinstance(writer, PlaywrightWriter):
        return None
    if wanted.query.has_blanks and any(re.search(r"\d", ast.unparse(expected)) for expected in loose.expected):
        return None
    if not all(_is_spelled_out(expected, arguments.values()) for expected in loose.expected):
        return None
    lines = _exact(loose, written(node, module), scope, writer, wanted.query, answer)
    if lines is None:
        return None
    if not isinstance(writer, PlaywrightWriter) and test.may_lag(wanted.moment):
        if isinstance(loose.reading, ast.Name):  # it was read before a wait could stand
            return None
        lines = [*writer.wait_for(wanted.query, answer), *lines]
    return *writer.imports, rewritten(node, module, f"\n{indent_of(node, module)}".join(lines))


def _exact(loose: LooseCheck, old: str, scope: Scope, writer: Writer, query: Query, answer: Answer) -> list[str] | None:
    if not isinstance(writer, PlaywrightWriter):
        return writer.comparison(written(loose.reading, scope.module), query, answer) if loose.reading else None
    if loose.reading is None:
        matchers = list(MATCHER.finditer(old))
        if not matchers or HAS_OPTIONS.search(old) or writer.matcher(query, answer) is None:
            return None
        return writer.completed(old[: matchers[0].start()], query, answer)
    if isinstance(loose.reading, ast.Name):  # its variable would be left unused
        return None
    return writer.assertion(query, answer, written(loose.element, scope.module))


def _is_of_the_same(loose: LooseCheck, node: ast.stmt, scope: Scope, test: InspectedTest, wanted: Wanted) -> bool:
    """A check that cannot fail is mended instead. Where a helper finds the element, static analysis has followed it."""

    def is_here(check: Check) -> bool:
        return lies_within(check.evidence, node, scope.module)

    if any(check.flaw for check in filter(is_here, test.flow_at(wanted.moment).checks)):
        return False
    page = test.pages[wanted.moment]
    locator = scope.locator_of(loose.element)
    places = find(locator, page) if locator else test.looks_at(wanted.moment, is_here)
    return bool(places) and set(places) == set(wanted.query.places(page))


def _loose_checks(node: ast.stmt, query: Query, scope: Scope) -> Iterator[LooseCheck]:
    match node:
        case ast.Expr(value):
            match unawaited(value):
                case ast.Call(ast.Attribute(ast.Call(ast.Name("expect"), [element, *_]), matcher), arguments):
                    if _is_loose(matcher, arguments, query):
                        yield LooseCheck(element, None, arguments)
        case ast.Assert(test) if not query.many or query.aspect is Aspect.COUNT:
            reading, expected = _loosely_checked(test)
            if read := _element_read_by(scope.value_of(reading), query.aspect):
                yield LooseCheck(read, reading, expected)


def _is_loose(matcher: str, arguments: list[ast.expr], query: Query) -> bool:
    """The texts of a row also say how long it is."""
    if query.many and query.aspect is Aspect.TEXT:
        return matcher in COUNTS or matcher == "to_contain_text"
    if matcher == f"to_have_{query.aspect}" and arguments:
        is_a_scripts = isinstance(arguments[0], ast.Constant) and arguments[0].kind in (REGEX, REGEX_OF_ANY_CASE)
        return is_a_scripts or (isinstance(arguments[0], ast.Call) and "compile" in ast.unparse(arguments[0].func))
    return matcher in LOOSE_MATCHERS.get(query.aspect, ())


def _loosely_checked(test: ast.expr) -> tuple[ast.expr, list[ast.expr]]:
    """Returns the reading, and what it is compared with. An assertion of a bare value is loose too."""
    match test:
        case ast.Compare(part, [ast.In()], [reading]):
            return reading, [part]
        case ast.Compare(reading, [ast.NotEq() | ast.IsNot() | ast.Gt() | ast.GtE()], others):
            return reading, others
        case ast.Call(ast.Attribute(reading, "startswith" | "endswith"), parts):
            return reading, parts
    return test, []


def _is_spelled_out(expected: ast.expr, parameters: Collection[str]) -> bool:
    """A check against a variable states a relation, which no value that the page shows today can stand for."""
    names = {node.id for node in ast.walk(expected) if isinstance(node, ast.Name)}
    return names <= {"re", *parameters}


def _element_read_by(reading: ast.expr, aspect: Aspect) -> ast.expr | None:
    match unawaited(reading):
        case ast.Call(ast.Attribute(inner, "strip"), []):
            return _element_read_by(inner, aspect)
        case ast.Call(ast.Name("len"), [elements]) if aspect is Aspect.COUNT:
            is_a_list = isinstance(elements, ast.Call) and "all" in getattr(elements.func, "attr", "").split("_")
            return None if is_a_list else elements
        case ast.Call(ast.Attribute(element, "get_attribute"), [ast.Constant("value")]) if aspect is Aspect.VALUE:
            return element
        case ast.Attribute(element, name) | ast.Call(ast.Attribute(element, name), []) if READINGS.get(name) is aspect:
            return element
    return None
