"""Finds the classes, constants and class attributes that a scenario's code names."""

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from scoring.analysis.flow.symbols import symbols_of
from scoring.analysis.steps.modules import Function, Module, children


class Declaration(NamedTuple):
    position: int
    module: Module
    lines: range


class Declarations:
    """Indexes a project's declarations by name, and then by owner: the name of their class, or else of their module."""

    def __init__(self, modules: tuple[Module, ...]) -> None:
        self._symbols = symbols_of(modules)
        self._by_name = defaultdict[str, dict[str, list[Declaration]]](dict)
        for position, module in enumerate(modules):
            for name, owner, lines in _declared_in(module.tree, module.name):
                self._by_name[name].setdefault(owner, []).append(Declaration(position, module, lines))

    def meant_by(self, words: set[str], functions: Mapping[Function, Module]) -> list[Declaration]:
        """Returns the declarations of these words, which the functions use, in the order of their modules.

        Page objects often have attributes of one name. Those of owners that the code names are then the ones meant.
        """
        modules = set(functions.values())
        classes = {self._symbols.class_of[function] for function in functions if function in self._symbols.class_of}
        owners = self._owners_named(words | classes, modules) | {module.name for module in modules}
        # An attribute such as `locators = LoginLocators` leads to a further owner.
        for declaration in self._of_owners(words, owners):
            text = " ".join(declaration.module.lines[number - 1] for number in declaration.lines)
            owners |= self._owners_named(set(re.findall(r"\w+", text)), [declaration.module])
        found: list[Declaration] = []
        for word in words & self._by_name.keys():
            of_all_owners = (declaration for owned in self._by_name[word].values() for declaration in owned)
            found += self._of_owners([word], owners) or of_all_owners
        return sorted(found, key=lambda declaration: declaration.position)

    def _owners_named(self, words: set[str], modules: Collection[Module]) -> set[str]:
        """Returns the words, what the modules import under them, and the bases of the classes among both."""
        names = set(words)
        for module in modules:
            for word in words & module.imports.keys():
                names.update(module.imports[word].split("."))
        return {owner for name in names for owner in self._symbols.lineage(name)}

    def _of_owners(self, words: Collection[str], owners: set[str]) -> list[Declaration]:
        found = []
        for word in words:
            by_owner = self._by_name.get(word, {})
            for owner in owners & by_owner.keys():
                found += by_owner[owner]
        return found


declarations_of = lru_cache(maxsize=8)(Declarations)


def span(node: ast.stmt | ast.expr) -> range:
    return range(node.lineno, (node.end_lineno or node.lineno) + 1)


def _declared_in(scope: ast.AST, owner: str) -> Iterator[tuple[str, str, range]]:
    for node in children(scope):
        if isinstance(node, ast.ClassDef):
            yield node.name, owner, range(node.lineno, node.lineno + 1)
            yield from _declared_in(node, node.name)
        elif isinstance(node, ast.Assign):
            yield ast.unparse(node.targets[0]), owner, span(node)
        elif isinstance(node, ast.AnnAssign):
            yield ast.unparse(node.target), owner, span(node)
        elif not isinstance(node, Function):
            yield from _declared_in(node, owner)
