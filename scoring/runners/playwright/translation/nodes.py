"""These are the nodes for which Python has no syntax, and the module that holds a translated script."""

import ast
from dataclasses import dataclass

from scoring.analysis.steps.modules import Function, Module

# A constant that was written as a regular expression has one of these as its `kind`.
REGEX = "regex"
REGEX_OF_ANY_CASE = "regex of any case"
WRITTEN = "written"
"""Under this attribute, a node has the script's own words."""
REQUESTED = "requested"
"""Under this attribute, a function has the names that it takes out of its first argument."""
DECORATED_BY = "decorated_by"
"""Under this attribute, a method has the calls that decorate it. They are not followed."""
STEP_WORDS = ("Given", "When", "Then", "Step")


@dataclass(eq=False)
class Closure(ast.expr):
    """A function with statements stands where a value does."""

    _fields = ("function",)
    function: Function


@dataclass(eq=False)
class Derived(ast.expr):
    """The value is computed from its parts, in a way that does not matter."""

    _fields = ("parts",)
    parts: list[ast.expr]


@dataclass(eq=False)
class Assertion(ast.expr):
    _fields = ("test",)
    test: ast.expr
    must_be_awaited: bool = False


@dataclass(eq=False)
class Caught(ast.expr):
    """This stands for `promise.catch(handler)`."""

    _fields = ("promise", "handler")
    promise: ast.expr
    handler: ast.expr


@dataclass(eq=False)
class Extension(ast.expr):
    """This stands for `test.extend(fixtures)`."""

    _fields = ("fixtures",)
    fixtures: ast.expr


@dataclass(frozen=True, eq=False)
class Script(Module):
    imported: tuple[str, ...] = ()
    """These are the modules that it imports or requires, as it names them."""

    def function_meant_by(self, node: ast.expr) -> Function | None:
        """The node is a function, or the name of one that this script has."""
        if isinstance(node, Closure):
            return node.function
        functions = (found for found in self.nodes if isinstance(found, Function))
        return next((found for found in functions if found.name == self.dotted_name(node)), None)

    def code_of(self, node: ast.stmt | ast.expr) -> str:
        written: str = getattr(node, WRITTEN, None) or self.lines[node.lineno - 1]
        return " ".join(written.split()).removesuffix(";")


def entries_of(node: ast.expr | None) -> dict[str, ast.expr]:
    """Returns what an object literal has under the keys that are written out, also in what it spreads."""
    found: dict[str, ast.expr] = {}
    if isinstance(node, ast.Dict):
        for key, value in zip(node.keys, node.values, strict=True):
            if isinstance(key, ast.Constant):
                found[str(key.value)] = value
            elif key is None:  # as in `...(isLocal && {webServer})`
                found |= entries_of(next((part for part in ast.walk(value) if isinstance(part, ast.Dict)), None))
    return found


def constant_under(key: str, node: ast.expr | None) -> object:
    """Returns None unless the node is an object literal with a constant under that key."""
    value = entries_of(node).get(key)
    return value.value if isinstance(value, ast.Constant) else None


def decorators_of(function: Function) -> list[ast.Call]:
    return [node for node in getattr(function, DECORATED_BY, ()) if isinstance(node, ast.Call)]


def requested_by(function: Function) -> tuple[str, ...]:
    return getattr(function, REQUESTED, ())
