"""Shapes of code under which a check cannot fail, or cannot pass."""

import ast

from scoring.static.modules import Module

ANY_EXCEPTION = frozenset({"Exception", "BaseException"})


def dropped_exceptions(node: ast.Try | ast.With, module: Module) -> frozenset[str]:
    """Those that a `try` or a `with suppress` lets nobody hear of."""
    caught: list[ast.expr] = []
    if isinstance(node, ast.With):
        for call in (item.context_expr for item in node.items):
            if isinstance(call, ast.Call) and module.called_name(call) == "suppress":
                caught += call.args
    for handler in node.handlers if isinstance(node, ast.Try) else ():
        if not any(_passes_on(inner, module) for inner in ast.walk(handler)):
            kinds = handler.type or ast.Name("BaseException")
            caught += kinds.elts if isinstance(kinds, ast.Tuple) else [kinds]
    return frozenset(module.dotted_name(kind).rpartition(".")[2] for kind in caught)


def _passes_on(node: ast.AST, module: Module) -> bool:
    """Whether a handler with this node in it fails, or leaves word of the failure for a later check."""
    match node:
        case ast.Assert(test=ast.Constant(value=value)):
            return not value
        case ast.Call():
            return module.called_name(node) == "append" or always_fails(node, module)
        case ast.Return(value=value):
            return value is not None
        case ast.Assign(targets=[target], value=value):  # a flag, or something kept beyond the step
            return isinstance(value, ast.Constant) or not isinstance(target, ast.Name)
    return isinstance(node, ast.Raise | ast.Assert)


def always_true(test: ast.expr, module: Module) -> bool:
    """By its shape alone, whatever it reads."""
    match test:
        case ast.Constant(value=value):
            return bool(value)
        case ast.Tuple(elts=[_, *_]) | ast.JoinedStr() | ast.GeneratorExp():
            return True
        case ast.Attribute(attr="is_displayed" | "is_enabled" | "is_selected"):  # a method, never called
            return True
        case ast.Call(func=ast.Attribute() | ast.Name() as function):  # a condition, never given to a wait
            return ".expected_conditions." in module.dotted_name(function)
        case ast.BoolOp(ast.Or(), values):
            return any(always_true(value, module) for value in values)
        case ast.Compare(ast.Call(func=ast.Name("len")), [ast.GtE()], [ast.Constant(0)]):
            return True
        case ast.Compare(ast.Name(left), [ast.Eq() | ast.Is()], [ast.Name(right)]):
            return left == right
    return False


def always_false(test: ast.expr) -> bool:
    match test:
        case ast.Constant(value=value):
            return not value
        case ast.Compare(ast.Constant(left), [ast.Eq() | ast.NotEq() as sign], [ast.Constant(right)]):
            return (left == right) != isinstance(sign, ast.Eq)
    return False


def always_fails(call: ast.Call, module: Module) -> bool:
    """As `assertEqual(0, 1)` does."""
    name = module.called_name(call)
    match name, call.args:
        case "assertTrue" | "assertFalse", [ast.Constant(value), *_]:
            return bool(value) != (name == "assertTrue")
        case "assertEqual" | "assertNotEqual", [ast.Constant(left), ast.Constant(right), *_]:
            return (left == right) != (name == "assertEqual")
    return name == "fail"
