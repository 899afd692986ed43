"""Finds in the syntax tree the step definitions that Behave would register."""

import ast
import builtins
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from typing import Any

import behave
from behave.matchers import ParseMatcher

from scoring.analysis.steps.custom_types import CustomType, custom_types
from scoring.analysis.steps.matching import CUCUMBER, MATCHERS, matcher_for
from scoring.analysis.steps.modules import Function, Module, UnloadableError, walk_scope
from scoring.analysis.steps.word_index import WordIndex, required_words
from scoring.model.reviews import Evidence

STEP_TYPES = ("given", "when", "then", "step")
CHOOSE_A_MATCHER = ("use_step_matcher", "step_matcher", "use_default_step_matcher")
CHOOSES_CUCUMBER = "use_step_matcher_for_cucumber_expressions"

# With these, code can load steps from anywhere.
LOADERS = re.compile(r"\b(import_module|__import__|exec_file|load_step_modules|walk_packages|iter_modules)\b")


@dataclass(frozen=True, eq=False)
class Definition:
    type: str
    pattern: str
    matcher: Any
    """This is one of Behave's own matchers, or None for a pattern that does not compile, which Behave drops."""
    module: Module
    function: Function
    decorator: ast.Call
    types: tuple[CustomType, ...] = ()

    @property
    def approximate(self) -> bool:
        """The pattern uses a type that is not fully known, so the matcher may accept more than Behave's would."""
        unknown = [found.name for found in self.types if found.pattern is None]
        return any(f":{name}" in self.pattern or f"{{{name}}}" in self.pattern for name in unknown)

    def __str__(self) -> str:
        return f"@{self.type}({self.pattern!r})"

    @property
    def evidence(self) -> Evidence:
        return self.module.evidence(self.decorator)

    @property
    def conditional(self) -> bool:
        """It stands in an `if` or the like, and may never be registered."""
        return self.function not in self.module.top_level

    def accepts(self, text: str) -> bool:
        return self.matcher is not None and self.matcher.match(text) is not None

    def older_match(self, text: str) -> Any:
        """Behave 1.2.6 drops the colon before a table, and its `parse` patterns ignore case."""
        matcher = self.matcher
        if isinstance(matcher, ParseMatcher):
            matcher = matcher_for(matcher.NAME, self.pattern, self.types, ignore_case=True)
        if matcher is None:
            return None
        return matcher.match(text) or matcher.match(text.removesuffix(":"))


@dataclass(frozen=True, eq=False)
class Definitions:
    known: tuple[Definition, ...]
    """They stand in the order in which Behave registers them."""
    open_ended: bool
    """More may come from a library or from code that has to run, so a step without one is UNKNOWN."""

    def candidates(self, text: str) -> list[Definition]:
        """Returns a few in order, among which are all that accept the text under any Behave."""
        return [self.known[position] for position in self._index.candidates(text)]

    def way_to_define(self, step_type: str) -> str:
        return f"@{step_type}"

    def of_functions(self, functions: Iterable[Function]) -> list[Definition]:
        """Returns the definitions that these functions bear, in order."""
        found = [definition for function in functions for definition in self.by_function.get(function, ())]
        return sorted(found, key=self.positions.__getitem__)

    @cached_property
    def positions(self) -> dict[Definition, int]:
        return {definition: position for position, definition in enumerate(self.known)}

    @cached_property
    def by_function(self) -> dict[Function, list[Definition]]:
        found = defaultdict(list)
        for definition in self.known:
            found[definition.function].append(definition)
        return dict(found)

    @cached_property
    def _index(self) -> WordIndex:
        required = []
        for definition in self.known:
            if definition.matcher is None:
                required.append(set[str]())
            else:
                required.append(required_words(definition.matcher.NAME, definition.pattern))
        return WordIndex(required)


def find_definitions(modules: tuple[Module, ...]) -> Definitions:
    """Raises UnloadableError where the code names a step decorator that does not exist."""
    registered = {module: {found.name: found for found in custom_types(module, modules)} for module in modules}
    types = {name: found for module in modules for name, found in registered[module].items()}
    default_matcher = _default_matcher(modules)
    known: list[Definition] = []
    for module in modules:
        _check_names(module)
        types |= registered[module]  # a name means what was last registered under it
        known += _definitions(module, tuple(types.values()), default_matcher)
    registrations = sum(1 for module in modules for call in module.calls if step_type_of(module, call))
    own_names = {"", *(part for module in modules for part in module.path.removesuffix(".py").split("/"))}
    is_in_sight = registrations <= len(known) and not any(_may_add_steps(module, own_names) for module in modules)
    return Definitions(tuple(known), open_ended=not is_in_sight)


def _default_matcher(modules: Sequence[Module]) -> str | None:
    """The matcher that is chosen while the hooks load holds for every module."""
    name: str | None = "parse"
    for module in modules:
        is_a_helper = not any(step_type_of(module, call) for call in module.calls)
        is_the_environment = module.name.endswith("environment")
        if not is_a_helper and not is_the_environment:
            continue
        for node in walk_scope(module.tree):
            if isinstance(node, ast.Call) and _chooses_a_matcher(node, module):
                # A helper's choice holds for whichever module imports it first.
                name = _matcher_chosen(node, module) if is_the_environment else None
    return name


def _chooses_a_matcher(call: ast.Call, module: Module) -> bool:
    name = module.called_name(call)
    return name == CHOOSES_CUCUMBER or (name in CHOOSE_A_MATCHER and bool(call.args))


def _matcher_chosen(call: ast.Call, module: Module) -> str | None:
    return module.string(call.args[0]) if call.args else CUCUMBER


def _definitions(module: Module, types: tuple[CustomType, ...], matcher_name: str | None) -> Iterator[Definition]:
    for node in walk_scope(module.tree):
        if isinstance(node, ast.Call) and _chooses_a_matcher(node, module):
            matcher_name = _matcher_chosen(node, module)
        elif isinstance(node, Function) and matcher_name in MATCHERS:
            for decorator in reversed(node.decorator_list):
                step_type = step_type_of(module, decorator)
                if not (step_type and isinstance(decorator, ast.Call) and decorator.args):
                    continue
                pattern = module.string(decorator.args[0])
                if pattern is None:
                    continue
                matcher = matcher_for(matcher_name, pattern, types)
                if matcher is None and matcher_name == CUCUMBER:
                    continue  # it may use a type that a library defines
                yield Definition(step_type, pattern, matcher, module, node, decorator, types)


def step_type_of(module: Module, node: ast.AST) -> str | None:
    if not isinstance(node, ast.Call):
        return None
    owner, _, name = module.dotted_name(node.func).rpartition(".")
    from_behave = owner.partition(".")[0] == "behave" or (not owner and isinstance(node.func, ast.Name))
    if from_behave and name in behave.__all__ and name.lower() in STEP_TYPES:
        return name.lower()
    return None


def _may_add_steps(module: Module, own_names: set[str]) -> bool:
    """Steps may come from a library, a loader, or types and matchers that only running the code would show."""
    imports_some = any(
        dotted.partition(".")[0] not in {"behave", "selenium", *own_names, *sys.stdlib_module_names}
        and (dotted.endswith("*") or "step" in dotted.lower())
        for dotted in module.imports.values()
    )
    changes_matching = re.search(r"register_type\(\s*\*\*|_register_type", module.source)
    return imports_some or bool(changes_matching or LOADERS.search(module.source))


def _check_names(module: Module) -> None:
    for node in module.tree.body:
        if isinstance(node, ast.ImportFrom) and node.module == "behave":
            for alias in node.names:
                if not (alias.name == "*" or hasattr(behave, alias.name) or find_spec(f"behave.{alias.name}")):
                    raise UnloadableError(f"ImportError: Behave has no {alias.name!r}", module.evidence(node))
        elif isinstance(node, Function):
            for decorator in node.decorator_list:
                name = decorator.func if isinstance(decorator, ast.Call) else decorator
                if isinstance(name, ast.Name) and not _may_be_defined(module, name.id):
                    raise UnloadableError(f"NameError: @{name.id} is not defined", module.evidence(decorator))


def _may_be_defined(module: Module, name: str) -> bool:
    # Behave puts its step decorators into every step module, imported or not.
    if name in module.imports or name in behave.__all__ or hasattr(builtins, name):
        return True
    if any(dotted.endswith("*") and dotted != "behave.*" for dotted in module.imports):
        return True
    return name in module.defined_names
