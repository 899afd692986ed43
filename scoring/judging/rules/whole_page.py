"""Finds the checks that only ask whether there is a page, which no input changes."""

import re

from scoring.judging.rules.earlier import ABOUT_NO_CHANGE, NEED_A_VISIBLE_ELEMENT
from scoring.model.data_flow import Check, CheckKind, DataFlow, Source

WHOLE_PAGE = re.compile(r"body|html|:root|#root|#__next")
# A test id or a placeholder may be `body` too, so the check must show that it is a selector.
NAMES_IT = re.compile(rf"(locator|visible|selector|tag_name)\W+({WHOLE_PAGE.pattern})['\"`]", re.IGNORECASE)
DENIES = re.compile(r"\bnot(\b|_)|hidden|fals|\b0\b|!", re.IGNORECASE)
ABOUT_SURVIVING = re.compile(rf"{ABOUT_NO_CHANGE.pattern}|crash|blank|graceful", re.IGNORECASE)


def checks_only_of_the_whole_page(flow: DataFlow) -> list[Check]:
    """Returns the checks that follow the first input, or nothing if any of them asks for more than a page."""
    actions = [action for step in flow.steps for action in step.actions]
    inputs = [moment for moment, action in enumerate(actions) if action.kind in NEED_A_VISIBLE_ELEMENT]
    if not inputs or flow.hook_checks or any(step.opaque for step in flow.steps if step.type != "given"):
        return []
    checks = [check for step in flow.steps for check in step.checks if check.reads and not check.flaw]
    checks = [check for check in checks if check.kind is not CheckKind.LOOKUP]
    after = [check for check in checks if not _is_made_by(inputs[0], check)]
    return after if all(map(_only_finds_the_page, after)) else []


def _is_made_by(moment: int, check: Check) -> bool:
    """What is not read from the page, such as a list of requests, may have filled up since."""
    return all(read.source is Source.PAGE and read.moment <= moment for read in check.reads)


def _only_finds_the_page(check: Check) -> bool:
    if not NAMES_IT.search(check.expression) or DENIES.search(check.expression):
        return False
    return all(read.aspect in ("presence", "visible") and WHOLE_PAGE.fullmatch(read.locator) for read in check.reads)
