"""Finds in a test module's syntax tree what pytest would: a test's function, its marks and its fixtures."""

import ast
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from scoring.analysis.steps.modules import Function, Module, children, parse_module

CONFTEST = "conftest"


class Mark(NamedTuple):
    name: str
    module: Module
    call: ast.Call | None = None

    def argument(self, position: int, name: str) -> ast.expr | None:
        return argument_of(self.call, position, name)

    @property
    def texts(self) -> list[str]:
        """Returns those of its arguments that are plain strings."""
        return list(filter(None, map(self.module.string, self.call.args if self.call else ())))


class Fixture(NamedTuple):
    name: str
    module: Module
    function: Function
    call: ast.Call | None
    """This is its decorator, if that has arguments."""

    def option(self, name: str) -> ast.expr | None:
        return argument_of(self.call, None, name)

    @property
    def is_automatic(self) -> bool:
        automatic = self.option("autouse")
        return isinstance(automatic, ast.Constant) and bool(automatic.value)


@dataclass(frozen=True, eq=False)
class ModuleCode:
    """Holds one test module, which comes last, with its conftests and all of the tests' code that they import."""

    modules: tuple[Module, ...]

    @property
    def module(self) -> Module:
        return self.modules[-1]

    @cached_property
    def in_force(self) -> list[tuple[Module, Function]]:
        """Returns the functions that pytest finds for this module. A later one overrides an earlier."""
        own = [module for module in self.modules if module.name == CONFTEST or module is self.module]
        plugins = {name.rpartition(".")[2] for module in own for name in plugins_of(module)}
        own = [module for module in self.modules if module.name in plugins and module not in own] + own
        imported = {tuple(dotted.split(".")[-2:]) for module in own for dotted in module.imports.values()}
        found = []
        for module in (*(module for module in self.modules if module not in own), *own):
            for function in _functions_in(module.tree):
                if module in own or imported & {(module.name, function.name), (module.name, "*")}:
                    found.append((module, function))
        return found

    def lineage(self, path: Sequence[str]) -> list[tuple[Module, ast.ClassDef]]:
        """Returns the module's class at that path, and those of its bases that are in sight, the nearest first."""
        scope: ast.Module | ast.ClassDef | None = self.module.tree
        for name in path:
            scope = scope and _classes_in(scope).get(name)
        if not isinstance(scope, ast.ClassDef):
            return []
        found = [(self.module, scope)]
        for module, node in found:
            bases = (self._class_meant_by(base, module, node) for base in node.bases)
            found += [base for base in bases if base and base not in found]
        return found

    def methods(self, path: Sequence[str]) -> dict[str, tuple[Module, Function]]:
        """Returns the methods of a class in pytest's order, in which the inherited ones come first."""
        found: dict[str, tuple[Module, Function]] = {}
        for module, node in reversed(self.lineage(path)):
            found |= {function.name: (module, function) for function in _functions_in(node)}
        return found

    def names_in(self, path: Sequence[str]) -> list[str]:
        """Names the functions and then the classes of the module, or of the class at that path."""
        if not path:
            return list(dict.fromkeys(node.name for node in _members_of(self.module.tree)))
        return [*self.methods(path), *_classes_in(self.lineage(path)[0][1])]

    def test_named(self, names: Sequence[str]) -> "TestFunction | None":
        *classes, name = names
        functions = self.methods(classes) if classes else self._own_functions
        if name not in functions:
            return None
        return TestFunction(self, tuple(classes), *functions[name])

    def constant(self, node: ast.expr, module: Module) -> tuple[ast.expr, Module]:
        """Returns the expression behind a name with its module, which may be one that the name is imported from."""
        *packages, name = module.dotted_name(node).split(".")
        for other in self.modules:
            if packages[-1:] == [other.name]:
                value = other.constant(ast.Name(name))
                if not isinstance(value, ast.Name):
                    return value, other
        return module.constant(node), module

    def marks_among(self, nodes: Iterable[ast.expr], home: Module) -> Iterator[Mark]:
        """A mark may stand under a name of the project's own, as after `slow = pytest.mark.slow`."""
        for written in nodes:
            node, module = self.constant(written, home)
            if isinstance(node, ast.List | ast.Tuple):
                yield from self.marks_among(node.elts, module)
                continue
            call = node if isinstance(node, ast.Call) else None
            owner, _, name = module.dotted_name(call.func if call else node).rpartition(".")
            if owner == "pytest.mark":
                yield Mark(name, module, call)

    @cached_property
    def _own_functions(self) -> dict[str, tuple[Module, Function]]:
        return {function.name: (self.module, function) for function in _functions_in(self.module.tree)}

    def _class_meant_by(self, base: ast.expr, home: Module, heir: ast.ClassDef) -> tuple[Module, ast.ClassDef] | None:
        """A package may pass a class on, so one of that name in any module will do if the named module has none."""
        *packages, name = home.dotted_name(base).split(".")
        classes = [(module, _classes_in(module.tree).get(name)) for module in self.modules]
        candidates = [(module, node) for module, node in classes if node and node is not heir]
        wanted = packages[-1] if packages else home.name
        return max(candidates, key=lambda found: found[0].name == wanted, default=None)


@dataclass(frozen=True)
class TestFunction:
    code: ModuleCode
    classes: tuple[str, ...]
    module: Module
    """The function is written here. An inherited one may lie outside the module that it is collected from."""
    function: Function | None
    """It is None for a scenario that pytest-bdd makes a function for."""

    @cached_property
    def owners(self) -> list[tuple[Module, ast.ClassDef]]:
        """Returns its classes with their bases, the nearest first."""
        paths = [self.classes[:depth] for depth in range(len(self.classes), 0, -1)]
        return [found for path in paths for found in self.code.lineage(path)]

    @property
    def bases(self) -> list[str]:
        """Returns the dotted names of all that its classes inherit from."""
        return [module.dotted_name(base) for module, node in self.owners for base in node.bases]

    @property
    def is_a_fixture(self) -> bool:
        """A fixture may be named like a test, as `test_user` is."""
        return self.function is not None and _as_fixture(self.module, self.function) is not None

    @cached_property
    def marks(self) -> list[Mark]:
        """Returns the marks of the function, its classes and its module, the nearest first."""
        code = self.code
        found = list(code.marks_among(reversed(self.function.decorator_list if self.function else []), self.module))
        for module, node in self.owners:
            found += code.marks_among([*_assigned_marks(node), *reversed(node.decorator_list)], module)
        return [*found, *code.marks_among(_assigned_marks(code.module.tree), code.module)]

    @cached_property
    def parameters(self) -> dict[str, Mark]:
        """Maps each name that `parametrize` gives a value directly to that mark."""
        direct = [mark for mark in self.marks if mark.name == "parametrize" and not mark.argument(2, "indirect")]
        return {name: mark for mark in direct for name in names_given_by(mark)}

    @cached_property
    def fixtures(self) -> dict[str, list[Fixture]]:
        """Maps each name to the project's fixtures of that name. The last is in force, and may ask for the others."""
        methods = [(module, method) for module, node in reversed(self.owners) for method in _functions_in(node)]
        fixtures: dict[str, list[Fixture]] = {}
        for module, function in (*self.code.in_force, *methods):
            if fixture := _as_fixture(module, function):
                fixtures.setdefault(fixture.name, []).append(fixture)
        return fixtures

    @cached_property
    def requested(self) -> list[str]:
        """Returns the names of the fixtures that are set up for the test, without those that they ask for."""
        names = [name for name, found in self.fixtures.items() if any(fixture.is_automatic for fixture in found)]
        names += [name for mark in self.marks if mark.name == "usefixtures" for name in mark.texts]
        if self.function:
            names += requested_by(self.function)
        return list(dict.fromkeys(names))

    def all_requested(self, more: Iterable[str] = ()) -> list[str]:
        """Returns those with all that they ask for in turn, less the test's own parameters."""
        names = [name for name in dict.fromkeys([*self.requested, *more]) if name not in self.parameters]
        for name in names:
            for fixture in self.fixtures.get(name, ()):
                asked = requested_by(fixture.function)
                names += [other for other in asked if other not in names and other not in self.parameters]
        return names


def code_of(files: Mapping[str, str]) -> ModuleCode:
    """Raises UnloadableError if a file does not parse."""
    return _code_of(tuple((path, text) for path, text in files.items() if path.endswith(".py")))


@lru_cache(maxsize=16)
def _code_of(files: tuple[tuple[str, str], ...]) -> ModuleCode:
    return ModuleCode(tuple(parse_module(path, text, is_a_record=False) for path, text in files))


def requested_by(function: Function) -> list[str]:
    """pytest fills the parameters that have no default."""
    arguments = function.args
    positional = arguments.args[: len(arguments.args) - len(arguments.defaults)]
    named = [name for name, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True) if not default]
    return [parameter.arg for parameter in (*positional, *named) if parameter.arg not in ("self", "cls")]


def argument_of(call: ast.Call | None, position: int | None, name: str) -> ast.expr | None:
    if call is None:
        return None
    if position is not None and position < len(call.args):
        return call.args[position]
    return next((keyword.value for keyword in call.keywords if keyword.arg == name), None)


def names_given_by(parametrize: Mark) -> list[str]:
    names = parametrize.argument(0, "argnames")
    items = names.elts if isinstance(names, ast.List | ast.Tuple) else filter(None, [names])
    return [
        name.strip() for item in items for name in (parametrize.module.string(item) or "").split(",") if name.strip()
    ]


def plugins_of(module: Module) -> list[str]:
    named = module.constant(ast.Name("pytest_plugins"))
    items = named.elts if isinstance(named, ast.List | ast.Tuple) else [named]
    return list(filter(None, map(module.string, items)))


@lru_cache(maxsize=1024)
def _members_of(scope: ast.AST) -> list[Function | ast.ClassDef]:
    """Returns those within an `if` or a `try` too."""
    found = []
    for node in children(scope):
        if isinstance(node, Function | ast.ClassDef):
            found.append(node)
        elif not isinstance(node, ast.expr):
            found += _members_of.__wrapped__(node)
    return found


def _functions_in(scope: ast.Module | ast.ClassDef) -> list[Function]:
    return [node for node in _members_of(scope) if isinstance(node, Function)]


def _classes_in(scope: ast.Module | ast.ClassDef) -> dict[str, ast.ClassDef]:
    return {node.name: node for node in _members_of(scope) if isinstance(node, ast.ClassDef)}


def _assigned_marks(scope: ast.Module | ast.ClassDef) -> list[ast.expr]:
    assignments = [node for node in scope.body if isinstance(node, ast.Assign)]
    return [node.value for node in assignments if ast.unparse(node.targets[0]) == "pytestmark"]


@lru_cache(maxsize=4096)
def _as_fixture(module: Module, function: Function) -> Fixture | None:
    for decorator in function.decorator_list:
        call = decorator if isinstance(decorator, ast.Call) else None
        if module.dotted_name(call.func if call else decorator).endswith("fixture"):
            name = argument_of(call, None, "name")
            return Fixture((name and module.string(name)) or function.name, module, function, call)
    return None
