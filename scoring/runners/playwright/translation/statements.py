"""Translates statements and functions."""

import ast
from collections.abc import Callable, Sequence

from tree_sitter import Node

from scoring.analysis.script_trees import field, parts, text
from scoring.analysis.steps.modules import Function, walk_scope
from scoring.runners.playwright.translation.calls import Calls
from scoring.runners.playwright.translation.nodes import REQUESTED, Assertion, Closure, Derived
from scoring.runners.playwright.translation.syntax import (
    FUNCTIONS,
    attribute,
    has_word,
    member_name,
    name,
    placed,
    required,
    unwrapped,
    variable_name,
)

ANONYMOUS = "(anonymous)"
ASSIGNMENTS = ("assignment_expression", "augmented_assignment_expression", "update_expression")
VARIABLES = ("identifier", "shorthand_property_identifier_pattern")


class Statements(Calls):
    def __init__(self) -> None:
        super().__init__()
        self.scopes: list[set[str]] = [set()]
        """These are the names that the module declares, and then each function around the current place."""

    def statements(self, node: Node | None) -> list[ast.stmt]:
        """Returns nothing for a statement that has no effect at run time, such as a type's declaration."""
        translate: Callable[[Node], list[ast.stmt]] | None = getattr(self, f"_run_{node.type}", None) if node else None
        if node is None or translate is None:
            return []
        return [made if hasattr(made, "lineno") else placed(made, node) for made in translate(node)]

    def block(self, node: Node | None) -> list[ast.stmt]:
        return self.statements(node) or [ast.Pass()]

    def closure(self, node: Node) -> Closure:
        return Closure(self.function(node, ANONYMOUS))

    def function(self, node: Node, called: str, *, own_first: Sequence[str] = ()) -> Function:
        """`own_first` are parameters that the script does not write."""
        written = parts(field(node, "parameters")) or list(filter(None, [field(node, "parameter")]))
        before = self.hands_over, self.is_in_an_extension
        if self.is_in_an_extension and len(written) > 1:
            self.hands_over = text(_pattern_of(written[1]))
        self.is_in_an_extension = False
        self.scopes.append(set())
        parameters, body = self._parameters(written, own_first)
        body += self._body(required(node, "body"))
        declared = self.scopes.pop()
        self.hands_over, self.is_in_an_extension = before
        kind = ast.AsyncFunctionDef if has_word(node, "async") else ast.FunctionDef
        made = kind(name=called, args=parameters, body=body or [ast.Pass()], decorator_list=[], returns=None)
        made.body[:0] = self._outer_names(made, declared)
        if written and _pattern_of(written[0]).type == "object_pattern":
            setattr(made, REQUESTED, tuple(map(_key_of, parts(_pattern_of(written[0])))))
        placed(made, node)
        return made

    def binding(self, pattern: Node, value: ast.expr, *, declares: bool = True) -> list[ast.stmt]:
        if pattern.type in ("assignment_pattern", "object_assignment_pattern"):
            either = ast.BoolOp(ast.Or(), [value, self.expression(required(pattern, "right"))])
            return self.binding(required(pattern, "left"), either, declares=declares)
        if pattern.type == "rest_pattern":
            return self.binding(parts(pattern)[0], value, declares=declares)
        if pattern.type not in ("array_pattern", "object_pattern"):
            return [ast.Assign([self._target(pattern, declares=declares)], value)]
        whole = f"(at {pattern.start_byte})"
        self.scopes[-1].add(whole)
        found: list[ast.stmt] = [ast.Assign([ast.Name(whole, ast.Store())], value)]
        for position, part in enumerate(parts(pattern)):
            item: ast.expr = ast.Subscript(name(whole), ast.Constant(position), ast.Load())
            if pattern.type == "object_pattern":
                item = attribute(name(whole), _key_of(part))
            found += self.binding(field(part, "value") or part, item, declares=declares)
        return found

    def definition(self, called: str, value: Node) -> list[ast.stmt] | None:
        """Returns the function that `const called = value` defines, or None if the value is no function."""
        return [self.function(value, called)] if value.type in FUNCTIONS else None

    def _target(self, pattern: Node, *, declares: bool) -> ast.expr:
        if pattern.type in VARIABLES:
            if declares:
                self.scopes[-1].add(variable_name(text(pattern)))
            return ast.Name(variable_name(text(pattern)), ast.Store())
        target = self.expression(pattern)
        if isinstance(target, ast.Attribute | ast.Subscript):
            target.ctx = ast.Store()
        return target

    def _parameters(self, written: Sequence[Node], own_first: Sequence[str]) -> tuple[ast.arguments, list[ast.stmt]]:
        """Returns the parameters, and the statements that take them apart."""
        found = ast.arguments([], [ast.arg(own) for own in own_first], None, [], [], None, [])
        unpacking: list[ast.stmt] = []
        for position, parameter in enumerate(written):
            pattern = _pattern_of(parameter)
            called = variable_name(text(pattern).removeprefix("..."))
            if pattern.type in ("array_pattern", "object_pattern"):
                called = f"(argument {position})"
                unpacking += [placed(made, pattern) for made in self.binding(pattern, name(called))]
            self.scopes[-1].add(called)
            if pattern.type == "rest_pattern":
                found.vararg = ast.arg(called)
                continue
            found.args.append(ast.arg(called))
            if default := field(parameter, "value"):
                found.defaults.append(self.expression(default))
            elif found.defaults or parameter.type == "optional_parameter":
                found.defaults.append(ast.Constant(None))
            if has_word(parameter, "accessibility_modifier") or has_word(parameter, "readonly"):
                kept = ast.Attribute(name("self"), member_name(text(pattern)), ast.Store())
                unpacking.append(placed(ast.Assign([kept], name(called)), parameter))
        return found, unpacking

    def _body(self, node: Node) -> list[ast.stmt]:
        if node.type == "statement_block":
            return self.statements(node)
        return [placed(made, node) for made in self._returning(node)]

    def _outer_names(self, function: Function, declared: set[str]) -> list[ast.stmt]:
        """A script needs no keyword to assign to a variable of an outer function, or of its module."""
        outer = _assigned_in(function) - declared
        of_functions = outer & set().union(*self.scopes[1:])
        found: list[ast.stmt] = []
        if of_functions:
            found.append(ast.Nonlocal(sorted(of_functions)))
        if outer - of_functions:
            found.append(ast.Global(sorted(outer - of_functions)))
        return found

    def _run_statement_block(self, node: Node) -> list[ast.stmt]:
        """A declared function can be called before its line."""
        in_order = sorted(parts(node), key=lambda part: part.type != "function_declaration")
        return [made for part in in_order for made in self.statements(part)]

    _run_else_clause = _run_finally_clause = _run_labeled_statement = _run_statement_block

    def _run_function_declaration(self, node: Node) -> list[ast.stmt]:
        return [self.function(node, variable_name(text(field(node, "name"))))]

    def _run_lexical_declaration(self, node: Node) -> list[ast.stmt]:
        found = []
        for declarator in parts(node):
            pattern = required(declarator, "name")
            value = field(declarator, "value")
            if value is None:
                found += self.binding(pattern, ast.Constant(None))
            else:
                defined = self.definition(variable_name(text(pattern)), unwrapped(value))
                found += defined or self.binding(pattern, self.expression(value))
        return found

    _run_variable_declaration = _run_lexical_declaration

    def _run_expression_statement(self, node: Node) -> list[ast.stmt]:
        written = unwrapped(parts(node)[0])
        if written.type in ASSIGNMENTS:
            return self._assignment(written)
        return [_as_a_statement(self.expression(written), set().union(*self.scopes))]

    def _assignment(self, node: Node) -> list[ast.stmt]:
        """`count++` and `count += 1` make the new value from all that they name."""
        sides = parts(node)
        if node.type == "assignment_expression":
            value = self.expression(sides[-1])
        else:
            value = Derived(list(map(self.expression, sides)))
        return self.binding(unwrapped(sides[0]), value, declares=False)

    def _run_return_statement(self, node: Node) -> list[ast.stmt]:
        return self._returning(parts(node)[0]) if parts(node) else [ast.Return(None)]

    def _returning(self, node: Node) -> list[ast.stmt]:
        if text(field(node, "function")) == "Promise.reject":
            return self._run_throw_statement(node)
        if unwrapped(node).type in ASSIGNMENTS:
            return self._assignment(unwrapped(node))
        value = self.expression(node)
        match value:
            case ast.Yield() | ast.Await(ast.Yield()):  # a fixture gives what it hands over, and nothing else
                return [ast.Expr(value)]
        return [ast.Assert(value.test, None) if isinstance(value, Assertion) else ast.Return(value)]

    def _run_throw_statement(self, _node: Node) -> list[ast.stmt]:
        return [ast.Raise(name("Error"), None)]

    def _run_break_statement(self, _node: Node) -> list[ast.stmt]:
        return [ast.Break()]

    _run_continue_statement = _run_break_statement

    def _run_if_statement(self, node: Node) -> list[ast.stmt]:
        test = self.expression(required(node, "condition"))
        return [ast.If(test, self.block(field(node, "consequence")), self.statements(field(node, "alternative")))]

    def _run_switch_statement(self, node: Node) -> list[ast.stmt]:
        cases = parts(field(node, "body"))
        written = [part for case in cases for part in case.children_by_field_name("body")]
        body = [made for part in written if part.type != "break_statement" for made in self.statements(part)]
        return [ast.If(self.expression(required(node, "value")), body or [ast.Pass()], [ast.Pass()])]

    def _run_for_in_statement(self, node: Node) -> list[ast.stmt]:
        item = f"(at {node.start_byte})"
        self.scopes[-1].add(item)
        pattern = required(node, "left")
        body = [placed(made, pattern) for made in self.binding(pattern, name(item))]
        items = self.expression(required(node, "right"))
        return [ast.For(ast.Name(item, ast.Store()), items, body + self.statements(field(node, "body")), [])]

    def _run_for_statement(self, node: Node) -> list[ast.stmt]:
        """It becomes a loop over whatever its condition reads, such as a count of elements."""
        start = self.statements(field(node, "initializer"))
        conditions = [part for part in node.children_by_field_name("condition") if part.is_named]
        turns = Derived([self.expression(condition) for condition in conditions])
        self.scopes[-1].add("(turn)")
        return [*start, ast.For(ast.Name("(turn)", ast.Store()), turns, self.block(field(node, "body")), [])]

    def _run_while_statement(self, node: Node) -> list[ast.stmt]:
        return [ast.While(self.expression(required(node, "condition")), self.block(field(node, "body")), [])]

    def _run_do_statement(self, node: Node) -> list[ast.stmt]:
        """Its body runs at least once, and is followed only that once."""
        return [
            *self.statements(field(node, "body")),
            ast.Expr(Derived([self.expression(required(node, "condition"))])),
        ]

    def _run_try_statement(self, node: Node) -> list[ast.stmt]:
        body = self.block(field(node, "body"))
        handlers = []
        if clause := field(node, "handler"):
            error = variable_name(text(field(clause, "parameter"))) or None
            handlers.append(ast.ExceptHandler(None, error, self.block(field(clause, "body"))))
        return [ast.Try(body, handlers, [], self.statements(field(node, "finalizer")))]


def _as_a_statement(value: ast.expr, outer_names: set[str]) -> ast.stmt:
    """The statements of a `test.step` or a `toPass` count as the test's own."""
    match value:
        case Assertion(test=test, must_be_awaited=False) | ast.Await(Assertion(test=test)):
            return ast.Assert(test, None)
        case ast.Await(ast.Call(Closure(function=function), [])) if _can_be_inlined(function, outer_names):
            body = [made for made in function.body if not isinstance(made, ast.Nonlocal | ast.Global)]
            return ast.With([ast.withitem(ast.Constant(None), None)], body)
    return ast.Expr(value)


def _can_be_inlined(function: Function, outer_names: set[str]) -> bool:
    """It must neither return, nor declare a variable that hides an outer one."""
    if any(isinstance(node, ast.Return) for node in walk_scope(function)):
        return False
    keywords = [node for node in function.body if isinstance(node, ast.Nonlocal | ast.Global)]
    declared = _assigned_in(function) - {outer for node in keywords for outer in node.names}
    return declared.isdisjoint(outer_names)


def _assigned_in(function: Function) -> set[str]:
    names = (node for node in walk_scope(function) if isinstance(node, ast.Name))
    return {node.id for node in names if isinstance(node.ctx, ast.Store)}


def _pattern_of(parameter: Node) -> Node:
    return field(parameter, "pattern") or parameter


def _key_of(part: Node) -> str:
    return member_name(text(field(part, "key") or field(part, "left") or part))
