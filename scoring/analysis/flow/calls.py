"""Finds what a call calls, and enters the project's own functions with their arguments and decorators."""

import ast
import re
import sys
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence

from scoring.analysis.flow import matchers
from scoring.analysis.flow.abstract import (
    NOTHING,
    UNSEEN,
    Callee,
    Known,
    Variables,
    depending_on,
    item_of,
    join,
    made_from,
)
from scoring.analysis.flow.expressions import belongs_to_a_module
from scoring.analysis.flow.frames import CallFrame
from scoring.analysis.flow.library_calls import PLAIN_METHODS, Arguments, LibraryCalls
from scoring.analysis.flow.memory import bound, is_a_property
from scoring.analysis.flow.wrappers import is_browser_method
from scoring.analysis.steps.definitions import step_type_of
from scoring.model.data_flow import HOLE

# Helpers are walked at each call, so these bound recursion and fan-out.
DEEPEST_CALL = 10
MOST_CALLS = 2000
# Their decorators only call the function, and let its failure through.
TRANSPARENT = {
    *sys.stdlib_module_names,
    "allure",
    "backoff",
    "behave",
    "pytest",
    "pytest_bdd",
    "retry",
    "retrying",
    "stamina",
    "tenacity",
}
TRANSPARENT |= {"classmethod", "property", "staticmethod"}
JUDGES_THE_RESULT = re.compile(r"result|predicate")
SPREAD = "*"
"""Under this name, a call's arguments hold what an unknown `*` or `**` gives to all other parameters."""

AtYield = Callable[[Known, CallFrame], None]


class Calls(LibraryCalls):
    _calls_made = 0

    @abstractmethod
    def run(self, statements: Sequence[ast.stmt], frame: CallFrame) -> None: ...

    @abstractmethod
    def call_runner(self, name: str, given: Arguments, frame: CallFrame) -> Known | None:
        """Returns None unless this is one of the runner's ways to run the project's code."""

    def call(
        self, node: ast.Call, frame: CallFrame, *, is_chained: bool = False, at_yield: AtYield | None = None
    ) -> Known:
        self.collected.calls[node] = frame.module.dotted_name(node.func), frame.module
        name = frame.module.called_name(node)
        owner = self.owner_of(node.func, frame) if isinstance(node.func, ast.Attribute) else NOTHING
        given = self._arguments(node, frame)
        if owner.fluent:
            return matchers.follow_chained_call(node, owner, given.written, frame, self.collected)
        result = self.call_runner(name, given, frame)
        if result is None and isinstance(node.func, ast.Name):
            result = self._call_reflection(node, name, given, frame)
        if result is not None:
            return result
        callee = self._callee(node.func, owner, frame)
        self.collected.callees.setdefault(node, []).append(callee or UNSEEN)
        if callee is None:
            return self.call_library(node, owner, given, frame, is_chained)
        return self._apply(callee, given.positional, given.named, frame, at_yield)

    def invoke(self, callee: Known, frame: CallFrame, /, *positional: Known, **named: Known) -> Known:
        return self._apply(callee, positional, named, frame, None)

    def enter(
        self,
        callee: Callee,
        positional: Sequence[Known],
        named: Mapping[str, Known],
        caller: CallFrame,
        at_yield: AtYield | None = None,
    ) -> Known:
        module, function = callee.module, callee.function
        positional = [*callee.positional, *positional]
        named = {**callee.named, **named}
        self._calls_made += 1
        if caller.active[-1:] == (function,) and caller.guard.reads:  # it polls by calling itself
            del self.collected.sleeps[caller.first_sleep :]
        is_recursive = caller.active.count(function) > 1
        if len(caller.active) >= DEEPEST_CALL or self._calls_made > MOST_CALLS or is_recursive:
            self.collected.note_unseen_call(caller, join(positional))
            return UNSEEN
        if callee.decorators:
            decorated = self._decorated(callee, caller)
            if decorated:
                return self._apply(decorated, positional, named, caller, at_yield)
        frame = caller.calling(module, function, Variables({}, callee.closure))
        frame.first_sleep = len(self.collected.sleeps)
        self._bind(function.args, positional, named, frame)
        if isinstance(function, ast.Lambda):
            return self.value(function.body, frame)
        self.collected.functions[function] = module
        frame.at_yield = at_yield
        self.run(function.body, frame)
        return join(frame.returned)

    def _arguments(self, call: ast.Call, frame: CallFrame) -> Arguments:
        expressions = [*call.args, *(keyword.value for keyword in call.keywords)]
        written = [self.value(expression, frame) for expression in expressions]
        self.note_locator(call.args, written, frame)
        positional: list[Known] = []
        named: dict[str, Known] = {}
        for node, value in zip([*call.args, *call.keywords], written, strict=True):
            if isinstance(node, ast.keyword) and node.arg:
                named[node.arg] = value
            elif not isinstance(node, ast.keyword | ast.Starred):
                positional.append(value)
            elif not value.entries and value is not NOTHING:
                named[SPREAD] = item_of(join([named.get(SPREAD, NOTHING), value]))
            elif isinstance(node, ast.Starred):
                positional += [item for _, item in value.entries]
            else:
                named |= dict(value.entries)
        return Arguments(positional, named, written)

    def _call_reflection(self, call: ast.Call, name: str, given: Arguments, frame: CallFrame) -> Known | None:
        """Returns None unless the call is `super`, or reaches an attribute by its name."""
        if name == "super":
            return frame.variable("self") or UNSEEN
        if name not in ("getattr", "setattr") or len(call.args) < 2 or not given.written[0].instance:
            return None
        owner, attribute, *rest = given.written
        if HOLE in attribute.text:
            self.collected.note_unseen_call(frame, join(rest))
            if name == "setattr":
                self.make_attributes_unknown(owner)
            return None
        if name == "setattr":
            target = ast.copy_location(ast.Attribute(call.args[0], attribute.text), call)
            self.assign(target, join(rest), frame)
            return NOTHING
        return self.read_attribute(owner, attribute.text, frame)

    def _callee(self, function: ast.expr, owner: Known, frame: CallFrame) -> Known | None:
        """Returns None where it is a library's function or method, which is known by its name."""
        if isinstance(function, ast.Attribute):
            return self._method_called(function, owner, frame)
        if not isinstance(function, ast.Name):
            return self.value(function, frame)
        if frame.variable(function.id) is not None:
            return self.read_name(function.id, frame)
        return self.read_global(frame.module.dotted_name(function), frame)

    def _method_called(self, function: ast.Attribute, owner: Known, frame: CallFrame) -> Known | None:
        name = function.attr
        if owner.instance and not owner.many:
            if isinstance(function.value, ast.Call) and frame.module.called_name(function.value) == "super":
                return self._inherited(owner, name, frame)
            attribute = self.read_attribute(owner, name, frame)
            if attribute.functions or attribute.instance:
                return attribute
            return None
        if belongs_to_a_module(function, owner, frame):
            return self.read_global(frame.module.dotted_name(function), frame)
        is_plain = name in PLAIN_METHODS and (owner.many or not owner.is_unknown)
        if is_plain or owner.is_lazy or (owner.locator is not None and is_browser_method(name)):
            return None
        # The receiver's class is not known. Inside a method `click`, `element.click()` is Selenium's.
        methods = [
            (module, method)
            for module, method in self.symbols.functions.get(name, ())
            if method in self.symbols.class_of and method not in frame.active and not is_a_property(module, method)
        ]
        if not methods:
            return None
        if len(methods) > 1:
            return UNSEEN
        module, method = methods[0]
        return bound(module, method, UNSEEN)

    def _inherited(self, owner: Known, name: str, frame: CallFrame) -> Known | None:
        assert owner.instance
        lineage = self.symbols.lineage(owner.instance)
        own_class = self.symbols.class_of.get(frame.active[-1]) if frame.active else None
        if own_class not in lineage:
            return None
        bases = lineage[lineage.index(own_class) + 1 :]
        for module, method in self.symbols.methods(owner.instance, name):
            if self.symbols.class_of[method] in bases:
                return bound(module, method, owner)
        return None

    def _apply(
        self,
        callee: Known,
        positional: Sequence[Known],
        named: Mapping[str, Known],
        frame: CallFrame,
        at_yield: AtYield | None,
    ) -> Known:
        if callee.instance in self.symbols.classes and not callee.objects and not callee.functions:
            return self._construct(callee.instance, positional, named, frame)
        functions = (self.method_of(callee, "__call__") or callee).functions
        if not functions:
            return depending_on(self.call_unseen([*positional, *named.values()], frame), callee)
        if callee.is_unknown and not callee.instance:  # it may also be something else
            self.collected.note_unseen_call(frame)
        with frame.within(branching=frame.branching or len(functions) > 1):
            return join([self.enter(function, positional, named, frame, at_yield) for function in functions])

    def _construct(self, name: str, positional: Sequence[Known], named: Mapping[str, Known], frame: CallFrame) -> Known:
        made = self.new_object(name)
        initialiser = self.method_of(made, "__init__")
        if initialiser is None:  # a dataclass has none, and takes its fields as arguments
            for field, value in [*zip(self.symbols.fields(name), positional, strict=False), *named.items()]:
                self.set_field(made, field, value)
            if SPREAD in named:
                for field in self.symbols.fields(name):
                    self.set_field(made, field, named[SPREAD], keep_old=True)
            initialiser = self.method_of(made, "__post_init__")
        if initialiser:
            self._apply(initialiser, positional, named, frame, None)
        return depending_on(made, join([*positional, *named.values()]))

    def _decorated(self, callee: Callee, caller: CallFrame) -> Known | None:
        """Returns what the project's own decorators make of the function, or None if it has none."""
        plain = Known(functions=(Callee(callee.module, callee.function, callee.closure),))
        result = plain
        frame = CallFrame(callee.module, Variables({}, callee.closure), active=caller.active)
        for node in reversed(callee.decorators):
            if step_type_of(callee.module, node):
                break  # Behave has taken the function, so what stands above changes nothing
            dotted = callee.module.dotted_name(node.func if isinstance(node, ast.Call) else node)
            if self.read_global(dotted, frame) is not None:
                result = self.invoke(self.value(node, frame), frame, result)
            elif not _is_transparent(node, dotted):
                self.collected.note_unseen_call(caller)
        if result is plain:
            return None
        if not result.functions and not result.instance:  # nothing is known of the wrapper
            return depending_on(plain, UNSEEN)
        return result

    def _bind(
        self, parameters: ast.arguments, positional: Sequence[Known], named: Mapping[str, Known], frame: CallFrame
    ) -> None:
        names = [parameter.arg for parameter in (*parameters.posonlyargs, *parameters.args)]
        keywords = [parameter.arg for parameter in parameters.kwonlyargs]
        defaults = [
            *zip(reversed(names), reversed(parameters.defaults), strict=False),
            *zip(keywords, parameters.kw_defaults, strict=True),
        ]
        spread = named.get(SPREAD, NOTHING)
        variables = dict.fromkeys([*names, *keywords], named.get(SPREAD, UNSEEN))
        variables |= {name: join([self.value(node, frame), spread]) for name, node in defaults if node}
        variables |= dict(zip(names, positional, strict=False))
        variables |= {name: value for name, value in named.items() if name in variables}
        if parameters.vararg:
            rest = {str(position): value for position, value in enumerate(positional[len(names) :])}
            variables[parameters.vararg.arg] = _packed(rest, spread)
        if parameters.kwarg:
            rest = {name: value for name, value in named.items() if name not in (*names, *keywords, SPREAD)}
            variables[parameters.kwarg.arg] = _packed(rest, spread)
        frame.scope.variables.update(variables)


def _packed(entries: Mapping[str, Known], spread: Known) -> Known:
    """Returns the value of `*args` or `**kwargs`."""
    if spread is not NOTHING:
        return join([*entries.values(), spread])
    if not entries:
        return NOTHING
    return made_from(*entries.values())._replace(many=True, entries=tuple(entries.items()))


def _is_transparent(decorator: ast.expr, dotted: str) -> bool:
    if dotted.endswith((".setter", "fixture")):
        return True
    return dotted.partition(".")[0] in TRANSPARENT and not JUDGES_THE_RESULT.search(ast.unparse(decorator))
