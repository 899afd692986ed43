"""The functions and classes of a project's modules, by name."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from scoring.static.modules import Function, Module


class Symbols:
    def __init__(self, modules: tuple[Module, ...]) -> None:
        self.functions: dict[str, list[tuple[Module, Function]]] = defaultdict(list)
        self.classes: dict[str, tuple[Module, ast.ClassDef]] = {}
        for module in modules:
            for node in module.nodes:
                if isinstance(node, Function):
                    self.functions[node.name].append((module, node))
                elif isinstance(node, ast.ClassDef):
                    self.classes[node.name] = module, node

    def lineage(self, name: str) -> list[str]:
        """The class, and those of its bases that are the project's own."""
        found = [name]
        for known in found:
            module, node = self.classes[known]
            bases = (module.dotted_name(base).rpartition(".")[2] for base in node.bases)
            found += [base for base in bases if base in self.classes and base not in found]
        return found

    def methods(self, owner: str, name: str) -> Iterator[tuple[Module, Function]]:
        """The nearest first."""
        for module, node in (self.classes[known] for known in self.lineage(owner)):
            yield from ((module, found) for found in node.body if isinstance(found, Function) and found.name == name)


symbols_of = lru_cache(maxsize=8)(Symbols)
