"""Reads the body of a step function as a place to add to."""

import ast
import re
from collections.abc import Mapping
from itertools import takewhile
from typing import NamedTuple

from scoring.analysis.steps.modules import Function, Module, walk_scope
from scoring.causes.grounding.locators import Locator
from scoring.strengthening.changes import Splice
from scoring.strengthening.pages.page import Page
from scoring.strengthening.pages.queries import Answer
from scoring.strengthening.reading.source import indent_of, line_after, unawaited

FINDS_ONE = re.compile(
    r"[\w.]+\.find_element\(.*\)|.*\.until\(\w+\.(\w+_of_element_located|element_to_be_clickable)\(.*\)\)"
)


class Position(NamedTuple):
    line: int
    indent: str


def ends_the_browser(node: ast.AST, module: Module) -> bool:
    """Tells whether the code quits or closes the browser, itself or through a function of the same file."""
    functions = {found.name: found for found in module.tree.body if isinstance(found, Function)}
    names = {module.called_name(call) for call in ast.walk(node) if isinstance(call, ast.Call)}
    helpers = (
        call for name in names & functions.keys() for call in ast.walk(functions[name]) if isinstance(call, ast.Call)
    )
    return bool({"quit", "close"} & {*names, *map(module.called_name, helpers)})


def is_sleep(node: ast.AST, module: Module) -> bool:
    call = unawaited(node.value) if isinstance(node, ast.Expr) else None
    if not isinstance(call, ast.Call):
        return False
    return module.dotted_name(call.func) == "time.sleep" or module.called_name(call) == "wait_for_timeout"


def polling_in(function: Function) -> set[ast.AST]:
    """Returns all nodes that stand in a loop which tries until something holds."""
    loops = [node for node in walk_scope(function) if isinstance(node, ast.For | ast.While)]
    polling = [loop for loop in loops if any(isinstance(n, ast.While | ast.Break | ast.Return) for n in ast.walk(loop))]
    return {inner for loop in polling for inner in ast.walk(loop)}


class StepBody:
    def __init__(self, module: Module, function: Function) -> None:
        self._module = module
        self._function = function
        self.context = next((argument.arg for argument in function.args.args), None)
        reads_data = re.search(rf"\b{self.context}\.(table|text)\b", ast.unparse(function))
        self.is_parameterised = len(function.args.args) > 1 or bool(reads_data or function.args.kwarg)

    def end_of_its_work(self) -> Position | None:
        """Returns the position before the step tidies up, or None if it may leave before it gets there."""
        body = self._function.body
        module = self._module
        if body[-1].lineno == self._function.lineno:
            return None
        if any(isinstance(node, ast.Return) for node in walk_scope(self._function)):
            return None
        work = list(takewhile(lambda node: not ends_the_browser(node, module), body))
        rest = body[len(work) :]
        if rest and isinstance(rest[0], ast.Try) and not rest[0].handlers:
            work = rest[0].body
        while len(work) > 1 and is_sleep(work[-1], module):
            work = work[:-1]
        if (
            not work
            or isinstance(work[-1], ast.Raise)
            or any(isinstance(n, ast.Assert) for node in rest[1:] for n in ast.walk(node))
        ):
            return None
        return Position(line_after(work[-1]), indent_of(work[-1], module))

    def idle_pass(self) -> list[Splice]:
        passes = (node for node in self._function.body if isinstance(node, ast.Pass))
        return [Splice(self._module.path, node.lineno, node.lineno + 1) for node in passes]

    def variable_for(self, places: list[str], page: Page, arguments: Mapping[str, Answer]) -> str | None:
        """Returns a variable that the step has already put that element in, if there is one."""
        stores = [n.id for n in ast.walk(self._function) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
        for node in self._function.body:
            match node:
                case ast.Assign([ast.Name(name)], value) if stores.count(name) == 1:
                    if not FINDS_ONE.fullmatch(ast.unparse(value)):
                        continue
                    selector = _selector_in(value, arguments)
                    if selector and page.select(selector)[:1] == places:
                        return name
        return None


def _text_of(part: ast.expr, arguments: Mapping[str, Answer]) -> str:
    """Returns a constant's text, or the value of the step's parameter that the part names."""
    if isinstance(part, ast.Constant):
        return str(part.value)
    name = ast.unparse(getattr(part, "value", part))
    return str(arguments.get(name))


def _selector_in(lookup: ast.expr, arguments: Mapping[str, Answer]) -> str | None:
    for node in ast.walk(lookup):
        match node:
            case ast.Call(args=[ast.Attribute(attr=by), value]) | ast.Tuple([ast.Attribute(attr=by), value]) if (
                by.isupper()
            ):
                parts = value.values if isinstance(value, ast.JoinedStr) else [value]
                text = "".join(_text_of(part, arguments) for part in parts)
                locator = Locator.from_static(f"{by.lower()}={text}")
                return locator.value if locator.using == "css selector" else None
    return None
