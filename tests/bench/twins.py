"""Rewrites step code into its twins: weaker ones, which must never rank higher, and harmless ones."""

import ast
import re

WEAKER = ("dropped", "contained", "non_empty", "elsewhere", "swallowed")
HARMLESS = ("renamed", "reformatted", "in_a_helper", "all_harmless")
SIMPLE = (ast.Assert, ast.Expr, ast.Assign, ast.Raise)
BROWSER = re.compile(r"\b((?:context|self)\.(?:driver|browser|page))\b")
EXPECTED = re.compile(r"expected|wanted", re.IGNORECASE)
UNCHANGED = {
    "driver": "assert {}.find_element('tag name', 'body').is_displayed()",
    "browser": "assert getattr({}, 'driver', {}).find_element('tag name', 'body').is_displayed()",
    "page": "assert {}.locator('body').is_visible()",
}


def twin_of(kind, code, lines, hooks=""):
    """Returns the twin's code, and those of the checks' `lines` that it has changed."""
    module = ast.parse(code)
    if kind in HARMLESS:
        for edit in HARMLESS_EDITS[kind]:
            edit(module)
        return ast.unparse(ast.fix_missing_locations(module)), set(lines)
    weakening = Weakening(kind, lines, code + hooks)
    module = weakening.visit(module)
    return ast.unparse(ast.fix_missing_locations(module)), weakening.changed


class Weakening(ast.NodeTransformer):
    def __init__(self, kind, lines, code):
        self._edit = getattr(self, f"_{kind}")
        self._lines = set(lines)
        self._code = code
        self._function = None
        self.changed = set()

    def visit(self, node):
        if isinstance(node, ast.FunctionDef):
            self._function = node
        if not isinstance(node, SIMPLE):
            return self.generic_visit(node)
        own = self._lines & set(range(node.lineno, node.end_lineno + 1))
        before = ast.unparse(node)
        edited = self._edit(node) if own else None
        if edited is None or [before] == list(map(ast.unparse, edited)):
            return node
        self.changed |= own
        return edited

    def _dropped(self, statement):
        if isinstance(statement, ast.Assign):
            return [ast.Assign(statement.targets, ast.Constant(True), lineno=0)]
        return [ast.Pass()]

    def _swallowed(self, statement):
        handler = ast.ExceptHandler(ast.Name("Exception"), None, self._dropped(statement))
        return [ast.Try([statement], [handler], [], [])]

    def _elsewhere(self, statement):
        for argument in self._function.args.args:
            if argument.arg in UNCHANGED:  # a fixture
                check = UNCHANGED[argument.arg].replace("{}", argument.arg)
                return [*ast.parse(check).body, *self._dropped(statement)]
        found = BROWSER.search(ast.unparse(self._function)) or BROWSER.search(self._code)
        if found is None or found[1].partition(".")[0] not in (argument.arg for argument in self._function.args.args):
            return None
        check = UNCHANGED[found[1].rpartition(".")[2]].replace("{}", found[1])
        return [*ast.parse(check).body, *self._dropped(statement)]

    def _contained(self, statement):
        return [Loosening("str({expected}) in str({actual})", "to_contain_text").visit(statement)]

    def _non_empty(self, statement):
        return [Loosening("len(str({actual})) > 0", "not_to_be_empty").visit(statement)]


class Loosening(ast.NodeTransformer):
    def __init__(self, comparison, matcher):
        self._comparison = comparison
        self._matcher = matcher
        self._keeps_the_value = "expected" in comparison

    def visit_Compare(self, node):
        actual, expected = node.left, node.comparators[0]
        is_equality = isinstance(node.ops[0], ast.Eq)
        if len(node.ops) > 1 or not (is_equality or (isinstance(node.ops[0], ast.In) and not self._keeps_the_value)):
            return node
        if not is_equality or isinstance(actual, ast.Constant) or EXPECTED.match(ast.unparse(actual)):
            actual, expected = expected, actual
        return (
            ast.parse(self._comparison.format(actual=ast.unparse(actual), expected=ast.unparse(expected))).body[0].value
        )

    def visit_Call(self, node):
        name = getattr(node.func, "attr", "")
        if name == "to_have_text":
            node.func.attr = self._matcher
            node.args = node.args if self._keeps_the_value else []
        elif name.startswith("text_to_be_present_in_element") and not self._keeps_the_value:
            node.func.attr = "presence_of_element_located"
            node.args = node.args[:1]
        return self.generic_visit(node)


def _steps(module):
    for node in module.body:
        is_a_function = isinstance(node, ast.FunctionDef)
        if is_a_function and (_is_a_test(node) or any(isinstance(each, ast.Call) for each in node.decorator_list)):
            yield node


def _is_a_test(function):
    return function.name.startswith("test_")


def _rename(module):
    called = {node.id for node in ast.walk(module) if isinstance(node, ast.Name)}
    for number, function in enumerate(_steps(module)):
        is_named_by_pytest = _is_a_test(function) or "fixture" in "".join(map(ast.unparse, function.decorator_list))
        if function.name not in called and not is_named_by_pytest:
            function.name = f"step_number_{number}"
        nodes = list(ast.walk(function))
        names = [node for node in nodes if isinstance(node, ast.Name)]
        kept = {node.arg for node in nodes if isinstance(node, ast.arg)}
        kept |= {name for node in nodes if isinstance(node, ast.Global | ast.Nonlocal) for name in node.names}
        local = {node.id for node in names if isinstance(node.ctx, ast.Store)} - kept
        for node in names:
            if node.id in local:
                node.id = f"my_{node.id}"


def _move_into_helpers(module):
    for number, function in enumerate(list(_steps(module))):
        is_a_then = any(ast.unparse(each).lower().startswith("then") for each in function.decorator_list)
        if is_a_then and not (function.args.vararg or function.args.kwarg):
            call = f"verify_{number}({', '.join(argument.arg for argument in function.args.args)})"
            [helper] = ast.parse(f"def {call}: pass").body
            helper.body = function.body
            function.body = ast.parse(call).body
            module.body.insert(module.body.index(function), helper)
        elif _is_a_test(function) and isinstance(function.body[-1], ast.Assert | ast.Expr):
            _move_the_last_statement(function, f"verify_{number}", module)


def _move_the_last_statement(function, name, module):
    last = function.body[-1]
    earlier = [node for statement in function.body[:-1] for node in ast.walk(statement)]
    local = {node.id for node in earlier if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    local |= {argument.arg for argument in function.args.args}
    local |= {node.asname or node.name for node in earlier if isinstance(node, ast.alias)}
    names = [node for node in ast.walk(last) if isinstance(node, ast.Name)]
    used = {node.id for node in names} - {node.id for node in names if isinstance(node.ctx, ast.Store)}
    call = f"{name}({', '.join(sorted(used & local))})"
    [helper] = ast.parse(f"def {call}: pass").body
    helper.body = [last]
    function.body[-1:] = ast.parse(call).body
    module.body.insert(module.body.index(function), helper)


HARMLESS_EDITS = {
    "renamed": [_rename],
    "reformatted": [],
    "in_a_helper": [_move_into_helpers],
    "all_harmless": [_rename, _move_into_helpers],
}
