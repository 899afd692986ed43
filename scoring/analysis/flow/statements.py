"""Walks a function's statements once, in order. Both sides of a branch count."""

import ast
from collections.abc import Sequence
from copy import copy

from scoring.analysis.flow.abstract import NOTHING, Known, callable_of, depending_on, item_of, join, made_from
from scoring.analysis.flow.blindness import ends_in_failure, repeats_its_condition
from scoring.analysis.flow.catching import Catching
from scoring.analysis.flow.frames import CallFrame
from scoring.model.data_flow import CheckKind, Flaw

Loop = ast.While | ast.For | ast.AsyncFor


class Statements(Catching):
    def run(self, statements: Sequence[ast.stmt], frame: CallFrame) -> None:
        for statement in statements:
            if frame.postponed is not None:
                frame.postponed.append(statement)
                continue
            follow = getattr(self, f"_run_{type(statement).__name__.lower()}", None)
            if follow:
                follow(statement, frame)
            if isinstance(statement, ast.Return) and not frame.branching:
                break

    def _run_assign(self, node: ast.Assign | ast.AnnAssign, frame: CallFrame) -> None:
        if node.value is None:
            return
        value = self.value(node.value, frame)
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        for target in targets:
            if isinstance(target, ast.Tuple | ast.List) and not value.entries:
                self.note_item_lookup(node.value, value, frame)
            self.assign(target, value, frame)
            if isinstance(target, ast.Name) and not frame.branching:
                frame.expressions[target.id] = node.value

    _run_annassign = _run_assign

    def _run_augassign(self, node: ast.AugAssign, frame: CallFrame) -> None:
        before = self.value(node.target, frame)
        added = self.value(node.value, frame)
        if before.many and before.containers:  # a list grows under all its names
            self.change(node.target, before, added, frame)
        else:
            self.assign(node.target, made_from(before, added), frame)

    def _run_delete(self, node: ast.Delete, frame: CallFrame) -> None:
        for target in node.targets:
            if isinstance(target, ast.Subscript):
                self.assign(target, NOTHING, frame)

    def _run_global(self, node: ast.Global, frame: CallFrame) -> None:
        frame.declared |= dict.fromkeys(node.names, self.shared)

    def _run_nonlocal(self, node: ast.Nonlocal, frame: CallFrame) -> None:
        for name in node.names:
            frame.declared[name] = frame.scope.holding(name) or frame.scope.variables

    def _run_functiondef(self, node: ast.FunctionDef | ast.AsyncFunctionDef, frame: CallFrame) -> None:
        frame.scope.variables[node.name] = callable_of(frame.module, node, closure=frame.scope)

    _run_asyncfunctiondef = _run_functiondef

    def _run_assert(self, node: ast.Assert, frame: CallFrame) -> None:
        self.assertion(node.test, frame)

    def _run_raise(self, node: ast.Raise, frame: CallFrame) -> None:
        self.raising(node, frame)

    def _run_expr(self, node: ast.Expr, frame: CallFrame) -> None:
        self.lone_expression(node.value, frame)

    def _run_try(self, node: ast.Try | ast.TryStar, frame: CallFrame) -> None:
        blocks = [node.body, node.orelse, *(handler.body for handler in node.handlers)]
        if any(ends_in_failure(block, frame.module) for block in blocks):
            node = copy(node)
            node.body = _without_assert_true(node.body)
            node.orelse = _without_assert_true(node.orelse)
            node.handlers = [copy(handler) for handler in node.handlers]
            for handler in node.handlers:
                handler.body = _without_assert_true(handler.body)
        self.try_statement(node, frame)

    _run_trystar = _run_try

    def _run_with(self, node: ast.With | ast.AsyncWith, frame: CallFrame) -> None:
        self.with_statement(node, frame)

    _run_asyncwith = _run_with

    def _run_return(self, node: ast.Return, frame: CallFrame) -> None:
        checks_before = len(self.collected.checks)
        returns_to_the_runner = len(frame.active) == 1  # which ignores what a step or a test returns
        if returns_to_the_runner and isinstance(node.value, ast.Compare):
            self.lone_expression(node.value, frame)
        elif node.value:
            frame.returned.append(depending_on(self.value(node.value, frame), frame.guard))
        elif frame.guard.reads:
            frame.returned.append(depending_on(NOTHING, frame.guard))
        frame.exits = join([frame.guard, self.collected.caught_since(checks_before)])
        frame.may_have_left = bool(frame.exits.reads)

    def _run_break(self, _node: ast.Break | ast.Continue, frame: CallFrame) -> None:
        frame.loop_exits = frame.guard

    _run_continue = _run_break

    def _run_if(self, node: ast.If, frame: CallFrame) -> None:
        if isinstance(node.test, ast.Constant) and not node.test.value:
            self.run(node.orelse, frame)
            return
        decider = self.value(node.test, frame)
        statements = [*node.body, *node.orelse]
        is_repeated = repeats_its_condition(node)
        if is_repeated:
            del statements[0]
        if ends_in_failure(node.body, frame.module) or ends_in_failure(node.orelse, frame.module):
            statements = _without_assert_true(statements)
        elif is_repeated:
            self.collected.check(CheckKind.ASSERTION, node.body[0], decider, frame, flaw=Flaw.CONSTANT)
        with frame.decided_by(decider, skippable=self.may_skip(node, decider, frame)):
            self.run(statements, frame)

    def _run_match(self, node: ast.Match, frame: CallFrame) -> None:
        subject = self.value(node.subject, frame)
        deciders = [subject]
        for case in node.cases:
            for pattern in ast.walk(case.pattern):
                if isinstance(pattern, ast.MatchAs | ast.MatchStar) and pattern.name:
                    frame.scope.variables[pattern.name] = item_of(subject)
            deciders += [self.value(part, frame) for part in (case.pattern, case.guard) if part]
        with frame.decided_by(join(deciders)):
            self.run([statement for case in node.cases for statement in case.body], frame)

    def _run_for(self, node: Loop, frame: CallFrame) -> None:
        sleeps_before = len(self.collected.sleeps)
        exits_before = frame.exits
        had_left = frame.may_have_left
        with frame.within(loop_exits=frame.loop_exits):
            loop_exits_before = frame.loop_exits
            decider = self._run_turns(node, frame)
            breaks = NOTHING if frame.loop_exits is loop_exits_before else frame.loop_exits
        self._decide_counters(node, breaks, frame)
        may_end_early = bool(breaks.reads) or (frame.exits is not exits_before and bool(frame.exits.reads))
        if isinstance(node, ast.While):
            polls = may_end_early or bool(decider.reads)
        else:
            polls = may_end_early and decider.locator is None  # a loop over elements searches
        if polls and len(self.collected.sleeps) > sleeps_before:
            del self.collected.sleeps[sleeps_before:]
            frame.may_have_left = had_left  # it leaves only once all is well

    _run_asyncfor = _run_while = _run_for

    def _run_turns(self, node: Loop, frame: CallFrame) -> Known:
        """Returns what decides how many turns the loop makes."""
        if isinstance(node, ast.While):
            decider = self.value(node.test, frame)
        else:
            decider = self.value(node.iter, frame)
            self.assign(node.target, item_of(decider), frame)
            if _makes_attempts(node):
                decider = NOTHING
        if isinstance(node, ast.While) or ast.unparse(node.iter).startswith("range("):
            self.collected.browser.pauses += 1  # its turns take time, even with no sleep
        with frame.decided_by(decider, skippable=self.may_skip(node, decider, frame)):
            self.run(node.body, frame)
            if isinstance(node, ast.While):
                # The first turn may have put a reading into a variable of the test, as in `while not done`.
                names = [name.id for name in ast.walk(node.test) if isinstance(name, ast.Name)]
                later = join(frame.variable(name) or NOTHING for name in names)
                if later.reads - decider.reads:
                    decider = depending_on(decider, later)
                    with frame.decided_by(decider):
                        self.run(node.body, frame)
        with frame.decided_by(decider):
            self.run(node.orelse, frame)
        return decider

    def may_skip(self, node: ast.If | Loop, decider: Known, frame: CallFrame) -> bool:
        return frame.skippable or (bool(decider.reads) and not node.orelse)

    @staticmethod
    def _decide_counters(node: Loop, breaks: Known, frame: CallFrame) -> None:
        """What a loop counts tells where it was left."""
        if not breaks.reads:
            return
        variables = frame.scope.variables
        for name in names_set_in(node) & variables.keys():
            if not variables[name].reads:
                variables[name] = depending_on(variables[name], breaks)


def names_set_in(loop: Loop) -> set[str]:
    return {node.id for node in ast.walk(loop) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}


def _makes_attempts(node: Loop) -> bool:
    """A retry library's `for attempt in ...: with attempt:` always makes the first."""
    match node:
        case ast.For(target=ast.Name(name), body=[ast.With(items=[ast.withitem(ast.Name(manager))])]):
            return name == manager
    return False


def _without_assert_true(statements: Sequence[ast.stmt]) -> list[ast.stmt]:
    """Where another branch fails, that is the check, and `assert True` only marks success."""
    return [node for node in statements if not (isinstance(node, ast.Assert) and ast.unparse(node.test) == "True")]
