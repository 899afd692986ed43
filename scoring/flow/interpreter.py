"""Walks a scenario's code once, in order, through its helpers and nested steps. Both sides of a branch count."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice, starmap

from scoring.flow.abstract import NOTHING, UNSEEN, Known, depending_on, instance_of, join, literal
from scoring.flow.blindness import always_false, always_true, dropped_exceptions
from scoring.flow.expressions import Expressions
from scoring.flow.facts import HOLE, Check, CheckKind, DataFlow, Flaw, StepFlow
from scoring.flow.frames import Frame
from scoring.flow.symbols import symbols_of
from scoring.flow.wrappers import is_browser_method
from scoring.static.binding import bind
from scoring.static.definitions import Definition
from scoring.static.gherkin import GherkinStep, read_steps
from scoring.static.modules import Function, Module

QUESTION_CALL = re.compile(r"(is|has)_.+")
WAIT_ARGUMENT = re.compile(r"wait|timeout")
# Helpers are walked at each call, so these bound recursion and fan-out.
DEEPEST_CALL = 6
MOST_CALLS = 2000


class Interpreter(Expressions):
    def __init__(self, modules: Sequence[Module], definitions: Sequence[Definition], language: str | None) -> None:
        super().__init__(symbols_of(tuple(modules)))
        self._modules, self._definitions, self._language, self._calls = modules, definitions, language, 0

    def follow(self, bindings: Mapping[GherkinStep, Definition | None]) -> DataFlow:
        for module in self._modules:
            self._block(_assignments(module.tree), Frame(module, self.shared))
        for name, (module, node) in self.symbols.classes.items():
            self._block(_assignments(node), body := Frame(module, {}))
            self.shared |= {f"{name}.{attribute}": value for attribute, value in body.variables.items()}
        if len(self._modules) > 1:  # shared constants say nothing of what this scenario does
            self.collected = type(self.collected)()
        self._hooks("before_")
        return DataFlow(steps=tuple(starmap(self._step, bindings.items())), hook_checks=self._hooks("after_"))

    def _step(self, step: GherkinStep, definition: Definition | None) -> StepFlow:
        collected = self.collected
        actions, checks, unseen = len(collected.browser.actions), len(collected.checks), collected.unseen_calls
        if definition:
            self._run_step(step, definition, Frame(definition.module, {}, prepares=step.type != "then"))
        return StepFlow(
            type=step.type,
            text=step.text,
            evidence=step.evidence,
            definition=definition.evidence if definition else None,
            moment=actions,
            actions=tuple(collected.browser.actions[actions:]),
            checks=tuple(dict.fromkeys(collected.checks[checks:])),
            opaque=collected.unseen_calls > unseen,
        )

    def _run_step(self, step: GherkinStep, definition: Definition, caller: Frame) -> None:
        matched = (definition.matcher.match(step.text) or definition.older_match(step.text)).arguments or ()
        self.shared["context.table"] = self.shared["context.text"] = join(map(literal, step.data.split("\n")))
        positional = [UNSEEN, *(literal(found.original) for found in matched if not found.name)]
        named = {found.name: literal(found.original) for found in matched if found.name}
        self._enter(definition.module, definition.function, positional, named, caller)

    def _hooks(self, prefix: str) -> tuple[Check, ...]:
        before = len(self.collected.checks)
        for name, functions in self.symbols.functions.items():
            for module, function in functions:
                if name.startswith(prefix) and module.path.endswith("environment.py"):
                    self._enter(module, function, [], {}, Frame(module, {}))
        return tuple(self.collected.checks[before:])

    def call_own_code(self, call: ast.Call, owner: Known, arguments: Sequence[Known], frame: Frame) -> Known | None:
        name = frame.module.called_name(call)
        if name == "execute_steps" and arguments:
            self._run_nested_steps(arguments[0].text, frame)
            return NOTHING
        if name == "use_fixture" and call.args:
            return self.call_own_code(
                ast.Call(call.args[0], call.args[1:], call.keywords), NOTHING, arguments[1:], frame
            )
        if name == "super" and (own := frame.variables.get("self", NOTHING).instance):
            return next(map(instance_of, self.symbols.lineage(own)[1:]), UNSEEN)
        if name in self.symbols.classes:
            for found in islice(self.symbols.methods(name, "__init__"), 1):
                self._call_function(call, *found, instance_of(name), arguments, frame)
            return instance_of(name)
        if owner.instance:
            found_method = next(self.symbols.methods(owner.instance, name), None)
            return self._call_function(call, *found_method, owner, arguments, frame) if found_method else None
        if owner.locator is not None and is_browser_method(name):
            return None
        candidates = [
            found for found in self.symbols.functions.get(name, ()) if self._may_be_called(call, *found, frame)
        ]
        if len(candidates) > 1 and isinstance(call.func, ast.Attribute):  # the receiver's class is not known
            self.collected.unseen_calls += 1
            return UNSEEN
        nearest = max(reversed(candidates), key=lambda found: _nearness(call, found[0], frame), default=None)
        return self._call_function(call, *nearest, UNSEEN, arguments, frame) if nearest else None

    def _run_nested_steps(self, text: str, frame: Frame) -> None:
        nested = read_steps(text.replace(HOLE, "1"), frame.module.path, self._language)  # most fields accept a digit
        bound = [(step, definition) for step in nested if (definition := bind(step, self._definitions))]
        self.collected.unseen_calls += not bound or len(bound) < len(nested)
        for step, definition in bound:
            self._run_step(step, definition, frame)

    def _call_function(
        self, call: ast.Call, module: Module, function: Function, owner: Known, arguments: Sequence[Known], frame: Frame
    ) -> Known:
        receiver = [owner] if function.args.args and function.args.args[0].arg in ("self", "cls") else []
        named = {
            keyword.arg or "": value for keyword, value in zip(call.keywords, arguments[len(call.args) :], strict=True)
        }
        return self._enter(module, function, [*receiver, *arguments[: len(call.args)]], named, frame)

    @staticmethod
    def _may_be_called(call: ast.Call, module: Module, function: Function, frame: Frame) -> bool:
        if not isinstance(call.func, ast.Attribute):
            return True
        if function in module.tree.body:
            return frame.module.dotted_name(call.func.value).rpartition(".")[2] == module.name
        return function.name not in frame.active  # inside a method `click`, `element.click()` is Selenium's

    def read_property(self, owner: Known, name: str, frame: Frame) -> Known | None:
        found = self.symbols.methods(owner.instance, name) if owner.instance else self.symbols.functions.get(name, ())
        for module, function in found:
            if any(module.dotted_name(decorator).endswith("property") for decorator in function.decorator_list):
                return self._enter(module, function, [owner if owner.instance else UNSEEN], {}, frame)
        return None

    def _enter(
        self, module: Module, function: Function, positional: Sequence[Known], named: dict[str, Known], caller: Frame
    ) -> Known:
        self._calls += 1
        if len(caller.active) >= DEEPEST_CALL or self._calls > MOST_CALLS:
            self.collected.unseen_calls += 1
            return UNSEEN
        self.collected.functions[function] = module
        names = [argument.arg for argument in function.args.args]
        frame = replace(
            caller,
            module=module,
            variables=dict.fromkeys(names, UNSEEN),
            active=(*caller.active, function.name),
            condition=caller.guard,
            exits=NOTHING,
            returned=[],
        )
        defaults = zip(reversed(names), reversed(function.args.defaults), strict=False)
        frame.variables |= {name: self.value(default, frame) for name, default in defaults}
        frame.variables |= dict(zip(names, positional, strict=False)) | named
        if function.args.vararg:
            frame.variables[function.args.vararg.arg] = join(positional[len(names) :])
        for node in function.body:
            if isinstance(node, ast.Global):
                frame.variables |= {f"global {name}": NOTHING for name in node.names}
        self._block(function.body, frame)
        return join(frame.returned)

    def assign(self, target: ast.expr, value: Known, frame: Frame, *, adding: bool = False) -> None:
        if isinstance(target, ast.Tuple | ast.List):
            for item in target.elts:
                self.assign(item, value._replace(text=HOLE, many=False), frame)
        elif isinstance(target, ast.Subscript | ast.Starred):
            self.assign(target.value, value, frame, adding=True)
        elif name := _place_of(target, frame):
            is_local = isinstance(target, ast.Name) and f"global {name}" not in frame.variables
            store = frame.variables if is_local and (name in frame.variables or not adding) else self.shared
            value = depending_on(value, frame.guard) if value.locator is None else value
            store[name] = join([store[name], value]) if (adding or frame.branching) and name in store else value

    def _block(self, statements: Sequence[ast.stmt], frame: Frame) -> None:
        for statement in statements:
            self._statement(statement, frame)
            if isinstance(statement, ast.Return) and not frame.branching:
                break

    def _statement(self, node: ast.stmt, frame: Frame) -> None:
        if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign) and node.value:
            value = self.value(node.value, frame)
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                self.assign(target, value, frame, adding=isinstance(node, ast.AugAssign))
        elif isinstance(node, ast.Assert | ast.Raise | ast.Expr):
            self._possible_check(node, frame)
        elif isinstance(node, ast.If | ast.While | ast.For):
            self._branch(node, frame)
        elif isinstance(node, ast.Try | ast.With):
            self._guarded(node, frame)
        elif isinstance(node, ast.Return | ast.Break):
            if isinstance(node, ast.Return) and node.value:
                if len(frame.active) == 1 and isinstance(node.value, ast.Compare):  # Behave ignores what a step returns
                    self._possible_check(ast.copy_location(ast.Expr(node.value), node), frame)
                frame.returned.append(depending_on(self.value(node.value, frame), frame.guard))
            frame.exits = frame.guard
        elif isinstance(node, ast.Match):
            decider = join(self.value(part, frame) for part in (node.subject, *(case.pattern for case in node.cases)))
            with _within(frame, condition=join([frame.condition, decider]), branching=True):
                self._block([statement for case in node.cases for statement in case.body], frame)

    def _possible_check(self, node: ast.Assert | ast.Raise | ast.Expr, frame: Frame) -> None:
        check = self.collected.check
        if isinstance(node, ast.Assert) and always_false(node.test):
            self.collected.failure(CheckKind.ASSERTION, node.test, frame, "AssertionError")
        elif isinstance(node, ast.Assert):
            value = self.value(node.test, frame)
            flaw = Flaw.CONSTANT if always_true(node.test, frame.module) or not value.reads else None
            with _within(frame, skippable=frame.skippable or bool(frame.exits.reads)):
                check(CheckKind.ASSERTION, node.test, value, frame, "AssertionError", flaw=flaw)
        elif isinstance(node, ast.Raise):
            if node.exc and (frame.guard.reads or not frame.branching):
                self.collected.failure(CheckKind.RAISE, node, frame, ast.unparse(getattr(node.exc, "func", node.exc)))
        else:
            checks_before = len(self.collected.checks)
            value = self.value(node.value, frame)
            asserted = any(c.kind is not CheckKind.LOOKUP for c in self.collected.checks[checks_before:])
            asks = isinstance(node.value, ast.Call) and QUESTION_CALL.fullmatch(frame.module.called_name(node.value))
            waits = frame.prepares and _has_time_to_wait(node.value)
            if isinstance(node.value, ast.Compare) or (asks and not asserted and not waits):
                check(CheckKind.ASSERTION, node.value, value, frame, flaw=Flaw.DROPPED)

    def _branch(self, node: ast.If | ast.While | ast.For, frame: Frame) -> None:
        if isinstance(node, ast.If) and isinstance(node.test, ast.Constant) and not node.test.value:
            self._block(node.orelse, frame)
            return
        decider = self.value(node.iter if isinstance(node, ast.For) else node.test, frame)
        if isinstance(node, ast.For):
            self.assign(node.target, decider._replace(text=HOLE, many=False), frame)
        condition = join([frame.condition, decider]) if decider.reads else frame.condition
        skippable = frame.skippable or (bool(decider.reads) and not node.orelse)
        with _within(frame, condition=condition, branching=True, skippable=skippable):
            self._block([*node.body, *node.orelse], frame)

    def _guarded(self, node: ast.Try | ast.With, frame: Frame) -> None:
        """In a `try`, whatever may raise decides whether the rest runs, and whether the handlers do."""
        for item in node.items if isinstance(node, ast.With) else ():
            value = self.value(item.context_expr, frame)
            if item.optional_vars:
                self.assign(item.optional_vars, value, frame)
        dropped = dropped_exceptions(node, frame.module)
        catches = bool(dropped) or (isinstance(node, ast.Try) and bool(node.handlers))
        with _within(frame, condition=frame.condition, branching=frame.branching or catches):
            with _within(frame, swallowed=frame.swallowed | dropped):
                for statement in node.body:
                    reads_before, unseen = len(self.collected.browser.reads), self.collected.unseen_calls
                    self._statement(statement, frame)
                    may_raise = UNSEEN.reads if self.collected.unseen_calls > unseen else ()
                    if catches and (reads := self.collected.browser.reads[reads_before:] or may_raise):
                        frame.condition = join([frame.condition, Known(reads=frozenset(reads))])
            if isinstance(node, ast.Try):
                self._block([*(s for handler in node.handlers for s in handler.body), *node.orelse], frame)
        self._block(node.finalbody if isinstance(node, ast.Try) else [], frame)


def _assignments(scope: ast.Module | ast.ClassDef) -> list[ast.stmt]:
    return [node for node in scope.body if isinstance(node, ast.Assign | ast.AnnAssign)]


def _has_time_to_wait(node: ast.expr) -> bool:
    return isinstance(node, ast.Call) and any(WAIT_ARGUMENT.search(keyword.arg or "") for keyword in node.keywords)


def _place_of(target: ast.expr, frame: Frame) -> str:
    match target:
        case ast.Name(id=name):
            return name
        case ast.Attribute(value=ast.Name(id=name)) if owner := frame.variables.get(name, NOTHING).instance:
            return f"{owner}.{target.attr}"
    return frame.module.dotted_name(target)


def _nearness(call: ast.Call, module: Module, frame: Frame) -> tuple[bool, bool]:
    """Several modules may have a function of one name."""
    return module is frame.module, module.name in frame.module.dotted_name(call.func).split(".")


@contextmanager
def _within(frame: Frame, **changes: object) -> Iterator[None]:
    before = {name: getattr(frame, name) for name in changes}
    vars(frame).update(changes)
    yield
    vars(frame).update(before)
