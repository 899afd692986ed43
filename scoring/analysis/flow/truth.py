"""Finds asserted expressions whose shape makes them true, whatever they compare."""

import ast
from itertools import permutations
from string import Formatter

from scoring.analysis.flow.blindness import always_true, is_a_question
from scoring.analysis.flow.frames import CallFrame
from scoring.analysis.flow.symbols import Symbols
from scoring.analysis.flow.wrappers import is_browser_method
from scoring.analysis.steps.modules import Function, Module, walk_scope
from scoring.model.data_flow import Flaw

OPPOSITES = {ast.Eq: ast.NotEq, ast.In: ast.NotIn, ast.Is: ast.IsNot}
GIVE_A_LIST = ("find_elements", "findall")


def flaw_by_shape(test: ast.expr, frame: CallFrame, symbols: Symbols, *, is_an_element: bool) -> Flaw | None:
    """Returns the flaw that asserting this expression certainly has, if there is one."""
    if always_true(test, frame.module, is_an_element=is_an_element) or _cannot_be_false(test, frame, symbols):
        return Flaw.CONSTANT
    if _holds_answers(test, frame):
        return Flaw.LIST_OF_ANSWERS
    return None


def is_never_none(node: ast.expr, frame: CallFrame) -> bool:
    """An element is left out, because finding one can fail."""
    node = _assigned(node, frame)
    if isinstance(node, ast.Call):
        return frame.module.called_name(node) in GIVE_A_LIST
    return isinstance(node, ast.Compare | ast.ListComp)


def widest_alternative(test: ast.expr) -> ast.expr | None:
    """Returns the operand of an `or` that asks only whether there is the thing that another operand compares."""
    if not isinstance(test, ast.BoolOp) or not isinstance(test.op, ast.Or):
        return None
    for wide, narrow in permutations(test.values, 2):
        subject = _asked_to_exist(wide)
        if subject is None or _asked_to_exist(narrow) is not None or not isinstance(narrow, ast.Compare):
            continue
        is_repeatable = not any(isinstance(node, ast.Call) for node in ast.walk(subject))
        if is_repeatable and ast.dump(subject) in map(ast.dump, ast.walk(narrow)):
            return wide
    return None


def without_bare_values(test: ast.expr, frame: CallFrame) -> ast.expr:
    """Leaves out a fixed value that is compared with nothing, as the first in `name and price in text`."""
    if not isinstance(test, ast.BoolOp):
        return test
    kept = []
    for operand in test.values:
        value = frame.variable(operand.id) if isinstance(operand, ast.Name) else None
        if value is None or value.reads or value.containers:
            kept.append(operand)
    return ast.BoolOp(test.op, kept) if kept else test


def _asked_to_exist(test: ast.expr) -> ast.expr | None:
    match test:
        case ast.Call(ast.Attribute(subject, "is_displayed"), []):
            return subject
        case ast.Compare(subject, [ast.IsNot() | ast.NotEq()], [ast.Constant(None | "")]):
            return subject
        case ast.Compare(ast.Call(ast.Name("len"), [subject]), [ast.Gt()], [ast.Constant(0)]):
            return subject
    return None


def _assigned(node: ast.expr, frame: CallFrame) -> ast.expr:
    return frame.expressions.get(node.id, node) if isinstance(node, ast.Name) else node


def _cannot_be_false(test: ast.expr, frame: CallFrame, symbols: Symbols) -> bool:
    match _assigned(test, frame):
        case ast.Compare(subject, [ast.IsNot() | ast.NotEq()], [ast.Constant(None)]) if not isinstance(test, ast.Name):
            return is_never_none(subject, frame)
        case ast.Compare(subject, [ast.GtE()], [ast.Constant(0)]):
            return _is_a_count(_assigned(subject, frame))
        case ast.Compare(ast.Call(ast.Attribute(attr="sort"), []), [ast.Eq()], [ast.Call(ast.Attribute(attr="sort"))]):
            return True  # both sides are None
        case ast.BoolOp(ast.Or(), operands):
            return any(_are_opposites(one, other) for one, other in permutations(operands, 2))
        case ast.Call(ast.Name("str"), [ast.Compare()]):
            return True
        case ast.Call(ast.Attribute(ast.Constant(str(template)), "format")):
            return _has_words_of_its_own(template)
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)) if not (hasattr(str, name) or is_browser_method(name)):
            definitions = symbols.functions.get(name, ())
            return bool(definitions) and all(_returns_answer_and_reason(*found) for found in definitions)
    return False


def _is_a_count(node: ast.expr) -> bool:
    match node:
        case ast.Await(value):
            return _is_a_count(value)
        case ast.Call(ast.Attribute(attr="count")):
            return True
    return False


def _are_opposites(one: ast.expr, other: ast.expr) -> bool:
    if any(isinstance(node, ast.Call) for node in ast.walk(one)):  # a second call may give another answer
        return False
    if isinstance(other, ast.UnaryOp) and isinstance(other.op, ast.Not):
        return ast.dump(one) == ast.dump(other.operand)
    if not isinstance(one, ast.Compare) or len(one.ops) > 1 or type(one.ops[0]) not in OPPOSITES:
        return False
    opposite_sign = OPPOSITES[type(one.ops[0])]()
    opposite = ast.Compare(one.left, [opposite_sign], one.comparators)
    return ast.dump(opposite) == ast.dump(other)


def _has_words_of_its_own(template: str) -> bool:
    try:
        return any(words for words, *_ in Formatter().parse(template))
    except ValueError:
        return False


def _returns_answer_and_reason(module: Module, function: Function) -> bool:
    """Such a pair is true even where its answer is False."""
    if function.decorator_list or not isinstance(function.body[-1], ast.Return):
        return False
    for node in walk_scope(function):
        if not isinstance(node, ast.Return):
            continue
        if not isinstance(node.value, ast.Tuple) or not node.value.elts:
            return False
        answer = node.value.elts[0]
        if not is_a_question(answer, module) and ast.unparse(answer) not in ("True", "False"):
            return False
    return True


def _holds_answers(test: ast.expr, frame: CallFrame) -> bool:
    """A collection of answers is true whatever they are, unless it is empty."""
    module = frame.module
    match test:
        case ast.Call(ast.Name("all" | "any"), [ast.GeneratorExp() | ast.ListComp() as items]):
            is_filtered = any(loop.ifs for loop in items.generators)
            return not is_filtered and _is_made_of_answers(items.elt, module)
        case ast.Call(ast.Name("all" | "any"), [ast.Name() as keys]):  # a dictionary gives its keys
            return isinstance(_assigned(keys, frame), ast.Dict) and _holds_answers(keys, frame)
        case ast.Name(name) if name in frame.expressions:
            shape = frame.expressions[name]
            if isinstance(shape, ast.List) and not shape.elts:
                return _gets_only_answers(name, test, frame)
            return _is_made_of_answers(shape, module) and not _is_used_otherwise(name, frame, [test])
    return _is_made_of_answers(test, module)


def _is_made_of_answers(node: ast.expr, module: Module) -> bool:
    match node:
        case ast.ListComp(answer, loops) | ast.SetComp(answer, loops) | ast.DictComp(_, answer, loops):
            return is_a_question(answer, module) and not any(loop.ifs for loop in loops)
        case ast.List(answers) | ast.Dict(_, answers):
            return bool(answers) and all(is_a_question(answer, module) for answer in answers)
    return False


def _gets_only_answers(name: str, test: ast.expr, frame: CallFrame) -> bool:
    """Returns whether a list that starts empty gets comparisons, with no condition that could leave one out."""
    if not frame.active or isinstance(frame.active[-1], ast.Lambda):
        return False
    statements = list(frame.active[-1].body)
    appends = []
    for statement in statements:
        match statement:
            case ast.For(body=body) if not any(isinstance(node, ast.If | ast.Try) for node in ast.walk(statement)):
                statements += body
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(owner) as use, "append"), [ast.Compare()])) if owner == name:
                appends.append(use)
    return bool(appends) and not _is_used_otherwise(name, frame, [test, *appends])


def _is_used_otherwise(name: str, frame: CallFrame, allowed: list[ast.expr]) -> bool:
    """Outside a message or a `print`, any use of a collection may change it, or check its items."""
    if not frame.active:
        return True
    harmless: set[ast.AST] = set(allowed)
    uses: set[ast.AST] = set()
    for node in ast.walk(frame.active[-1]):
        if isinstance(node, ast.Assert) and node.msg:
            harmless.update(ast.walk(node.msg))
        elif isinstance(node, ast.Call) and frame.module.called_name(node) == "print":
            harmless.update(ast.walk(node))
        elif isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Load):
            uses.add(node)
    return bool(uses - harmless)
