"""Finds the checks that were certain to hold before the test's action, and so say nothing of it."""

import re

from scoring.model.data_flow import HOLE, Action, ActionKind, Check, CheckKind, DataFlow, Source

ABOUT_NO_CHANGE = re.compile(
    r"\b(no|not|never|nothing|without|cannot|same|still|unchanged|kept|undo|invalid|empty|twice|again|back)\b|n't"
    r"|\b(remain|stay|keep|persist|preserv|surviv|ignor|retain|restor|revert|cancel|reset|disabl|toggl)"
    r"|\b(log|sign)s?[ -]?out",
    re.IGNORECASE,
)
SAYS_IT_IS_THERE = re.compile(
    r"(?!not |.*\.not\b).*\.(to_?be_?(visible|attached|enabled)|is_(visible|displayed|enabled))"
    r"\((\{ ?timeout[^,}]*\})?\)",
    re.IGNORECASE,
)
NEED_A_VISIBLE_ELEMENT = (ActionKind.CLICK, ActionKind.TYPE, ActionKind.SELECT)


def checks_that_all_held_before(flow: DataFlow) -> list[Check]:
    """Returns the checks that follow the first action, or nothing if any of them might have failed before it."""
    actions = [action for step in flow.steps for action in step.actions]
    moments = [moment for moment, action in enumerate(actions) if action.kind is not ActionKind.OPEN]
    if not moments or flow.hook_checks or any(step.opaque for step in flow.steps if step.type != "given"):
        return []
    checks = [check for step in flow.steps for check in step.checks if check.reads and not check.flaw]
    checks = [check for check in checks if check.kind is not CheckKind.LOOKUP]
    before = [check for check in checks if all(read.moment <= moments[0] for read in check.reads)]
    after = [check for check in checks if check not in before]
    first = actions[moments[0]]
    if all(_repeats_one_of(check, before) or _only_finds_the_target(check, first) for check in after):
        return after
    return []


def _repeats_one_of(check: Check, earlier: list[Check]) -> bool:
    if check.sources != [Source.PAGE] or any(HOLE in read.locator for read in check.reads):
        return False
    return any(_without_its_moment(check) == _without_its_moment(other) for other in earlier)


def _without_its_moment(check: Check) -> object:
    return check.expression, check.literals, {read._replace(moment=0) for read in check.reads}


def _only_finds_the_target(check: Check, action: Action) -> bool:
    """The action could not have been made unless its element was there."""
    if action.kind not in NEED_A_VISIBLE_ELEMENT or not action.locator or HOLE in action.locator:
        return False
    is_of_the_target = {read.locator for read in check.reads} == {action.locator}
    return is_of_the_target and bool(SAYS_IT_IS_THERE.fullmatch(check.expression))
