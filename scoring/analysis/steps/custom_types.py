"""Finds the types that step code registers for its patterns, and the text that each accepts."""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from parse_type import TypeBuilder

from scoring.analysis.steps.modules import Function, Module

# What `parse` lets a converter with no pattern of its own accept.
ANY_TEXT = ".+?"
BUILTIN_CONVERTERS = ("bool", "float", "int", "str")
CHOICES = ("make_choice", "make_enum")


class CustomType(NamedTuple):
    name: str
    pattern: str | None
    """It is None where only running the code would show it."""
    groups: int = 0
    """This is how many groups the pattern is declared to have."""


def custom_types(module: Module, modules: Sequence[Module]) -> Iterator[CustomType]:
    """Yields the types that the module registers, for `parse` patterns and for Cucumber expressions."""
    for call in module.calls:
        name = module.called_name(call)
        if name == "register_type":
            for keyword in call.keywords:
                if keyword.arg:
                    yield _converter(keyword.arg, keyword.value, module, modules)
        elif name in ("ParameterType", "define_parameter_type_with"):
            given = _arguments(call, "name", "regexp")
            type_name = module.string(given.get("name", call))
            if type_name:
                yield CustomType(type_name, module.string(given.get("regexp", call)))


def _converter(name: str, node: ast.expr, module: Module, modules: Sequence[Module]) -> CustomType:
    match node:
        case ast.Lambda():
            return CustomType(name, ANY_TEXT)
        case ast.Name(id=builtin) if builtin in BUILTIN_CONVERTERS:
            return CustomType(name, ANY_TEXT)
        case ast.Call(func=ast.Call() as decorator):
            return _declared_with_pattern(name, decorator, module)
        case ast.Call(args=[choices], keywords=[]) if module.called_name(node) in CHOICES:
            try:
                build = getattr(TypeBuilder, module.called_name(node))
                return CustomType(name, build(ast.literal_eval(choices)).pattern)
            except (ValueError, TypeError, AttributeError):
                return CustomType(name, None)
        case ast.Name() | ast.Attribute():
            return _named_converter(name, module.dotted_name(node).rpartition(".")[2], modules)
    return CustomType(name, None)


def _named_converter(name: str, converter: str, modules: Sequence[Module]) -> CustomType:
    functions = []
    patterns = []
    made = []
    for module in modules:
        for node in module.tree.body:
            if isinstance(node, Function) and node.name == converter:
                functions.append((module, node))
            elif isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == f"{converter}.pattern":
                patterns.append(module.string(node.value))
            elif isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == converter:
                made.append((module, node.value))
    if len(functions) + len(made) != 1:
        return CustomType(name, None)
    if patterns:
        return CustomType(name, patterns[-1])
    if made:
        module, value = made[0]
        return _converter(name, value, module, ())
    return _function_converter(name, *functions[0])


def _function_converter(name: str, module: Module, function: Function) -> CustomType:
    match function.decorator_list:
        case []:
            return CustomType(name, ANY_TEXT)
        case [ast.Call() as decorator]:
            return _declared_with_pattern(name, decorator, module)
    return CustomType(name, None)


def _declared_with_pattern(name: str, decorator: ast.Call, module: Module) -> CustomType:
    if module.called_name(decorator) != "with_pattern":
        return CustomType(name, None)
    given = _arguments(decorator, "pattern", "regex_group_count")
    pattern = module.string(given.get("pattern", decorator))
    match given.get("regex_group_count"):
        case None | ast.Constant(value=None):
            return CustomType(name, pattern)
        case ast.Constant(value=int(groups)):
            return CustomType(name, pattern, groups)
    return CustomType(name, None)


def _arguments(call: ast.Call, *names: str) -> dict[str | None, ast.expr]:
    return dict(zip(names, call.args, strict=False)) | {keyword.arg: keyword.value for keyword in call.keywords}
