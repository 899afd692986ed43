"""Indexes the functions and classes of a project's modules by name."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache

from scoring.analysis.steps.modules import Function, Module, walk_scope

CHANGE_IN_PLACE = {
    *("add", "append", "appendleft", "extend", "insert", "put", "put_nowait", "setdefault", "update", "write"),
    *("clear", "difference_update", "discard", "intersection_update", "pop", "popleft", "remove", "set", "subtract"),
}
PLAIN_BASES = {"object", "ABC", "Enum", "NamedTuple", "Protocol", "StrEnum", "TestCase"}


class Symbols:
    def __init__(self, modules: tuple[Module, ...]) -> None:
        self._modules = modules
        self.functions: dict[str, list[tuple[Module, Function]]] = defaultdict(list)
        self.classes: dict[str, tuple[Module, ast.ClassDef]] = {}
        self.class_of: dict[ast.AST, str] = {}
        """This maps each method to the class that defines it."""
        self.module_names = {part for module in modules for part in module.path.removesuffix(".py").split("/")}
        for module in modules:
            for node in module.nodes:
                if isinstance(node, Function):
                    self.functions[node.name].append((module, node))
                elif isinstance(node, ast.ClassDef):
                    self.classes[node.name] = module, node
                    self.class_of |= {method: node.name for method in node.body if isinstance(method, Function)}

    def lineage(self, name: str) -> list[str]:
        """Returns the class, and those of its bases that are the project's own."""
        found = [name]
        for known in found:
            found += [base for base in self._bases(known) if base in self.classes and base not in found]
        return found

    def has_a_foreign_base(self, name: str) -> bool:
        """Returns whether a library gives the class behaviour that is not in sight."""
        bases = {base for known in self.lineage(name) for base in self._bases(known)}
        return bool(bases - self.classes.keys() - PLAIN_BASES)

    def methods(self, owner: str, name: str) -> Iterator[tuple[Module, Function]]:
        """Yields the methods of that name in the class and its bases, the nearest first."""
        for module, node in self._definitions(owner):
            yield from ((module, found) for found in node.body if isinstance(found, Function) and found.name == name)

    def fields(self, owner: str) -> list[str]:
        """Returns the annotated names of a class in the order in which a dataclass takes them."""
        annotated = [
            statement.target.id
            for _, node in reversed(self._definitions(owner))
            for statement in node.body
            if isinstance(statement, ast.AnnAssign) and isinstance(statement.target, ast.Name)
        ]
        return list(dict.fromkeys(annotated))

    @cached_property
    def hooks(self) -> list[tuple[Module, Function]]:
        """Returns the functions that Behave finds in `environment.py`, and calls before or after something."""
        environments = [module for module in self._modules if module.path.endswith("environment.py")]
        imported = {dotted for module in environments for dotted in module.imports.values()}
        found = []
        for name, functions in self.functions.items():
            if not name.startswith(("before_", "after_")):
                continue
            for module, function in functions:
                endings = (f"{module.name}.{name}", f"{module.name}.*")
                is_a_hook = module in environments or any(dotted.endswith(endings) for dotted in imported)
                if is_a_hook and function not in self.class_of:
                    found.append((module, function))
        return found

    @cached_property
    def writers(self) -> dict[str, set[Function]]:
        """Maps the name of each global variable or attribute to the functions that change it."""
        found = defaultdict(set)
        for definitions in self.functions.values():
            for _, function in definitions:
                for node in walk_scope(function):
                    for name in _names_changed_by(node):
                        found[name].add(function)
        return dict(found)

    def _definitions(self, owner: str) -> list[tuple[Module, ast.ClassDef]]:
        return [self.classes[known] for known in self.lineage(owner) if known in self.classes]

    def _bases(self, name: str) -> list[str]:
        if name not in self.classes:
            return []
        module, node = self.classes[name]
        return [module.dotted_name(base).rpartition(".")[2] for base in node.bases]


def _names_changed_by(node: ast.AST) -> list[str]:
    match node:
        case ast.Global(names=names):
            return names
        case ast.Attribute(attr=name, ctx=ast.Store()):
            return [name]
        case ast.Subscript(value=changed, ctx=ast.Store()):
            return [ast.unparse(changed).rpartition(".")[2]]
        case ast.Attribute(value=changed, attr=method) if method in CHANGE_IN_PLACE:
            return [ast.unparse(changed).rpartition(".")[2]]
    return []


symbols_of = lru_cache(maxsize=8)(Symbols)
