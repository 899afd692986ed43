"""Finds the tests of a file, with the groups and hooks around them, and the fixtures of the modules that it imports."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from scoring.analysis.steps.modules import Function
from scoring.runners.playwright.titles import TAG_IN_A_TITLE
from scoring.runners.playwright.translation import parse_script
from scoring.runners.playwright.translation.nodes import (
    Closure,
    Derived,
    Extension,
    Script,
    constant_under,
    entries_of,
    requested_by,
)
from scoring.runners.playwright.translation.syntax import member_name

BROWSER_FIXTURES = {"browser", "context", "page"}
DISABLES = {"fail", "fixme", "skip"}
MODIFIERS = {*DISABLES, "only"}
HOOKS = {"after_all", "after_each", "before_all", "before_each"}
# As by `const { describe } = test`.
USUALLY_TAKEN_OUT = {"afterAll", "afterEach", "beforeAll", "beforeEach", "describe"}


class Fixture(NamedTuple):
    script: Script
    value: ast.expr
    is_automatic: bool


@dataclass
class Group:
    """This is a file, a `describe` or a loop that makes tests."""

    title: str = ""
    tags: Sequence[str] = ()
    statements: list[ast.stmt] = field(default_factory=list)
    """These declare what its tests and hooks may use."""
    hooks: list[tuple[str, Function]] = field(default_factory=list)
    skipped_at: int | None = None
    """This line skips its tests, whatever the conditions."""


class WrittenTest(NamedTuple):
    own_title: str
    own_tags: Sequence[str]
    line: int
    function: Function
    groups: tuple[Group, ...]
    """The outermost comes first."""
    own_skip: int | None = None

    @property
    def skipped_at(self) -> int | None:
        return self.own_skip or next((group.skipped_at for group in self.groups if group.skipped_at), None)

    @property
    def titles(self) -> list[str]:
        return [*(group.title for group in self.groups if group.title), self.own_title]

    @property
    def tags(self) -> list[str]:
        return [*self.own_tags, *(tag for group in reversed(self.groups) for tag in group.tags)]

    def hooks(self, kind: str) -> list[tuple[int, Function]]:
        """Returns each with the position of its group."""
        return [(depth, hook) for depth, group in enumerate(self.groups) for its, hook in group.hooks if its == kind]


class Outline:
    def __init__(self, scripts: Sequence[Script]) -> None:
        """Each module comes after those that it imports, and so the file of tests is the last."""
        self.scripts = scripts
        self.script = scripts[-1]

    @cached_property
    def tests(self) -> list[WrittenTest]:
        return list(self._tests_in(self.script.tree.body, (Group(),)))

    @cached_property
    def fixtures(self) -> dict[str, list[Fixture]]:
        """Of those with one name, each overrides the one before."""
        found: dict[str, list[Fixture]] = {}
        for script in self.scripts:
            for extension in (node for node in script.nodes if isinstance(node, Extension)):
                for name, written in entries_of(script.constant(extension.fixtures)).items():
                    value, *options = written.elts if isinstance(written, ast.List) and written.elts else [written]
                    is_automatic = any(constant_under("auto", one) for one in options)
                    found.setdefault(name, []).append(Fixture(script, value, is_automatic))
        return found

    def opens_a_browser(self, test: WrittenTest) -> bool:
        functions = [test.function, *(hook for group in test.groups for _, hook in group.hooks)]
        waiting = [name for function in functions for name in requested_by(function)]
        names = set()
        while waiting:
            name = waiting.pop()
            names.add(name)
            for fixture in self.fixtures.get(name, ()):
                if isinstance(fixture.value, Closure):
                    waiting += set(requested_by(fixture.value.function)) - names
        is_known = all(name in self.fixtures or name in ("request", "base_url", "playwright") for name in names)
        return bool(BROWSER_FIXTURES.intersection(names)) or not is_known or ".launch" in self.script.source

    @cached_property
    def _test_objects(self) -> set[str]:
        names = {"it", "test"}
        for script in self.scripts:
            for node in script.tree.body:
                match node:
                    case ast.Assign([ast.Name(name)], Extension() | ast.Call(ast.Name("mergeTests"))):
                        names.add(name)
        return names

    def _tests_in(self, statements: Sequence[ast.stmt], groups: tuple[Group, ...]) -> Iterator[WrittenTest]:
        for statement in statements:
            match statement:
                case ast.For(target, items, body):
                    yield from self._tests_in(body, (*groups, _turn_of(target, items, statement)))
                case ast.Expr(Derived(parts=[ast.Call(ast.Name("map"), [Closure(function=function), items])])):
                    item = ast.Name(function.args.args[0].arg if function.args.args else "", ast.Store())
                    yield from self._tests_in(function.body, (*groups, _turn_of(item, items, statement)))
                case ast.If(_, body, others):
                    yield from self._tests_in([*body, *others], groups)
                case ast.Expr(ast.Call() as call) | ast.Return(ast.Call() as call):
                    yield from self._tests_of_a_call(call, groups)
                case ast.Assign() | ast.FunctionDef() | ast.AsyncFunctionDef():
                    groups[-1].statements.append(statement)

    def _tests_of_a_call(self, call: ast.Call, groups: tuple[Group, ...]) -> Iterator[WrittenTest]:
        owner, *members = self.script.dotted_name(call.func).split(".")
        if owner in USUALLY_TAKEN_OUT:
            members = [member_name(owner), *members]
        elif owner not in self._test_objects:
            return
        function = self.script.function_meant_by(call.args[-1]) if call.args else None
        if function is None:
            return
        title = self._title_of(call.args[0]) if len(call.args) > 1 else ""
        tags = [*TAG_IN_A_TITLE.findall(title), *self._tags_among(call.args[1:-1])]
        skip = call.lineno if DISABLES.intersection(members) else _bare_skip_in(function)
        if "describe" in members:
            yield from self._tests_in(function.body, (*groups, Group(title, tags, skipped_at=skip)))
        elif members and members[0] in HOOKS:
            groups[-1].hooks.append((members[0], function))
        elif len(call.args) > 1 and MODIFIERS.issuperset(members):
            yield WrittenTest(title, tags, call.lineno, function, groups, skip)

    def _title_of(self, node: ast.expr) -> str:
        """A title that is computed stands as it is written."""
        return self.script.string(node) or self.script.code_of(node).strip("`")

    def _tags_among(self, details: Sequence[ast.expr]) -> list[str]:
        written = [entries_of(one)["tag"] for one in details if "tag" in entries_of(one)]
        return [tag for value in written for node in ast.walk(value) if (tag := self.script.string(node))]


def _bare_skip_in(function: Function) -> int | None:
    """Returns the line of a `test.skip()` that has no condition."""
    for statement in function.body:
        match statement:
            case ast.Expr(ast.Call(ast.Attribute(ast.Name("test"), member), [] | [ast.Constant(True), *_])):
                if member in DISABLES:
                    return statement.lineno
    return None


def _turn_of(item: ast.expr, items: ast.expr, loop: ast.stmt) -> Group:
    """The item may be any of them, so one analysis serves all turns."""
    any_item = ast.Subscript(items, ast.Constant(None), ast.Load())
    return Group(statements=[ast.fix_missing_locations(ast.copy_location(ast.Assign([item], any_item), loop))])


def outline_of(files: Mapping[str, str]) -> Outline:
    """Raises UnloadableError if a file does not parse."""
    return _outline_of(tuple(files.items()))


@lru_cache(maxsize=16)
def _outline_of(files: tuple[tuple[str, str], ...]) -> Outline:
    return Outline([parse_script(path, source) for path, source in files])
