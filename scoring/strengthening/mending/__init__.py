"""Turns checks that cannot fail into ones that can."""

import ast
from collections.abc import Callable, Iterator, Sequence

from scoring.analysis.steps.modules import Module, walk_scope
from scoring.model.data_flow import Check, Flaw, StepFlow
from scoring.model.values import Place
from scoring.runners.playwright.translation.nodes import Script
from scoring.strengthening.changes import Change, ChangeKind, Refusal
from scoring.strengthening.group import Group, keys_of
from scoring.strengthening.inspected import InspectedTest
from scoring.strengthening.mending import playwright, python
from scoring.strengthening.mending.sites import BlindCheck, Mend
from scoring.strengthening.reading.source import lies_within
from scoring.strengthening.statements import wants_an_absence

Mender = Callable[[BlindCheck], Mend | None]

OF_PLAYWRIGHT: tuple[Mender, ...] = (
    playwright.without_a_matcher,
    playwright.not_awaited,
    playwright.caught,
    playwright.loop_over_none,
)
OF_PYTHON: tuple[Mender, ...] = (
    python.in_a_tuple,
    python.never_called,
    python.dropped,
    python.list_of_answers,
    python.value_for_a_matcher,
    python.empty_loop,
)


def mends(group: Group) -> Iterator[Change | Refusal]:
    for module, function, tests in group.functions():
        menders: list[Mender] = [python.swallowed]
        if tests[0].uses_playwright:
            menders += OF_PLAYWRIGHT
        if not isinstance(module, Script):
            menders += OF_PYTHON
        for node in (node for node in walk_scope(function) if isinstance(node, ast.stmt)):
            used = _checks_in(node, module, tests)
            if not used:
                continue
            expects_nothing = any(wants_an_absence(step.text) for _, step, each in used if each.test.has_gherkin)
            site = BlindCheck(node, function, module, [check for check, _, _ in used], expects_nothing)
            mend = next(filter(None, (mender(site) for mender in menders)), None)
            if mend:
                yield _change_or_refusal(mend, site, [use for use in used if use[0].flaw], keys_of(tests))


def _change_or_refusal(
    mend: Mend, site: BlindCheck, flawed: Sequence[tuple[Check, StepFlow, InspectedTest]], keys: tuple[str, ...]
) -> Change | Refusal:
    """Makes a change of the mend, or refuses it. `flawed` are the checks that it would let fail."""
    place = Place(file=site.module.path, line=site.node.lineno)
    pins = []
    for check, step, test in flawed:
        check = check.model_copy(
            update={"literals": [text for text in check.literals if text not in _messages_in(site.node)]}
        )
        sentence = test.promises.contradiction_of(check, step) if test.test.has_gherkin else None
        if sentence:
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
    return Change(
        ChangeKind.MENDED_CHECK, place, (*mend.imports, mend.splice), reason, keys, tuple(dict.fromkeys(pins))
    )


def _messages_in(node: ast.stmt) -> list[str]:
    """Returns the texts that follow the test in an asserted tuple. They were meant as its message."""
    if not (isinstance(node, ast.Assert) and isinstance(node.test, ast.Tuple)):
        return []
    rest = node.test.elts[1:]
    return [str(part.value) for message in rest for part in ast.walk(message) if isinstance(part, ast.Constant)]


def _checks_in(
    node: ast.stmt, module: Module, tests: Sequence[InspectedTest]
) -> list[tuple[Check, StepFlow, InspectedTest]]:
    """Returns the checks that Then steps make in the statement, each with its step and its test.

    Where the call of a helper lacks its `await`, the helper's checks count as the statement's.
    """
    return [
        (check, step, each)
        for each in tests
        for step in each.analysis.flow.steps
        for check in step.checks
        if (step.type == "then" and lies_within(check.evidence, node, module))
        or (check.flaw is Flaw.NOT_AWAITED and lies_within(step.evidence, node, module))
    ]
