"""Knows what the names at one line of a function stand for: the page, a tab, a locator or a page object."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

from scoring.analysis.steps.modules import Function, Module, walk_scope
from scoring.strengthening.pages.locators import By, Locator, Part
from scoring.strengthening.reading.calls import endings_of, part_of
from scoring.strengthening.reading.page_objects import PageObject, as_written, dotted, page_objects_in
from scoring.strengthening.reading.source import line_after, statements_in, unawaited

SECOND_TAB = Locator((Part(By.TAB, "1.2"),))
NAMES_A_BROWSER = re.compile(r"(page|driver|browser|selenium)\$?$", re.IGNORECASE)
OPENS_A_TAB = re.compile(r"""expect_(popup|page)\(|(expect|wait_?for)_?event\(['"](popup|page)['"]""", re.IGNORECASE)
ONLY_OF_A_BROWSER = re.compile(
    r"goto|reload|go_back|wait_for_(url|timeout|load_state|selector|function)|expect_(request|response)"
    r"|execute_script|current_url|switch_to|refresh"
)
FINDS = re.compile(r"locator|get_by_\w+|find_elements?")
DEEPEST = 8


class Scope:
    def __init__(self, module: Module, function: Function, line: int, modules: Sequence[Module]) -> None:
        self.module = module
        self.function = function
        self._line = line
        self._modules = modules

    @cached_property
    def variables(self) -> dict[str, ast.expr]:
        """Returns the value of each variable that is set once, above the line, in a block around it."""
        names = (node for node in walk_scope(self.function) if isinstance(node, ast.Name))
        stores = Counter(node.id for node in names if isinstance(node.ctx, ast.Store))
        found = {}
        for *outer, statement in statements_in(self.function):
            is_in_reach = all(block.lineno <= self._line <= line_after(block) for block in outer)
            match statement:
                case ast.Assign([ast.Name(name)], value) if is_in_reach and line_after(statement) <= self._line:
                    found[name] = value
                case ast.With([ast.withitem(value, ast.Name(name))]) if statement.lineno < self._line:
                    found[name] = value
        return {name: value for name, value in found.items() if stores[name] == 1}

    @cached_property
    def page_objects(self) -> dict[str, PageObject]:
        found = page_objects_in(self.function, self._modules)
        return {owner: found[owner] for owner in found if self._is_in_reach(owner)}

    @cached_property
    def browser(self) -> str | None:
        """Returns the code for the test's page, or its Selenium driver."""
        members = [node for node in walk_scope(self.function) if isinstance(node, ast.Attribute)]
        certain = [dotted(node.value) for node in members if ONLY_OF_A_BROWSER.fullmatch(node.attr)]
        likely = [*(dotted(node.value) for node in members if FINDS.fullmatch(node.attr)), *self._parameters]
        for name in ("page", *certain, *filter(NAMES_A_BROWSER.search, likely)):
            is_a_tab = name in self.variables and self._opens_a_tab(self.variables[name])
            if name and self._is_in_reach(name) and name not in self.page_objects and not is_a_tab:
                return as_written(name, self.module)
        for owner, page_object in self.page_objects.items():
            for name, member in page_object.members.items():
                if member.code and name in ("page", "driver"):
                    return f"{as_written(owner, self.module)}.{member.code}"
        return None

    @cached_property
    def named_locators(self) -> dict[Locator, str]:
        """Returns the code for each locator that a variable or a page object holds."""
        found = {}
        for owner, page_object in self.page_objects.items():
            for member in page_object.members.values():
                if member.code and (locator := self._locator_of(member.value, page_object, 0)):
                    found[locator] = f"{as_written(owner, self.module)}.{member.code}"
        for name, value in self.variables.items():
            if self._is_lazy(value) and (locator := self.locator_of(ast.Name(name))):
                found[locator] = as_written(name, self.module)
        return {locator: code for locator, code in found.items() if locator.parts}

    def locators_in(self, node: ast.AST) -> Iterator[Locator]:
        """Yields the whole locators, and not the beginnings that they are made of."""
        locator = self.locator_of(node) if isinstance(node, ast.expr) else None
        if locator and locator.parts:
            yield locator
        else:
            for child in ast.iter_child_nodes(node):
                yield from self.locators_in(child)

    def locator_of(self, node: ast.expr) -> Locator | None:
        """The page's own is empty. Returns None for anything else, and for what only a run would show."""
        return self._locator_of(node, None, 0)

    def value_of(self, node: ast.expr) -> ast.expr:
        if isinstance(node, ast.Name) and node.id in self.variables:
            return self.variables[node.id]
        return self.module.constant(node)

    def _locator_of(self, node: ast.expr, within: PageObject | None, depth: int) -> Locator | None:
        node = unawaited(node)
        found = self._without_endings(node, within, depth + 1) if depth < DEEPEST else None
        return found and found.then(*endings_of(node, within.module if within else self.module))

    def _without_endings(self, node: ast.expr, within: PageObject | None, depth: int) -> Locator | None:
        match node:
            case ast.Name(name) if name in self.variables and not within and name != "page":
                if self._opens_a_tab(self.variables[name]):
                    return SECOND_TAB
                if found := self._locator_of(self.variables[name], None, depth):
                    return found
            case ast.Attribute(owner, "first" | "last"):
                return self._locator_of(owner, within, depth)
            case ast.Attribute(owner, name) | ast.Call(ast.Attribute(owner, name), [], []):
                holder = within if dotted(owner) == "self" else self.page_objects.get(dotted(owner))
                if holder and name in holder.members:
                    return self._locator_of(holder.members[name].value, holder, depth)
            case ast.Call(ast.Attribute(owner)):
                if within:
                    part = part_of(node, within.module, within.module.constant)
                else:
                    part = part_of(node, self.module, self.value_of)
                start = self._locator_of(owner, within, depth) if part else None
                return start.then(part) if start and part else None
        return Locator() if NAMES_A_BROWSER.search(dotted(node)) else None

    def _opens_a_tab(self, value: ast.expr) -> bool:
        """It is what a wait for a tab has given, and not the wait itself."""
        match value:
            case ast.Await(wait) | ast.Attribute(wait, "value"):
                return bool(OPENS_A_TAB.search(ast.unparse(self.value_of(wait))))
        return False

    def _is_lazy(self, value: ast.expr) -> bool:
        """An element that was looked up at once is no locator of Playwright's."""
        called = unawaited(value)
        return not (isinstance(called, ast.Call) and re.search("selector|find_", self.module.called_name(called)))

    def _is_in_reach(self, code: str) -> bool:
        """A name that the function only reads comes from around it."""
        first = code.partition(".")[0]
        uses = [node.ctx for node in walk_scope(self.function) if isinstance(node, ast.Name) and node.id == first]
        is_from_outside = bool(uses) and not any(isinstance(use, ast.Store) for use in uses)
        return is_from_outside or first in (*self._parameters, *self.variables)

    @property
    def _parameters(self) -> list[str]:
        """Those that a script takes out of its first argument are among the variables."""
        return [argument.arg for argument in self.function.args.args]
