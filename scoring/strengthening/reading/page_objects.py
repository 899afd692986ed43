"""Finds the page objects that a function uses, and the members that may stand for an element."""

import ast
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from scoring.analysis.steps.modules import Function, Module, walk_scope
from scoring.runners.playwright.translation.nodes import Script
from scoring.runners.playwright.translation.syntax import member_name


class Member(NamedTuple):
    value: ast.expr
    code: str | None
    """This follows the object and a dot, as in `total` or `total()`. It is None for a private member."""


class PageObject(NamedTuple):
    module: Module
    members: dict[str, Member]
    names: frozenset[str]
    """These are the names of all its methods and attributes."""


def page_objects_in(function: Function, modules: Sequence[Module]) -> dict[str, PageObject]:
    """Returns them by the code that names each, such as `cart`. Its class is the one that has all which it is asked."""
    asked: dict[str, set[str]] = {}
    for node in ast.walk(function):
        if isinstance(node, ast.Attribute) and (owner := dotted(node.value)):
            asked.setdefault(owner, set()).add(node.attr)
    classes = [found for module in modules for found in _classes_in(module)]
    objects = {}
    for owner, names in asked.items():
        best = sorted(classes, key=lambda found: -len(names & found.names))[:2]
        scores = [*(len(names & found.names) for found in best), 0]
        if best and scores[0] > scores[1] and 2 * scores[0] >= len(names) and owner not in ("page", "self"):
            objects[owner] = best[0]
    return objects


def dotted(node: ast.AST) -> str:
    """Returns the code of a name or a chain of attributes, and nothing for any other node."""
    if isinstance(node, ast.Attribute) and (owner := dotted(node.value)):
        return f"{owner}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def as_written(name: str, module: Module) -> str:
    """Returns a script's own spelling of a name that its translation has changed."""
    if not isinstance(module, Script):
        return name
    spellings = {member_name(word): word for word in re.findall(r"\w+", module.source) if not word[0].isupper()}
    first, *others = name.split(".")
    return ".".join(["this" if first == "self" else first.rstrip("$"), *(spellings.get(one, one) for one in others)])


@lru_cache(maxsize=256)
def _classes_in(module: Module) -> list[PageObject]:
    return [_page_object(node, module) for node in module.tree.body if isinstance(node, ast.ClassDef)]


def _page_object(definition: ast.ClassDef, module: Module) -> PageObject:
    members = {}
    methods = [node for node in definition.body if isinstance(node, Function)]
    for method in methods:
        match method.body[-1]:
            case ast.Return(ast.expr() as value) if len(method.args.args) == 1 and isinstance(method, ast.FunctionDef):
                members[method.name] = _member(method.name, value, module, "" if method.decorator_list else "()")
        for node in walk_scope(method) if method.name == "__init__" else ():
            match node:
                case ast.Assign([ast.Attribute(ast.Name("self"), name)], value):
                    members[name] = _member(name, value, module)
                case ast.AnnAssign(ast.Attribute(ast.Name("self"), name), _, ast.expr() as value):
                    members[name] = _member(name, value, module)
    return PageObject(module, members, frozenset([*members, *(method.name for method in methods)]))


def _member(name: str, value: ast.expr, module: Module, call: str = "") -> Member:
    own = as_written(f"self.{name}", module).partition(".")[2]
    is_hidden = re.search(rf"\b(private|protected)( readonly| get)? {re.escape(own)}\b", module.source)
    return Member(value, None if is_hidden or own.startswith(("_", "#")) else own + call)
