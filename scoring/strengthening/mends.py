"""Checks that cannot fail, each made into one that can."""

import ast
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from scoring.analysis.flow.blindness import dropped_exceptions
from scoring.analysis.steps.modules import Function, Module, walk_scope
from scoring.model.data_flow import Check, Flaw, StepFlow
from scoring.model.values import Place
from scoring.strengthening.changes import Change, ChangeKind, Refusal, Splice
from scoring.strengthening.group import Group, keys_of
from scoring.strengthening.inspected import InspectedTest
from scoring.strengthening.statements import mentions, wants_an_absence
from scoring.strengthening.step_body import polling_in
from scoring.strengthening.style import Style

QUESTIONS = ("is_displayed", "is_enabled", "is_selected")


class BlindCheck(NamedTuple):
    node: ast.stmt
    function: Function
    style: Style
    checks: Sequence[Check]
    """Those in the statement, as the Then steps run them."""
    expects_nothing: bool
    """Some step that runs it says `not`, `hidden` or the like."""

    def text(self, node: ast.AST) -> str:
        return ast.get_source_segment(self.style.module.source, node) or ""

    def rewritten(self, statement: str) -> Splice:
        """What shares its lines, such as a comment, stays."""
        node, module = self.node, self.style.module
        first, last = (module.lines[(line or 0) - 1].encode() for line in (node.lineno, node.end_lineno))
        text = first[: node.col_offset].decode() + statement + last[node.end_col_offset :].decode()
        return Splice(module.path, node.lineno, (node.end_lineno or 0) + 1, tuple(text.split("\n")))


class Mend(NamedTuple):
    reason: str
    splice: Splice


def swallowed(site: BlindCheck) -> Mend | None:
    node, module = site.node, site.style.module
    if not (
        isinstance(node, ast.Try | ast.With)
        and dropped_exceptions(node, module)
        and any(c.flaw is Flaw.SWALLOWED for c in site.checks)
    ):
        return None
    if node.body[0].lineno == node.lineno or (len(node.items) > 1 if isinstance(node, ast.With) else node.orelse):
        return None
    handlers = node.handlers if isinstance(node, ast.Try) else []
    if node in polling_in(site.function) or any(
        isinstance(n, ast.Raise | ast.Assert) for h in handlers for n in ast.walk(h)
    ):
        return None
    reason, end = "Its failure was caught and dropped.", (node.body[-1].end_lineno or 0) + 1
    if isinstance(node, ast.Try) and node.finalbody:
        return Mend(reason, Splice(module.path, node.handlers[0].lineno, (node.handlers[-1].end_lineno or 0) + 1))
    outer, inner = site.style.indent(node), site.style.indent(node.body[0])
    lines = (
        outer + line.removeprefix(inner) if line.startswith(inner) else line
        for line in module.lines[node.lineno : end - 1]
    )
    return Mend(reason, Splice(module.path, node.lineno, (node.end_lineno or 0) + 1, tuple(lines)))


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
    if not (
        isinstance(node, ast.Expr | ast.Return) and node.value and any(c.flaw is Flaw.DROPPED for c in site.checks)
    ):
        return None
    if site.expects_nothing and not isinstance(node.value, ast.Compare):  # the answer that is wanted may be `no`
        return None
    if isinstance(node, ast.Return) and node is not site.function.body[-1]:
        return None
    text = site.text(node.value)
    return Mend("Its result was dropped.", site.rewritten(f"assert ({text})" if "\n" in text else f"assert {text}"))


def empty_loop(site: BlindCheck) -> Mend | None:
    node, style = site.node, site.style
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
    given = next(
        (
            found.value
            for found in earlier
            if isinstance(found, ast.Assign) and ast.unparse(found.targets[0]) == elements
        ),
        node.iter,
    )
    is_guarded = any(isinstance(found, ast.Assert) and mentions(ast.unparse(found.test), elements) for found in earlier)
    if is_guarded or not (isinstance(given, ast.Call) and style.module.called_name(given) == "find_elements"):
        return None
    message = f", {style.string('Found no element to check')}" * style.explains_asserts
    line = f"{style.indent(node)}assert {site.text(node.iter)}{message}"
    return Mend(
        "Its loop checked nothing when it found nothing.",
        Splice(style.module.path, node.lineno, node.lineno, tuple(line.split("\n"))),
    )


def _sets_a_flag(node: ast.AST) -> bool:
    return isinstance(node, ast.AugAssign) or (isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant))


MENDERS: tuple[Callable[[BlindCheck], Mend | None], ...] = (swallowed, in_a_tuple, never_called, dropped, empty_loop)


def mends(group: Group) -> Iterator[Change | Refusal]:
    for module, function, tests in group.functions():
        for node in (node for node in walk_scope(function) if isinstance(node, ast.stmt)):
            if used := _checks_in(node, module, tests):
                expects_nothing = any(wants_an_absence(step.text) for _, step, _ in used)
                site = BlindCheck(node, function, Style(module, ()), [check for check, _, _ in used], expects_nothing)
                for mend in filter(None, (mender(site) for mender in MENDERS)):
                    yield _weighed(mend, site, [use for use in used if use[0].flaw], keys_of(tests))


def _weighed(
    mend: Mend, site: BlindCheck, woken: Sequence[tuple[Check, StepFlow, InspectedTest]], keys: tuple[str, ...]
) -> Change | Refusal:
    """`woken` are the checks that it would let fail."""
    place, pins = Place(file=site.style.module.path, line=site.node.lineno), []
    for check, step, test in woken:
        check = check.model_copy(
            update={"literals": [text for text in check.literals if text not in _messages_in(site.node)]}
        )
        if sentence := test.promises.contradiction_of(check, step):
            reason = f"This check cannot fail, and what it expects may contradict this: {sentence}"
            return Refusal(
                record_key=test.test.record_key,
                kind=ChangeKind.MENDED_CHECK,
                place=place,
                reason=reason,
                doubts_the_application=True,
            )
        pins += test.promises.pins_of(check)
    reason = f"This check could not fail. {mend.reason}"
    return Change(ChangeKind.MENDED_CHECK, place, (mend.splice,), reason, keys, tuple(dict.fromkeys(pins)))


def _messages_in(node: ast.stmt) -> list[str]:
    """What follows the test in a tuple was meant as its message."""
    rest = node.test.elts[1:] if isinstance(node, ast.Assert) and isinstance(node.test, ast.Tuple) else []
    return [str(part.value) for message in rest for part in ast.walk(message) if isinstance(part, ast.Constant)]


def _checks_in(
    node: ast.stmt, module: Module, tests: Sequence[InspectedTest]
) -> list[tuple[Check, StepFlow, InspectedTest]]:
    """Each with its step and its test."""
    return [
        (check, step, each)
        for each in tests
        for step in each.analysis.flow.steps
        for check in step.checks
        if step.type == "then"
        and check.evidence.file_path == module.path
        and node.lineno <= (check.evidence.line_start or 0) <= (node.end_lineno or 0)
    ]
