"""Translates calls: Playwright's into those of its Python API, and JavaScript's own into what they depend on."""

import ast
import re

from tree_sitter import Node

from scoring.analysis.flow.wrappers import FINDS
from scoring.analysis.script_trees import field, parts, text
from scoring.runners.playwright.translation.expressions import PURE_GLOBALS, Expressions
from scoring.runners.playwright.translation.matchers import matcher_call, what_is_thrown_by
from scoring.runners.playwright.translation.nodes import (
    STEP_WORDS,
    Assertion,
    Caught,
    Closure,
    Derived,
    Extension,
    entries_of,
)
from scoring.runners.playwright.translation.syntax import (
    FUNCTIONS,
    attribute,
    call,
    member_name,
    name,
    placed,
    required,
    unwrapped,
)

# A translated module imports these. No script can have such names.
SLEEP = "(sleep)"
NOW = "(now)"
# As in `(done) => setTimeout(done, 50)`. A timer that rejects is a deadline.
IS_A_SLEEP = re.compile(r"\W*(?:function\W*)?(\w+)[^,;]*?setTimeout\((?:\(\) => )?\1\b")
MODIFIERS = ("not", "resolves", "rejects")
# A suite may have its own `expect` under any name, so the matcher tells.
MATCHER = re.compile(r"to_(be|contain|equal|have|match|pass|strict_equal|throw)(_\w+)?")
RUNS_IN_THE_PAGE = re.compile(r"evaluate\w*|eval_on_selector\w*|wait_for_function|add_init_script")
# Python's API has the first two as properties, and the others give what stands for the same page.
GIVE_THEIR_OWNER = {"first", "last", "content_frame", "context", "main_frame", "page", "describe", "finally"}
RENAMED = {
    "push": "append",
    "screenshot": "screenshot_as_png",
    "to_lower_case": "lower",
    "to_upper_case": "upper",
    "trim": "strip",
    **{f"wait_for_{event}": f"expect_{event}" for event in ("event", "navigation", "request", "response")},
}
ONLY_COMPUTE = {
    *("at", "char_at", "concat", "ends_with", "entries", "flat", "get_time", "index_of", "keys", "locale_compare"),
    *("match", "match_all", "normalize", "pad_end", "pad_start", "repeat", "replace_all", "reverse", "slice"),
    *("starts_with", "substring", "test", "to_fixed", "to_iso_string", "to_locale_string", "to_string", "trim_end"),
    *("trim_start", "values"),
}
TAKE_A_CALLBACK = {
    **dict.fromkeys(("every", "find_index", "flat_map", "for_each", "map", "reduce", "some"), "map"),
    **dict.fromkeys(("filter", "find", "find_last"), "filter"),
    **dict.fromkeys(("sort", "to_sorted"), "sorted"),
}
# These say how an action or a matcher goes about its work, and not what it is about.
OPTIONS = {
    *("button", "click_count", "delay", "exact", "force", "ignore_case", "include_hidden", "modifiers"),
    *("no_wait_after", "position", "state", "steps", "timeout", "use_inner_text", "wait_until"),
}


class Calls(Expressions):
    def __init__(self) -> None:
        super().__init__()
        self.hands_over: str | None = None
        """Within a fixture, this is what it calls `use`."""
        self.is_in_an_extension = False

    def _new_expression(self, node: Node) -> ast.expr:
        made = required(node, "constructor")
        arguments = [self.expression(argument) for argument in parts(field(node, "arguments"))]
        if text(made) == "Promise":
            if IS_A_SLEEP.match(text(field(node, "arguments"))):
                return call(name(SLEEP))
            return call(arguments[0], Derived([]), Derived([])) if arguments else Derived([])
        return self._function_call(made, arguments)

    def _call_expression(self, node: Node) -> ast.expr:
        function = unwrapped(required(node, "function"))
        given = required(node, "arguments")
        written = parts(given) if given.type == "arguments" else [given]
        if function.type != "member_expression" or text(field(function, "object")) in self.namespaces:
            return self._function_call(function, list(map(self.expression, written)))
        if text(field(function, "property")) in STEP_WORDS:  # `bdd.Then` is no promise's `then`
            return call(name(text(field(function, "property"))), *map(self.expression, written))
        owner = unwrapped(required(function, "object"))
        method = member_name(text(field(function, "property")))
        if method == "extend" and written and text(owner) != "expect":
            return self._extension(written[0])
        arguments = [self._argument(argument, method) for argument in written]
        if text(owner) == "Promise" and method == "all_settled":
            return Caught(Derived(arguments), Derived([]))
        if text(owner) in (*PURE_GLOBALS, "Date"):
            return self._function_call(owner, arguments, is_random=method == "random")
        assertion = self._assertion(owner, method, arguments)
        if isinstance(assertion, Assertion):  # so that a report quotes the whole assertion
            assertion.test = placed(assertion.test, node)
        return assertion or _method_call(self.expression(owner), method, arguments)

    def _function_call(self, function: Node, arguments: list[ast.expr], *, is_random: bool = False) -> ast.expr:
        called = text(function)
        if called == self.hands_over:
            return ast.Yield(arguments[0] if arguments else None)
        if called == "Date" or is_random:
            return call(name(NOW), *arguments)
        if called in PURE_GLOBALS:
            return Derived(arguments)
        if called == "setTimeout":
            return Derived([])
        if called == "super":
            return call(attribute(call(name("super")), "__init__"), *arguments)
        if called == "expect":
            return call(name("expect"), *arguments[:1])
        return call(self.expression(function), *arguments)

    def _extension(self, fixtures: Node) -> ast.expr:
        self.is_in_an_extension = True
        extension = Extension(self.expression(fixtures))
        self.is_in_an_extension = False
        return extension

    def _argument(self, node: Node, method: str) -> ast.expr:
        if unwrapped(node).type in FUNCTIONS and RUNS_IN_THE_PAGE.fullmatch(method):
            return placed(ast.Constant(text(node)), node)
        return self.expression(node)

    def _assertion(self, owner: Node, matcher: str, arguments: list[ast.expr]) -> ast.expr | None:
        """Returns None unless the owner is `expect(subject)`, with any of its modifiers."""
        modifiers = []
        while owner.type == "member_expression" and text(field(owner, "property")) in MODIFIERS:
            modifiers.append(text(field(owner, "property")))
            owner = unwrapped(required(owner, "object"))
        start = "".join(text(field(owner, "function")).split())
        given = parts(field(owner, "arguments"))
        if not (given and (start.partition(".")[0] == "expect" or MATCHER.fullmatch(matcher))):
            return None
        subject = self.expression(given[0])
        if start.endswith(".poll"):
            subject = call(subject)
        if "resolves" in modifiers:
            subject = ast.Await(subject)
        if "rejects" in modifiers:
            return Assertion(what_is_thrown_by(subject))
        if matcher.startswith(("to_have_", "to_be_", "to_contain_", "to_pass")):
            arguments = _without_options(arguments)
        assertion = matcher_call(subject, matcher, arguments, is_denied="not" in modifiers)
        if isinstance(assertion, Assertion):
            assertion.must_be_awaited = start.endswith(".poll") or "resolves" in modifiers
        return assertion


def _method_call(owner: ast.expr, method: str, arguments: list[ast.expr]) -> ast.expr:
    match method, arguments:
        case "step", [_, Closure() as body, *_]:
            return call(body)
        case "url", []:
            return attribute(owner, "url")
        case _, [] if method in GIVE_THEIR_OWNER:
            return owner
        case _, [*others, ast.Dict() as options] if FINDS.fullmatch(method):
            named = [ast.keyword(key, value) for key, value in entries_of(options).items() if key not in OPTIONS]
            return ast.Call(attribute(owner, method), others, named)
    built_in = _built_in_call(owner, method, arguments)
    return built_in or call(attribute(owner, RENAMED.get(method, method)), *_without_options(arguments))


def _built_in_call(owner: ast.expr, method: str, arguments: list[ast.expr]) -> ast.expr | None:
    """Returns None unless it is a method of JavaScript's promises, strings or arrays."""
    match method, arguments:
        case "catch", [handler]:
            return Caught(owner, handler)
        case "then", [callback, *_]:
            return call(callback, owner)
        case "includes", [part]:
            return ast.Compare(part, [ast.In()], [owner])
        case "sort" | "to_sorted", []:
            return call(name("sorted"), owner)
        case _, [Closure() as callback, *_] if method in TAKE_A_CALLBACK:
            # By itself, Python's `map` is lazy and always true.
            return Derived([call(name(TAKE_A_CALLBACK[method]), callback, owner)])
    return Derived([owner, *arguments]) if method in ONLY_COMPUTE else None


def _without_options(arguments: list[ast.expr]) -> list[ast.expr]:
    options = entries_of(arguments[-1]).keys() if arguments else set()
    return arguments[:-1] if options and options <= OPTIONS else arguments
