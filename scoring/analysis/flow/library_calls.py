"""Follows calls of code that is not the project's own: the browser's, Python's, a matcher library's, or any other."""

import ast
import builtins
import re
import sys
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from scoring.analysis.flow import matchers, strings
from scoring.analysis.flow.abstract import DRIVER, NOTHING, UNSEEN, Known, depending_on, item_of, join, made_from
from scoring.analysis.flow.blindness import always_fails
from scoring.analysis.flow.collected import FixedSleep
from scoring.analysis.flow.expressions import Expressions, belongs_to_a_module, item_at
from scoring.analysis.flow.frames import CallFrame
from scoring.analysis.flow.symbols import CHANGE_IN_PLACE
from scoring.analysis.flow.wrappers import EXPECTS_AN_EVENT
from scoring.model.data_flow import HOLE, CheckKind, Flaw, Read, Source

WAIT_ERRORS = ("TimeoutException", "TimeoutError", "WebDriverException")
LOOKUP_ERRORS = ("NoSuchElementException", "TimeoutException", "WebDriverException")
SWITCH_ERRORS = ("NoSuchFrameException", "NoSuchWindowException", "WebDriverException")
WAITS_FOR_THE_PAGE = re.compile(r"wait_for(_selector|_url|_function)?")
# These raise where what they look for is not there.
SEARCH_ERRORS = {"index": "ValueError", "next": "StopIteration", "group": "AttributeError"}

# What these modules give depends only on what they are given.
PURE_MODULES = {
    *("ast", "asyncio", "base64", "collections", "contextlib", "copy", "dataclasses", "decimal", "difflib", "enum"),
    *("fnmatch", "fractions", "functools", "hashlib", "html", "itertools", "json", "locale", "logging", "math"),
    *("operator", "pprint", "re", "statistics", "string", "textwrap", "traceback", "types", "typing", "unicodedata"),
    *("unittest", "warnings"),
}
# What these give comes from outside the browser, but they can neither act on the application nor check it.
READING_MODULES = {"csv", "datetime", "glob", "io", "open", "os", "pathlib", "random", "tempfile", "time", "uuid"}
RUNS_ANY_CODE = re.compile(r"eval|exec|globals|locals|vars|os\.(system|popen)|unittest\.mock\..*")
# Playwright is also a library of matchers, whose other functions only compute.
STARTS_A_BROWSER = ("sync_playwright", "async_playwright")
PLAIN_METHODS = {name for kind in (str, bytes, int, float, list, dict, set, re.Match, re.Pattern) for name in dir(kind)}
TAKE_A_FUNCTION = {"dropwhile", "filter", "filterfalse", "groupby", "iter", "map", "max", "min", "reduce", "sorted"}
TAKE_A_FUNCTION |= {"starmap", "sub", "takewhile"}
KEEP_TEXT = {"strip", "lower", "upper", "casefold", "str", "int", "float"}
GIVE_MANY = {"split", "splitlines", "list", "set", "sorted", "findall", "loads"}


class Arguments(NamedTuple):
    positional: Sequence[Known]
    named: Mapping[str, Known]
    written: Sequence[Known]
    """There is one for each argument as it stands in the call, with no `*` or `**` taken apart."""


class LibraryCalls(Expressions):
    step_values: Collection[str] = ()
    """These are the arguments of the current step, and what its sentence quotes."""

    def call_library(self, call: ast.Call, owner: Known, given: Arguments, frame: CallFrame, is_chained: bool) -> Known:
        dotted = frame.module.dotted_name(call.func)
        name = frame.module.called_name(call)
        arguments = given.written
        if matchers.starts_a_chain(call, frame.module, is_chained=is_chained):
            return arguments[0]._replace(fluent=True)
        if matchers.ASSERTING_CALL.fullmatch(name) or always_fails(call, frame.module):
            matchers.assert_by_call(call, owner, arguments, self.step_values, frame, self.collected, self.symbols)
            return NOTHING
        if name in STARTS_A_BROWSER:
            return UNSEEN
        if dotted.startswith("selenium."):
            conditions = []
            for argument in arguments:
                if argument.functions:
                    conditions.append(self._evaluate_condition(argument, frame))
                else:
                    conditions.append(argument)
            return self.collected.browser.function(dotted, conditions, frame.module.evidence(call))
        if owner.locator == "" and dotted.endswith(".request.get"):
            return self.call_unseen(arguments, frame)  # Playwright asks the server; a driver's `get` opens a page
        if isinstance(call.func, ast.Attribute) and not belongs_to_a_module(call.func, owner, frame):
            receiver = UNSEEN if owner.instance else owner
            return self._method(call, call.func, receiver, given, frame)
        return self._function(call, dotted, given, frame)

    def call_unseen(self, arguments: Sequence[Known], frame: CallFrame) -> Known:
        """Code that is not in sight may call the functions that it is given, and fill the containers."""
        given = made_from(*arguments)
        self.collected.note_unseen_call(frame, given)
        self.add_to(given, UNSEEN)
        result = NOTHING
        if given.functions:
            with frame.decided_by(UNSEEN):
                result = self.invoke(given, frame, made_from(UNSEEN), made_from(UNSEEN))
        return depending_on(UNSEEN, join([given, result]))._replace(locator=given.locator)

    def _function(self, call: ast.Call, dotted: str, given: Arguments, frame: CallFrame) -> Known:
        root = dotted.partition(".")[0]
        name = dotted.rpartition(".")[2]
        arguments = given.written
        if dotted in ("time.sleep", "asyncio.sleep"):
            self._note_sleep(call, dotted, frame)
            return NOTHING
        if RUNS_ANY_CODE.fullmatch(dotted):
            return self.call_unseen(arguments, frame)
        if root in READING_MODULES or dotted.startswith("urllib.parse."):
            return made_from(*arguments, UNSEEN)
        if dotted == "functools.partial" and given.positional and given.positional[0].functions:
            return _partial(given)
        if dotted == "len" and arguments and self._is_the_table(arguments[0]):
            return NOTHING  # to count its rows compares none of its cells
        if dotted == "textwrap.dedent" and arguments:
            return strings.dedented(arguments[0])
        is_pure = root in PURE_MODULES or root in matchers.LIBRARIES or dotted == "pytest.approx"
        if not is_pure and (root in sys.stdlib_module_names or not hasattr(builtins, root)):
            return self.call_unseen(arguments, frame)
        result = self._computed(name, arguments, frame)
        if dotted == "next" and len(arguments) == 1:
            self._note_search(call, name, result, frame)
        if name in KEEP_TEXT:
            return result
        return self.new_container(result)

    def _note_sleep(self, call: ast.Call, dotted: str, frame: CallFrame) -> None:
        if dotted == "time.sleep":
            self.collected.sleeps.append(FixedSleep(frame.module.evidence(call), self.collected.browser.pauses))
        self.collected.browser.pauses += 1

    def _is_the_table(self, value: Known) -> bool:
        table = self.shared.get("context.table", NOTHING)
        return bool(table.literals) and value.literals == table.literals and not value.reads

    def _method(self, call: ast.Call, method: ast.Attribute, owner: Known, given: Arguments, frame: CallFrame) -> Known:
        name = method.attr
        arguments = given.written
        if name in ("until", "until_not") and arguments:
            return self._wait(call, given.named.get("method", arguments[0]), frame)
        if owner.locator is not None and name == "wait_for_timeout":
            self._note_sleep(call, "time.sleep", frame)
            return NOTHING
        if owner.locator is not None and len(arguments) > 1 and name == "route":
            self._note_route(*arguments[:2])
        if owner.locator is not None and EXPECTS_AN_EVENT.fullmatch(name):
            return self._expect_an_event(call, name, arguments, frame)
        is_of_a_container = bool(owner.containers) and owner.many and name in PLAIN_METHODS
        if not is_of_a_container:
            result = self._browser_method(call, name, owner, arguments, frame)
            if result is not None:
                return result
        # A plain string has no other methods, so a custom type of Behave's has made an object of it.
        is_foreign = owner.is_unknown or owner.locator is not None or HOLE not in owner.text
        if name in CHANGE_IN_PLACE and (owner.containers or name in ("append", "extend") or not is_foreign):
            self.change(method.value, owner, join(arguments), frame)
        elif {read.source for read in owner.reads} == {Source.OWN_MOCK}:
            return owner
        elif owner is UNSEEN or owner.locator == "" or (is_foreign and name not in PLAIN_METHODS):
            return depending_on(self.call_unseen(arguments, frame), owner)
        return self._plain_method(call, name, owner, given, frame)

    def _expect_an_event(self, call: ast.Call, name: str, arguments: Sequence[Known], frame: CallFrame) -> Known:
        """Its block fails unless the event follows the action in it. Without Gherkin, no Then step says so."""
        browser = self.collected.browser
        if name == "expect_response" and arguments and browser.is_mocked(arguments[0].text):
            return browser.own_mock(arguments[0].text)
        event = Read(Source.EVENT_PAYLOAD, name.removeprefix("expect_"), "presence", len(browser.actions) + 1)
        kind = CheckKind.WAIT if frame.step_type else CheckKind.ASSERTION
        self.collected.check(kind, call, Known(reads=frozenset({event})), frame, *WAIT_ERRORS)
        return UNSEEN

    def _note_route(self, address: Known, handler: Known) -> None:
        """A handler that may ask the server, or pass the request on, is no mere mock."""
        nodes = [node for callee in handler.functions for node in ast.walk(callee.function)]
        called = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
        if "fulfill" in called and not called & {"continue_", "fallback", "fetch"}:
            self.collected.browser.mocked.append(address.text)

    def _plain_method(self, call: ast.Call, name: str, owner: Known, given: Arguments, frame: CallFrame) -> Known:
        arguments = given.written
        if name == "format" and owner.text != HOLE:
            return strings.formatted(owner, given.positional, given.named)
        if name == "join" and owner.text != HOLE and arguments and arguments[0].entries:
            return strings.joined(owner, arguments[0])
        if name == "get" and owner.functions and arguments:
            return item_at(owner, arguments[0])
        result = self._computed(name, [owner, *arguments], frame)
        if name in SEARCH_ERRORS:
            self._note_search(call, name, result, frame)
        return result

    def _browser_method(
        self, call: ast.Call, name: str, owner: Known, arguments: Sequence[Known], frame: CallFrame
    ) -> Known | None:
        result = self.collected.browser.method(owner, name, arguments, frame.module.evidence(call))
        if result is None:
            return None
        if name == "find_element" and arguments:
            self.collected.check(CheckKind.LOOKUP, call, _found_by(result, arguments), frame, *LOOKUP_ERRORS)
        elif WAITS_FOR_THE_PAGE.fullmatch(name):
            self._wait(call, depending_on(result, join(arguments)), frame)
        elif name.startswith(("execute_", "evaluate")) and arguments and re.search(r"\bthrow\b", arguments[0].text):
            self.collected.note_unseen_call(frame)  # the script is the check
        elif name in ("frame", "window") and frame.step_type == "then":
            presence = Read(Source.PAGE, name, "presence", len(self.collected.browser.actions))
            self.collected.check(CheckKind.LOOKUP, call, Known(reads=frozenset({presence})), frame, *SWITCH_ERRORS)
        elif frame.step_type == "when" and _calls_the_application(result, arguments):
            self.collected.note_unseen_call(frame)
        return result

    def _wait(self, call: ast.Call, condition: Known, frame: CallFrame) -> Known:
        self.collected.browser.pauses += 1
        answer = self._evaluate_condition(condition, frame)
        flaw = Flaw.CONSTANT if _only_makes_a_condition(condition) else None
        self.collected.check(CheckKind.WAIT, call, answer, frame, *WAIT_ERRORS, flaw=flaw)
        return answer

    def _evaluate_condition(self, condition: Known, frame: CallFrame) -> Known:
        """Selenium's own conditions already stand for their answers."""
        if condition.functions or self.method_of(condition, "__call__"):
            return self.invoke(condition, frame, DRIVER)
        return condition

    def _note_search(self, call: ast.Call, name: str, result: Known, frame: CallFrame) -> None:
        if result.reads:
            self.collected.check(CheckKind.LOOKUP, call, result, frame, SEARCH_ERRORS[name])

    def _computed(self, function: str, inputs: Sequence[Known], frame: CallFrame) -> Known:
        if function in KEEP_TEXT and inputs:
            return inputs[0]
        callbacks = [given for given in inputs if given.functions and not given.many]
        if callbacks and function in TAKE_A_FUNCTION:
            others = [given for given in inputs if given not in callbacks]
            inputs = [self._apply_callbacks(function, join(callbacks), join(others), frame)]
        result = made_from(*inputs)
        if function == "sorted":
            result = depending_on(result, _order_of(result))
        elif function == "sort":
            self.add_to(inputs[0], _order_of(result))
        stays_many = result.many and function not in ("join", "len")
        return result._replace(many=function in GIVE_MANY or stays_many)

    def _apply_callbacks(self, function: str, callbacks: Known, items: Known, frame: CallFrame) -> Known:
        """`map` gives the callback's answers. The other functions give items that those answers choose."""
        item = item_of(items)
        answers = self.invoke(callbacks, frame, item, item)
        if function == "map":
            return depending_on(answers, item)
        return depending_on(items, answers)


def _order_of(items: Known) -> Known:
    """A list that is compared with its sorted self is read only once, and still has its order checked."""
    return Known(reads=frozenset(read._replace(aspect="order") for read in items.reads if read.source is Source.PAGE))


def _calls_the_application(result: Known, arguments: Sequence[Known]) -> bool:
    """A script that returns what a function of the application's gives may act as well."""
    return any(read.source is Source.SCRIPT for read in result.reads) and bool(arguments) and "(" in arguments[0].text


def _only_makes_a_condition(condition: Known) -> bool:
    """A lambda that returns an expected condition, and does not call it, is true at once."""
    if len(condition.functions) != 1 or condition.is_unknown:
        return False
    [callee] = condition.functions
    match callee.function:
        case ast.Lambda(body=ast.Call(func=ast.Attribute() | ast.Name() as function)):
            return ".expected_conditions." in callee.module.dotted_name(function)
    return False


def _found_by(element: Known, arguments: Sequence[Known]) -> Known:
    """Returns the element with the texts that its locator compares."""
    locator = arguments[-1].locator or arguments[-1].text
    if "LINK_TEXT" in arguments[0].text:
        return element._replace(literals=frozenset({locator}))
    texts = strings.texts_asked_by(locator)
    if any(HOLE in text for text in texts):  # the text may come from a table
        texts |= arguments[-1].literals
    return element._replace(literals=frozenset(text for text in texts if HOLE not in text))


def _partial(given: Arguments) -> Known:
    function, *positional = given.positional
    callees = (
        replace(callee, positional=(*callee.positional, *positional), named={**callee.named, **given.named})
        for callee in function.functions
    )
    return Known(functions=tuple(callees))
