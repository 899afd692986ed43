"""Turns checks that cannot fail into ones that can."""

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
    """These are the checks in the statement, as the Then steps run them."""
    expects_nothing: bool
    """Some step that runs it says `not`, `hidden` or the like."""

    def text(self, node: ast.AST) -> str:
        return ast.get_source_segment(self.style.module.source, node) or ""

    def rewritten(self, statement: str) -> Splice:
        """Replaces the statement. What shares its lines, such as a comment, stays."""
        node = self.node
        module = self.style.module
        first = module.lines[node.lineno - 1].encode()
        last = module.lines[(node.end_lineno or 0) - 1].encode()
        text = first[: node.col_offset].decode() + statement + last[node.end_col_offset :].decode()
        return Splice(module.path, node.lineno, (node.end_lineno or 0) + 1, tuple(text.split("\n")))


class Mend(NamedTuple):
    reason: str
    splice: Splice


def swallowed(site: BlindCheck) -> Mend | None:
    node = site.node
    module = site.style.module
    if not isinstance(node, ast.Try | ast.With) or not dropped_exceptions(node, module):
        return None
    if not any(check.flaw is Flaw.SWALLOWED for check in site.checks) or not _can_be_unwrapped(node, site.function):
        return None
    reason = "Its failure was caught and dropped."
    if isinstance(node, ast.Try) and node.finalbody:
        return Mend(reason, Splice(module.path, node.handlers[0].lineno, (node.handlers[-1].end_lineno or 0) + 1))
    outer = site.style.indent(node)
    inner = site.style.indent(node.body[0])
    body = module.lines[node.lineno : node.body[-1].end_lineno or 0]
    lines = (outer + line.removeprefix(inner) if line.startswith(inner) else line for line in body)
    return Mend(reason, Splice(module.path, node.lineno, (node.end_lineno or 0) + 1, tuple(lines)))


def _can_be_unwrapped(node: ast.Try | ast.With, function: Function) -> bool:
    """Tells whether the statement does nothing but drop failures, and has its body on lines of its own."""
    if node.body[0].lineno == node.lineno or node in polling_in(function):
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
    node = site.node
    style = site.style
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
    line = f"{style.indent(node)}assert {site.text(node.iter)}"
    if style.explains_asserts:
        line += f", {style.string('Found no element to check')}"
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
                    yield _change_or_refusal(mend, site, [use for use in used if use[0].flaw], keys_of(tests))


def _change_or_refusal(
    mend: Mend, site: BlindCheck, flawed: Sequence[tuple[Check, StepFlow, InspectedTest]], keys: tuple[str, ...]
) -> Change | Refusal:
    """Makes a change of the mend, or refuses it. `flawed` are the checks that it would let fail."""
    place = Place(file=site.style.module.path, line=site.node.lineno)
    pins = []
    for check, step, test in flawed:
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
    """Returns the texts that follow the test in an asserted tuple. They were meant as its message."""
    if not (isinstance(node, ast.Assert) and isinstance(node.test, ast.Tuple)):
        return []
    rest = node.test.elts[1:]
    return [str(part.value) for message in rest for part in ast.walk(message) if isinstance(part, ast.Constant)]


def _checks_in(
    node: ast.stmt, module: Module, tests: Sequence[InspectedTest]
) -> list[tuple[Check, StepFlow, InspectedTest]]:
    """Returns the checks that Then steps make in the statement, each with its step and its test."""
    return [
        (check, step, each)
        for each in tests
        for step in each.analysis.flow.steps
        for check in step.checks
        if step.type == "then"
        and check.evidence.file_path == module.path
        and node.lineno <= (check.evidence.line_start or 0) <= (node.end_lineno or 0)
    ]
