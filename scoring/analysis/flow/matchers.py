"""Follows the assertions of libraries: unittest's methods, hamcrest's matchers, and chains like `expect(x).to...`."""

import ast
import re
from collections.abc import Collection, Sequence
from unittest import TestCase

from scoring.analysis.flow.abstract import UNSEEN, Known, join, made_from
from scoring.analysis.flow.blindness import always_fails, is_a_question
from scoring.analysis.flow.collected import Collected
from scoring.analysis.flow.frames import CallFrame
from scoring.analysis.flow.symbols import Symbols
from scoring.analysis.flow.truth import flaw_by_shape, is_never_none
from scoring.analysis.steps.modules import Module
from scoring.model.data_flow import CheckKind, Flaw

# Assertpy's `assert_warn` only logs.
ASSERTING_CALL = re.compile(r"(?!assert_warn$)assert([A-Z_].*)?|should(_.*)?|expect|fail")
# Written without case or underscores, since nose has the same under other spellings.
COMPARE_ONLY_THEIR_ARGUMENTS = {name.replace("_", "").lower() for name in dir(TestCase)} | {"assertthat", "expect"}
TAKE_ONE_VALUE = {"asserttrue", "assertfalse", "assertisnone", "assertisnotnone"}
EXPECTS_AN_ERROR = re.compile(r"raises|assertRaises\w*|assert_raises\w*")

FLUENT_LIBRARIES = {"assertpy", "expects", "grappa", "playwright", "preggy", "pyexpect", "robber", "sure"}
LIBRARIES = {*FLUENT_LIBRARIES, "hamcrest"}
STARTING_CALLS = {"assert_that", "expect"}
STARTING_WORDS = {"should", "should_not", "shouldnt", "must", "mustnt"}
# These lead on to the assertion, and assert nothing themselves.
PREPARING_CALLS = {"described_as", "extracting", "raises", "with_context"}
# These assert when they are read, with no call.
ASSERTING_WORDS = {"callable", "empty", "exist", "exists", "false", "falsy", "none", "ok", "true", "truthy"}


def starts_a_chain(call: ast.Call, module: Module, *, is_chained: bool) -> bool:
    """One name serves both kinds: hamcrest's `assert_that(x)` asserts, and assertpy's only names a subject."""
    dotted = module.dotted_name(call.func)
    is_soft = dotted.endswith("expect.soft")
    if not call.args or not (module.called_name(call) in STARTING_CALLS or is_soft or dotted == "sure.this"):
        return False
    libraries = _libraries_of(call, module)
    return is_chained or bool(libraries and libraries <= FLUENT_LIBRARIES)


def follow_chained_call(
    call: ast.Call, subject: Known, arguments: Sequence[Known], frame: CallFrame, collected: Collected
) -> Known:
    """Follows a call in a fluent chain, and returns the subject for the next."""
    name = frame.module.called_name(call)
    if name in PREPARING_CALLS:
        return subject
    seen = made_from(subject, *arguments)
    if name == "to_contain_text" and arguments and arguments[0].text == "":  # every text holds the empty one
        collected.check(CheckKind.LOOKUP, call, made_from(subject), frame, "AssertionError")
        return subject._replace(fluent=False)
    if subject.locator is not None or subject._replace(fluent=False) == UNSEEN:
        answer = collected.browser.answer(subject, name, arguments)
        seen = made_from(seen, answer) if subject.many else answer
    elif subject.functions:  # the library calls it
        seen = made_from(seen, UNSEEN)
    collected.check(CheckKind.ASSERTION, call, seen, frame, "AssertionError")
    return subject


def follow_chained_attribute(node: ast.Attribute, subject: Known, frame: CallFrame, collected: Collected) -> None:
    if node.attr in ASSERTING_WORDS:
        collected.check(CheckKind.ASSERTION, node, subject, frame, "AssertionError")


def assert_by_call(
    call: ast.Call,
    owner: Known,
    arguments: Sequence[Known],
    step_values: Collection[str],
    frame: CallFrame,
    collected: Collected,
    symbols: Symbols,
) -> None:
    if always_fails(call, frame.module):
        collected.failure(CheckKind.ASSERTION, call, frame, "AssertionError")
        return
    name = frame.module.called_name(call).replace("_", "").lower()
    flaw = None
    if name not in COMPARE_ONLY_THEIR_ARGUMENTS or not arguments or join(arguments).functions:
        checked = made_from(owner, *arguments, UNSEEN)  # it may look at the page by itself
    elif _lacks_a_matcher(call, arguments, step_values, frame.module):
        checked = arguments[0]
        flaw = Flaw.NO_MATCHER
        collected.check(CheckKind.LOOKUP, call, checked, frame, "AssertionError")
    else:
        value_count = 1 if name in TAKE_ONE_VALUE else 2
        checked = join(arguments[:value_count])
        if name == "asserttrue" and call.args:
            flaw = flaw_by_shape(call.args[0], frame, symbols, is_an_element=checked.locator not in (None, ""))
        elif name == "assertisnotnone" and call.args and is_never_none(call.args[0], frame):
            flaw = Flaw.CONSTANT
        if flaw is Flaw.LIST_OF_ANSWERS:
            collected.check_not_empty(call, checked, frame)
    collected.check(CheckKind.ASSERTION, call, checked, frame, "AssertionError", flaw=flaw)


def _lacks_a_matcher(call: ast.Call, arguments: Sequence[Known], step_values: Collection[str], module: Module) -> bool:
    """Hamcrest takes a plain second argument for the message, which is a mistake if that is the expected value."""
    if _libraries_of(call, module) != {"hamcrest"} or len(call.args) < 2 or is_a_question(call.args[0], module):
        return False
    subject, second = arguments[:2]
    is_a_number = isinstance(call.args[1], ast.Constant) and type(call.args[1].value) in (int, float)
    is_expected = is_a_number or second.text in step_values
    return is_expected and bool(subject.reads) and second.text not in subject.literals


def _libraries_of(call: ast.Call, module: Module) -> set[str]:
    """Returns where the function may come from: its import, or else each star import."""
    first, _, rest = module.dotted_name(call.func).partition(".")
    if rest:
        return {first}
    starred = {name.partition(".")[0] for name in module.imports if name.endswith("*")}
    return starred - {"behave", "selenium"}
