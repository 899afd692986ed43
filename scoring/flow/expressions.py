"""Evaluates expressions to what is known of them."""

import ast
import builtins
import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence

from scoring.flow.abstract import DRIVER, NOTHING, UNSEEN, Known, depending_on, instance_of, join, literal
from scoring.flow.blindness import always_fails
from scoring.flow.facts import HOLE, CheckKind
from scoring.flow.frames import Collected, Frame
from scoring.flow.symbols import Symbols
from scoring.static.modules import children

ASSERTING_CALL = re.compile(r"assert([A-Z_].*)?|should(_.*)?|expect|fail")
ONE_VALUE_ASSERTIONS = ("assertTrue", "assertFalse", "assertIsNone", "assertIsNotNone")
BARE_NUMBER = re.compile(r"-?\d+(\.\d+)?")
SELENIUM_ERRORS = ("TimeoutException", "NoSuchElementException", "WebDriverException")
# What these give differs from run to run, or comes from outside the browser.
IMPURE_MODULES = {"datetime", "glob", "open", "os", "pathlib", "random", "sqlite3", "subprocess", "time", "urllib"}
MATCHER_LIBRARIES = {"assertpy", "expects", "hamcrest"}
HOLDS_A_BROWSER = re.compile(r"driver|browser|^page$")
KEEP_TEXT = {"strip", "lower", "upper", "casefold", "str", "int", "float"}
CHANGE_IN_PLACE = {"add", "append", "extend", "insert", "update"}
GIVE_MANY = {"split", "splitlines", "list", "set", "sorted", "findall", "loads"}


class Expressions(ABC):
    def __init__(self, symbols: Symbols) -> None:
        self.collected, self.symbols = Collected(), symbols
        self.shared: dict[str, Known] = {}
        """Module variables, and attributes such as `context.total` or, for any object of its class, `Cart.total`."""

    @abstractmethod
    def call_own_code(self, call: ast.Call, owner: Known, arguments: Sequence[Known], frame: Frame) -> Known | None:
        """None if the callee is not part of the project."""

    @abstractmethod
    def read_property(self, owner: Known, name: str, frame: Frame) -> Known | None:
        """None if no class of the project has such a property."""

    @abstractmethod
    def assign(self, target: ast.expr, value: Known, frame: Frame, *, adding: bool = False) -> None: ...

    def value(self, node: ast.AST, frame: Frame) -> Known:
        evaluate = getattr(self, f"_{type(node).__name__.lower()}", None)
        return evaluate(node, frame) if evaluate else self._mixed(node, frame)

    def _mixed(self, node: ast.AST, frame: Frame) -> Known:
        return join([self.value(child, frame) for child in children(node)])._replace(text=HOLE)

    def _constant(self, node: ast.Constant, _frame: Frame) -> Known:
        return literal(node.value)

    def _name(self, node: ast.Name, frame: Frame) -> Known:
        known = frame.variables.get(node.id) or self._global(node.id)
        return known or (NOTHING if node.id in frame.module.imports or hasattr(builtins, node.id) else UNSEEN)

    def _global(self, name: str) -> Known | None:
        return instance_of(name) if name in self.symbols.classes else self.shared.get(name)

    def _attribute(self, node: ast.Attribute, frame: Frame) -> Known:
        dotted = frame.module.dotted_name(node)
        if dotted.startswith("selenium."):
            return Known(text=node.attr if ".By." in dotted else HOLE)
        if dotted in self.shared:
            return _stored(node.attr, self.shared[dotted])
        owner = self.value(node.value, frame)
        if owner.instance:
            places = (f"{name}.{node.attr}" for name in self.symbols.lineage(owner.instance))
            stored = next((self.shared[place] for place in places if place in self.shared), None)
            return _stored(node.attr, stored or self.read_property(owner, node.attr, frame))
        if dotted.count(".") == 1 and dotted.startswith(("context.", "self.")):
            return _stored(node.attr, None)
        if owner is NOTHING and _is_imported(node, frame) and (known := self._global(node.attr)):
            return known
        own = self.read_property(owner, node.attr, frame) if not owner.locator else None
        return own or self.collected.browser.attribute(owner, node.attr) or owner

    def _joinedstr(self, node: ast.JoinedStr, frame: Frame) -> Known:
        return _concatenated(
            [self.value(getattr(p, "value", p) if isinstance(p, ast.FormattedValue) else p, frame) for p in node.values]
        )

    def _binop(self, node: ast.BinOp, frame: Frame) -> Known:
        sides = [self.value(node.left, frame), self.value(node.right, frame)]
        is_text = isinstance(node.op, ast.Add) and not all(BARE_NUMBER.fullmatch(side.text) for side in sides)
        return _concatenated(sides) if is_text else join(sides)._replace(text=HOLE)

    def _tuple(self, node: ast.Tuple, frame: Frame) -> Known:
        items = [self.value(item, frame) for item in node.elts]
        if self._note_locator(node.elts, items, frame):
            return Known(locator=items[1].text)
        return join(items)._replace(many=True, text=HOLE)

    def _list(self, node: ast.AST, frame: Frame) -> Known:
        return self._mixed(node, frame)._replace(many=True)

    _set = _dict = _list

    def _subscript(self, node: ast.Subscript, frame: Frame) -> Known:
        whole, index = self.value(node.value, frame), self.value(node.slice, frame)
        item = whole._replace(text=HOLE, many=whole.many and isinstance(node.slice, ast.Slice))
        return depending_on(item, index) if index.reads else item

    def _compare(self, node: ast.Compare, frame: Frame) -> Known:
        left, *others = (self.value(side, frame) for side in (node.left, *node.comparators))
        in_text = isinstance(node.ops[0], ast.In) and not others[0].many and bool(others[0].reads)
        if in_text and left.text == "":
            return NOTHING  # every text holds the empty one
        is_whole_reading = left.reads and not isinstance(node.left, ast.Name)  # a name may be one character of it
        is_reversed = isinstance(node.ops[0], ast.In) and is_whole_reading and HOLE not in others[0].text
        loose = bool(is_reversed or (in_text and BARE_NUMBER.fullmatch(left.text)))
        return join([left, *others])._replace(text=HOLE, locator=None, many=False, loose=loose)

    def _listcomp(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp, frame: Frame) -> Known:
        filters = []
        for loop in node.generators:
            self.assign(loop.target, self.value(loop.iter, frame)._replace(many=False, text=HOLE), frame)
            filters += [self.value(test, frame) for test in loop.ifs]
        parts = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        return depending_on(join([self.value(part, frame) for part in parts]), join(filters))._replace(
            many=True, text=HOLE
        )

    _setcomp = _generatorexp = _dictcomp = _listcomp

    def _lambda(self, node: ast.Lambda, frame: Frame) -> Known:
        """Taken as called at once. In step code, its argument is nearly always the driver."""
        frame.variables |= {argument.arg: frame.variables.get(argument.arg, DRIVER) for argument in node.args.args}
        return self.value(node.body, frame)

    def _namedexpr(self, node: ast.NamedExpr, frame: Frame) -> Known:
        self.assign(node.target, value := self.value(node.value, frame), frame)
        return value

    def _call(self, node: ast.Call, frame: Frame) -> Known:
        dotted, name = frame.module.dotted_name(node.func), frame.module.called_name(node)
        self.collected.calls[node] = dotted, frame.module
        arguments = [self.value(argument, frame) for argument in (*node.args, *(k.value for k in node.keywords))]
        self._note_locator(node.args, arguments, frame)
        if subject := _expected_of(node):
            self._expectation(node, self.value(subject, frame), arguments, frame)
            return NOTHING
        owner = self.value(node.func.value, frame) if isinstance(node.func, ast.Attribute) else NOTHING
        if (result := self.call_own_code(node, owner, arguments, frame)) is not None:
            return result
        if ASSERTING_CALL.fullmatch(name):
            self._assertion(node, name, arguments, frame)
            return NOTHING
        root = dotted.partition(".")[0]
        if root == "selenium":
            return self.collected.browser.function(dotted, arguments)
        if isinstance(node.func, ast.Attribute) and not _is_imported(node.func, frame):
            return self._method(node, node.func, UNSEEN if owner.instance else owner, arguments, frame)
        if root in IMPURE_MODULES:
            return join([*arguments, UNSEEN])
        if root in sys.stdlib_module_names or root in MATCHER_LIBRARIES or hasattr(builtins, root):
            return _derived(name, arguments)
        self.collected.unseen_calls += 1
        return join([*arguments, UNSEEN])._replace(text=HOLE)

    def _assertion(self, call: ast.Call, name: str, arguments: Sequence[Known], frame: Frame) -> None:
        if always_fails(call, frame.module):
            self.collected.failure(CheckKind.ASSERTION, call, frame, "AssertionError")
            return
        before_the_message = 1 if name in ONE_VALUE_ASSERTIONS else 2 if name.startswith("assert") else None
        checked = join(arguments[:before_the_message] or [UNSEEN])
        self.collected.check(CheckKind.ASSERTION, call, checked, frame, "AssertionError")

    def _expectation(self, call: ast.Call, subject: Known, arguments: Sequence[Known], frame: Frame) -> None:
        is_of_the_page = subject.locator is not None or subject is UNSEEN
        matcher = frame.module.called_name(call)
        seen = (
            self.collected.browser.answer(subject, matcher, arguments)
            if is_of_the_page
            else join([subject, *arguments])
        )
        self.collected.check(CheckKind.ASSERTION, call, seen, frame, "AssertionError")

    def _method(
        self, call: ast.Call, method: ast.Attribute, owner: Known, arguments: Sequence[Known], frame: Frame
    ) -> Known:
        name = method.attr
        if name in ("until", "until_not") and arguments:
            self.collected.check(CheckKind.WAIT, call, arguments[0], frame, *SELENIUM_ERRORS)
            return arguments[0]
        if (result := self.collected.browser.method(owner, name, arguments, frame.module.evidence(call))) is not None:
            if name == "find_element":
                self.collected.check(CheckKind.LOOKUP, call, result, frame, *SELENIUM_ERRORS)
            return result
        if name in CHANGE_IN_PLACE:
            self.assign(method.value, join(arguments)._replace(many=True), frame, adding=True)
        elif owner is UNSEEN or owner is DRIVER:
            self.collected.unseen_calls += 1
            return join([*arguments, UNSEEN])
        return _derived(name, [owner, *arguments])

    def _note_locator(self, nodes: Sequence[ast.expr], values: Sequence[Known], frame: Frame) -> bool:
        is_locator = len(nodes) == 2 and ".By." in f".{frame.module.dotted_name(nodes[0])}"
        if is_locator:
            self.collected.locators.append(f"{ast.unparse(nodes[0]).rpartition('.')[2].lower()}={values[1].text}")
        return is_locator


def _stored(attribute: str, known: Known | None) -> Known:
    """A browser that some library made is still a browser."""
    is_vague = known is None or (known.locator is None and not known.instance and UNSEEN.reads <= known.reads)
    return DRIVER if is_vague and HOLDS_A_BROWSER.search(attribute) else known or UNSEEN


def _expected_of(call: ast.Call) -> ast.expr | None:
    """The subject in `expect(subject).to_be_visible()` or `assert_that(subject).is_equal_to(1)`."""
    match call.func:
        case ast.Attribute(value=ast.Call(func=ast.Name(id="expect" | "assert_that"), args=[subject, *_])):
            return subject
    return None


def _is_imported(node: ast.expr, frame: Frame) -> bool:
    while isinstance(node, ast.Attribute):
        node = node.value
    return isinstance(node, ast.Name) and node.id in frame.module.imports and node.id not in frame.variables


def _concatenated(parts: Sequence[Known]) -> Known:
    whole, text = join(parts), "".join(part.text for part in parts)[:5000]
    return whole._replace(text=text, literals=whole.literals | {text} if HOLE not in text else whole.literals)


def _derived(function: str, inputs: Sequence[Known]) -> Known:
    if function in KEEP_TEXT and inputs:
        return inputs[0]
    result = join(inputs)._replace(text=HOLE)
    return result._replace(many=function in GIVE_MANY or (result.many and function not in ("join", "len")))
