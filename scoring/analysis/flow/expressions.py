"""Evaluates expressions, other than calls, to what is known of them."""

import ast
import re
from abc import abstractmethod
from collections.abc import Callable, Sequence

from scoring.analysis.flow import matchers
from scoring.analysis.flow.abstract import (
    DRIVER,
    NOTHING,
    UNSEEN,
    Known,
    callable_of,
    depending_on,
    item_of,
    join,
    literal,
    made_from,
)
from scoring.analysis.flow.frames import CallFrame
from scoring.analysis.flow.memory import Memory, bound, browser_if_so_named, is_a_property
from scoring.analysis.flow.strings import PERCENT_FIELD, concatenated, percent_formatted
from scoring.analysis.steps.modules import children
from scoring.model.data_flow import HOLE, CheckKind, Source

ITEM_ERRORS = ("IndexError", "KeyError", "LookupError", "TypeError", "ValueError")
BARE_NUMBER = re.compile(r"-?\d+(\.\d+)?")


class Expressions(Memory):
    last_comparison: tuple[ast.Compare, Known, Known] | None = None
    """This is the comparison that was evaluated last, with its first two sides."""

    @abstractmethod
    def call(self, node: ast.Call, frame: CallFrame, *, is_chained: bool = False) -> Known:
        """A call is chained if an attribute of its result is read at once."""

    def value(self, node: ast.AST, frame: CallFrame) -> Known:
        if isinstance(node, ast.Call):
            return self.call(node, frame)
        method_name = f"_{type(node).__name__.lower()}"
        evaluate: Callable[[ast.AST, CallFrame], Known] = getattr(self, method_name, self._made_from_children)
        return evaluate(node, frame)

    def owner_of(self, node: ast.Attribute, frame: CallFrame) -> Known:
        if isinstance(node.value, ast.Call):
            return self.call(node.value, frame, is_chained=True)
        return self.value(node.value, frame)

    def note_locator(self, nodes: Sequence[ast.expr], values: Sequence[Known], frame: CallFrame) -> bool:
        is_locator = len(nodes) == 2 and ".By." in f".{frame.module.dotted_name(nodes[0])}"
        if is_locator:
            strategy = ast.unparse(nodes[0]).rpartition(".")[2].lower()
            self.collected.locators.append(f"{strategy}={values[1].text}")
        return is_locator

    def note_item_lookup(self, node: ast.expr, whole: Known, frame: CallFrame) -> None:
        """Taking an item from a list of elements, or from what is stored, fails where there is none."""
        is_stored = {read.source for read in whole.reads} == {Source.STORAGE}
        if frame.step_type == "then" and whole.reads and (is_stored or (whole.many and whole.locator)):
            self.collected.check(CheckKind.LOOKUP, node, Known(whole.reads), frame, *ITEM_ERRORS)

    def _made_from_children(self, node: ast.AST, frame: CallFrame) -> Known:
        return made_from(*(self.value(child, frame) for child in children(node)))

    def _constant(self, node: ast.Constant, _frame: CallFrame) -> Known:
        return literal(node.value)

    def _name(self, node: ast.Name, frame: CallFrame) -> Known:
        return self.read_name(node.id, frame)

    def _await(self, node: ast.Await | ast.Starred | ast.FormattedValue, frame: CallFrame) -> Known:
        return self.value(node.value, frame)

    _starred = _formattedvalue = _await

    def _attribute(self, node: ast.Attribute, frame: CallFrame) -> Known:
        dotted = frame.module.dotted_name(node)
        if dotted.startswith("selenium."):
            return Known(text=node.attr if ".By." in dotted else HOLE)
        owner = self.owner_of(node, frame)
        if owner.fluent:
            matchers.follow_chained_attribute(node, owner, frame, self.collected)
            return owner
        if owner.instance:
            return self.read_attribute(owner, node.attr, frame)
        if dotted in self.shared:
            return browser_if_so_named(node.attr, self.as_it_is_now(self.shared[dotted]))
        if belongs_to_a_module(node, owner, frame):
            return self.read_global(dotted, frame) or owner
        if node.attr in matchers.STARTING_WORDS:
            return owner._replace(fluent=True)
        if dotted.count(".") == 1 and dotted.startswith(("context.", "self.")):
            return browser_if_so_named(node.attr, UNSEEN)
        return self._attribute_of_any_value(node, owner, frame)

    def _attribute_of_any_value(self, node: ast.Attribute, owner: Known, frame: CallFrame) -> Known:
        if not owner.locator:
            for module, method in self.symbols.functions.get(node.attr, ()):
                if is_a_property(module, method):
                    return self.invoke(bound(module, method, UNSEEN), frame)
        seen = self.collected.browser.attribute(owner, node.attr)
        if seen is None:
            if owner.locator == DRIVER.locator:
                # Any other attribute of the driver is a reading that we do not know.
                return depending_on(owner, UNSEEN)
            return owner
        if node.attr == "alert":
            self.collected.check(CheckKind.LOOKUP, node, seen, frame, "NoAlertPresentException", "WebDriverException")
        return seen

    def _joinedstr(self, node: ast.JoinedStr, frame: CallFrame) -> Known:
        return concatenated([self.value(part, frame) for part in node.values])

    def _binop(self, node: ast.BinOp, frame: CallFrame) -> Known:
        left = self.value(node.left, frame)
        right = self.value(node.right, frame)
        if isinstance(node.op, ast.Mod) and PERCENT_FIELD.search(left.text):
            return percent_formatted(left, right)
        are_numbers = BARE_NUMBER.fullmatch(left.text) and BARE_NUMBER.fullmatch(right.text)
        if isinstance(node.op, ast.Add) and not are_numbers and not (left.many or right.many):
            return concatenated([left, right])
        return made_from(left, right)

    def _boolop(self, node: ast.BoolOp, frame: CallFrame) -> Known:
        result = self.value(node.values[0], frame)
        for operand in node.values[1:]:
            with frame.decided_by(result):
                result = made_from(result, self.value(operand, frame))
        return result

    def _ifexp(self, node: ast.IfExp, frame: CallFrame) -> Known:
        decider = self.value(node.test, frame)
        with frame.decided_by(decider):
            return depending_on(made_from(self.value(node.body, frame), self.value(node.orelse, frame)), decider)

    def _tuple(self, node: ast.Tuple | ast.List | ast.Set, frame: CallFrame) -> Known:
        items = [self.value(item, frame) for item in node.elts]
        if self.note_locator(node.elts, items, frame):
            return Known(locator=items[1].text)
        whole = made_from(*items)._replace(many=True)
        if not any(isinstance(item, ast.Starred) for item in node.elts):
            whole = whole._replace(entries=tuple((str(position), item) for position, item in enumerate(items)))
        if isinstance(node, ast.Tuple):
            return whole
        return self.new_container(whole)

    _list = _set = _tuple

    def _dict(self, node: ast.Dict, frame: CallFrame) -> Known:
        keys = [self.value(key, frame) if key else NOTHING for key in node.keys]
        values = [self.value(value, frame) for value in node.values]
        whole = made_from(*keys, *values)._replace(many=True)
        if all(HOLE not in key.text for key in keys):
            whole = whole._replace(entries=tuple(zip((key.text for key in keys), values, strict=True)))
        return self.new_container(whole)

    def _subscript(self, node: ast.Subscript, frame: CallFrame) -> Known:
        whole = self.value(node.value, frame)
        index = self.value(node.slice, frame)
        if whole.instance and whole.objects and not whole.many:
            getter = self.method_of(whole, "__getitem__")
            if getter:
                return self.invoke(getter, frame, index)
        is_a_slice = isinstance(node.slice, ast.Slice)
        if not is_a_slice:
            self.note_item_lookup(node, whole, frame)
        item = item_at(whole, index)._replace(many=whole.many and is_a_slice)
        if index.reads:
            return depending_on(item, index)
        return item

    def _compare(self, node: ast.Compare, frame: CallFrame) -> Known:
        left, *others = (self.value(side, frame) for side in (node.left, *node.comparators))
        self.last_comparison = node, left, others[0]
        if left.fluent:  # some libraries let `expect(total) == 3` assert
            self.collected.check(CheckKind.ASSERTION, node, made_from(left, *others), frame, "AssertionError")
        in_text = isinstance(node.ops[0], ast.In) and not others[0].many and bool(others[0].reads)
        if in_text and left.text == "":
            return NOTHING  # every text holds the empty one
        # A name may hold only one character of a reading.
        is_whole_reading = bool(left.reads) and not isinstance(node.left, ast.Name)
        is_reversed = isinstance(node.ops[0], ast.In) and is_whole_reading and HOLE not in others[0].text
        loose = is_reversed or (in_text and bool(BARE_NUMBER.fullmatch(left.text)))
        return depending_on(Known(loose=loose), join([left, *others]))

    def _listcomp(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp, frame: CallFrame) -> Known:
        sources = []
        filters = []
        for loop in node.generators:
            sources.append(self.value(loop.iter, frame))
            self.assign(loop.target, item_of(sources[-1]), frame)
            filters += [self.value(test, frame) for test in loop.ifs]
        parts = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        with frame.decided_by(join(filters)):
            items = depending_on(made_from(*(self.value(part, frame) for part in parts)), join(filters))
        if not items.reads:  # how many there are may still come from the page
            items = depending_on(items, join(source for source in sources if source.reads))
        return self.new_container(items._replace(many=True))

    _setcomp = _generatorexp = _dictcomp = _listcomp

    def _lambda(self, node: ast.Lambda, frame: CallFrame) -> Known:
        return callable_of(frame.module, node, closure=frame.scope)

    def _namedexpr(self, node: ast.NamedExpr, frame: CallFrame) -> Known:
        value = self.value(node.value, frame)
        self.assign(node.target, value, frame)
        return value

    def _yield(self, node: ast.Yield | ast.YieldFrom, frame: CallFrame) -> Known:
        value = self.value(node.value, frame) if node.value else NOTHING
        if frame.at_yield:
            frame.at_yield(value, frame)
        else:
            frame.returned.append(depending_on(made_from(value)._replace(many=True), frame.guard))
        return UNSEEN

    _yieldfrom = _yield


def item_at(whole: Known, key: Known) -> Known:
    """Of a table of functions, only the one that the key chooses is called."""
    item = dict(whole.entries).get(key.text)
    if item and item.functions:
        return item
    return item_of(whole)


def belongs_to_a_module(attribute: ast.Attribute, owner: Known, frame: CallFrame) -> bool:
    """An imported name may also be an object that one of the project's modules made."""
    return _is_imported(attribute, frame) and (owner is NOTHING or owner is UNSEEN)


def _is_imported(node: ast.expr, frame: CallFrame) -> bool:
    """Returns whether a dotted name starts with something that the module imports."""
    while isinstance(node, ast.Attribute):
        node = node.value
    return isinstance(node, ast.Name) and node.id in frame.module.imports and frame.variable(node.id) is None
