"""Mends the checks of plain Python that cannot fail. A script's `try` is mended in the same way."""

import ast

from scoring.analysis.flow.blindness import dropped_exceptions
from scoring.analysis.flow.wrappers import SAME_AS
from scoring.analysis.steps.modules import walk_scope
from scoring.model.data_flow import Flaw
from scoring.runners.playwright.translation.nodes import Script
from scoring.strengthening.changes import Splice
from scoring.strengthening.mending.sites import EMPTY_LOOP, BlindCheck, Mend
from scoring.strengthening.placing.step_body import polling_in
from scoring.strengthening.reading.source import has_its_lines, indent_of, line_after
from scoring.strengthening.reading.style import Style
from scoring.strengthening.statements import mentions

ACTIONS = ("click", "send_keys", "get", "refresh", "accept", "dismiss")
QUESTIONS = ("is_displayed", "is_enabled", "is_selected", "is_visible", "is_checked")


def swallowed(site: BlindCheck) -> Mend | None:
    node = site.node
    module = site.module
    if not isinstance(node, ast.Try | ast.With) or not dropped_exceptions(node, module):
        return None
    if not site.has(Flaw.SWALLOWED) or not _can_be_unwrapped(node, site):
        return None
    reason = "Its failure was caught and dropped."
    if isinstance(node, ast.Try) and node.finalbody:
        if isinstance(module, Script):
            return None
        return Mend(reason, Splice(module.path, node.handlers[0].lineno, (node.handlers[-1].end_lineno or 0) + 1))
    outer = indent_of(node, module)
    inner = indent_of(node.body[0], module)
    body = module.lines[node.lineno : node.body[-1].end_lineno or 0]
    lines = (outer + line.removeprefix(inner) if line.startswith(inner) else line for line in body)
    return Mend(reason, Splice(module.path, node.lineno, line_after(node), tuple(lines)))


def _can_be_unwrapped(node: ast.Try | ast.With, site: BlindCheck) -> bool:
    """Tells whether the statement does nothing but drop failures, and has its body on lines of its own."""
    if node.body[0].lineno == node.lineno or node in polling_in(site.function):
        return False
    # An action in it may be one that is allowed to fail, or the way to recover.
    called = (site.module.called_name(inner) for inner in ast.walk(node) if isinstance(inner, ast.Call))
    if any(SAME_AS.get(name, name) in ACTIONS for name in called) or not has_its_lines(node, site.module):
        return False
    if isinstance(node, ast.With):
        return len(node.items) <= 1
    in_handlers = (inner for handler in node.handlers for inner in ast.walk(handler))
    return not node.orelse and not any(isinstance(inner, ast.Raise | ast.Assert) for inner in in_handlers)


def in_a_tuple(site: BlindCheck) -> Mend | None:
    match site.node:
        case ast.Assert(ast.Tuple([_, *rest] as parts), None) if len(rest) <= 1:
            texts = [f"({text})" if "\n" in text else text for text in map(site.text, parts)]
            return Mend("It asserted a tuple, which is always true.", site.rewritten(f"assert {', '.join(texts)}"))
    return None


def never_called(site: BlindCheck) -> Mend | None:
    match site.node:
        case ast.Assert(ast.Attribute(attr=name) as method) if name in QUESTIONS and not site.expects_nothing:
            called = site.text(site.node).replace(site.text(method), f"{site.text(method)}()", 1)
            return Mend("It asserted a method without calling it.", site.rewritten(called))
    return None


def dropped(site: BlindCheck) -> Mend | None:
    node = site.node
    if not (isinstance(node, ast.Expr | ast.Return) and node.value and site.has(Flaw.DROPPED)):
        return None
    if site.expects_nothing and not isinstance(node.value, ast.Compare):  # the answer that is wanted may be `no`
        return None
    if isinstance(node, ast.Return) and node is not site.function.body[-1]:
        return None
    text = site.text(node.value)
    return Mend("Its result was dropped.", site.rewritten(f"assert ({text})" if "\n" in text else f"assert {text}"))


def list_of_answers(site: BlindCheck) -> Mend | None:
    match site.node:
        case ast.Assert(ast.ListComp() | ast.GeneratorExp() as answers) if site.has(
            Flaw.LIST_OF_ANSWERS, Flaw.CONSTANT
        ):
            code = site.text(site.node).replace(site.text(answers), f"all({site.text(answers)[1:-1]})", 1)
            return Mend("It asserted a list of answers, which is true whatever they are.", site.rewritten(code))
    return None


def value_for_a_matcher(site: BlindCheck) -> Mend | None:
    match site.node:
        case ast.Expr(ast.Call(_, [_, expected, *_])) if site.has(Flaw.NO_MATCHER):
            style = Style(site.module, ())
            matcher = "equal_to" if "hamcrest.*" in site.module.imports else style.name("hamcrest.equal_to")
            before, value, after = site.text(site.node).rpartition(site.text(expected))
            splice = site.rewritten(f"{before}{matcher}({value}){after}")
            return Mend("It gave a value where a matcher belongs.", splice, style.imports)
    return None


def empty_loop(site: BlindCheck) -> Mend | None:
    node = site.node
    style = Style(site.module, ())
    if not isinstance(node, ast.For) or site.expects_nothing or not any(check.skippable for check in site.checks):
        return None
    if node.orelse or any(isinstance(inner, ast.Break | ast.Return) or _sets_a_flag(inner) for inner in ast.walk(node)):
        return None  # it searches, and what follows says whether it found
    elements = ast.unparse(node.iter)
    earlier = [
        found
        for found in walk_scope(site.function)
        if isinstance(found, ast.Assert | ast.Assign) and found.lineno < node.lineno
    ]
    given = node.iter
    for found in earlier:
        if isinstance(found, ast.Assign) and ast.unparse(found.targets[0]) == elements:
            given = found.value
            break
    is_guarded = any(isinstance(found, ast.Assert) and mentions(ast.unparse(found.test), elements) for found in earlier)
    if is_guarded or not (isinstance(given, ast.Call) and style.module.called_name(given) == "find_elements"):
        return None
    line = f"{indent_of(node, site.module)}assert {site.text(node.iter)}"
    if style.explains_asserts:
        line += f", {style.string('Found no element to check')}"
    return Mend(
        EMPTY_LOOP,
        Splice(style.module.path, node.lineno, node.lineno, tuple(line.split("\n"))),
    )


def _sets_a_flag(node: ast.AST) -> bool:
    return isinstance(node, ast.AugAssign) or (isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant))
