"""The step definitions that Behave would register, found in the syntax tree."""

import ast
import builtins
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from typing import Any

import behave
from behave.matchers import ParseMatcher, StepMatcherFactory

from scoring.reviews import Evidence
from scoring.static.modules import Function, Module, UnloadableError, walk_scope

STEP_TYPES = ("given", "when", "then", "step")
MATCHERS = StepMatcherFactory.make_step_matcher_class_mapping()

CustomTypes = tuple[str, ...]
"""The names given to `register_type`."""


@dataclass(frozen=True, eq=False)
class Definition:
    type: str
    pattern: str
    matcher: Any
    """One of Behave's own, or None for a pattern that does not compile, which Behave drops."""
    module: Module
    function: Function
    decorator: ast.Call
    approximate: bool
    """The pattern uses a custom type, so the matcher may accept more than Behave's would."""

    def __str__(self) -> str:
        return f"@{self.type}({self.pattern!r})"

    @property
    def evidence(self) -> Evidence:
        return self.module.evidence(self.decorator)

    @property
    def conditional(self) -> bool:
        """It stands in an `if` or the like, and may never be registered."""
        return self.function not in self.module.tree.body

    def accepts(self, text: str) -> bool:
        return self.matcher is not None and self.matcher.match(text) is not None


@dataclass(frozen=True)
class Definitions:
    known: tuple[Definition, ...]
    """In the order in which Behave registers them."""
    open_ended: bool
    """More may come from a library or from code that has to run, so a step without one is UNKNOWN."""


def find_definitions(modules: Sequence[Module]) -> Definitions:
    """Raises UnloadableError where the code names a step decorator that does not exist."""
    types = tuple(name for module in modules for name in _custom_types(module))
    step_modules = [module for module in modules if "/steps/" in f"/{module.path}"]
    known: list[Definition] = []
    for module in step_modules:
        _check_names(module)
        known += _definitions(module, types)
    registrations = sum(1 for module in modules for call in module.calls if _step_type(module, call))
    return Definitions(tuple(known), registrations > len(known) or any(map(_may_import_steps, modules)))


def _definitions(module: Module, types: CustomTypes) -> Iterator[Definition]:
    matcher_name: str | None = "parse"
    for node in walk_scope(module.tree):
        if isinstance(node, ast.Call) and module.called_name(node) in ("use_step_matcher", "step_matcher"):
            matcher_name = module.string(node.args[0]) if node.args else None
        elif isinstance(node, Function) and matcher_name in MATCHERS:
            for decorator in reversed(node.decorator_list):
                step_type = _step_type(module, decorator)
                if not (step_type and isinstance(decorator, ast.Call) and decorator.args):
                    continue
                if (pattern := module.string(decorator.args[0])) is not None:
                    matcher = _matcher(matcher_name, pattern, types)
                    approximate = any(f":{name}" in pattern for name in types)
                    yield Definition(step_type, pattern, matcher, module, node, decorator, approximate)


def _step_type(module: Module, node: ast.AST) -> str | None:
    if not isinstance(node, ast.Call):
        return None
    owner, _, name = module.dotted_name(node.func).rpartition(".")
    from_behave = owner.partition(".")[0] == "behave" or (not owner and isinstance(node.func, ast.Name))
    return name.lower() if from_behave and name in behave.__all__ and name.lower() in STEP_TYPES else None


@lru_cache(maxsize=4096)
def _matcher(name: str, pattern: str, types: CustomTypes) -> Any:
    kind = MATCHERS[name]
    # A custom type's converter cannot be run, so it accepts any text.
    options = {"custom_types": dict.fromkeys(types, str)} if issubclass(kind, ParseMatcher) else {}
    try:
        return kind(None, pattern, **options).compile()
    except (ValueError, LookupError, NotImplementedError, re.error):
        return None


def _custom_types(module: Module) -> Iterator[str]:
    for call in module.calls:
        if call.keywords and module.called_name(call) == "register_type":
            yield from (keyword.arg for keyword in call.keywords if keyword.arg)


def _may_import_steps(module: Module) -> bool:
    return any(
        dotted.partition(".")[0] not in {"behave", "selenium", *sys.stdlib_module_names}
        and (dotted.endswith("*") or "step" in dotted.lower())
        for dotted in module.imports.values()
    )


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
    return any(dotted.endswith("*") and dotted != "behave.*" for dotted in module.imports) or any(
        (isinstance(node, Function | ast.ClassDef) and node.name == name)
        or (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node.id == name)
        for node in module.nodes
    )
