"""Models what reading a variable, an attribute or a container gives, and what writing one changes."""

import ast
import builtins
import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Collection
from itertools import count

from scoring.analysis.flow.abstract import (
    CONTEXT,
    DRIVER,
    NOTHING,
    UNSEEN,
    Known,
    callable_of,
    depending_on,
    instance_of,
    item_of,
    join,
    made_from,
)
from scoring.analysis.flow.collected import Collected
from scoring.analysis.flow.frames import CallFrame
from scoring.analysis.flow.symbols import Symbols
from scoring.analysis.steps.modules import Function, Module

HOLDS_A_BROWSER = re.compile(r"driver|browser|^page$")
HAS_ONLY_CONSTANTS = {*sys.stdlib_module_names, "selenium", "behave"} - {"os", "sys"}


class Memory(ABC):
    """This is the first layer of the interpreter. Each later one implements what an earlier one leaves abstract."""

    def __init__(self, symbols: Symbols, step_functions: Collection[Function]) -> None:
        self.collected = Collected()
        self.symbols = symbols
        self.shared: dict[str, Known] = {}
        """This has module variables and attributes: `context.total`, a class's `Cart.total`, an object's `7.total`."""
        self._step_functions = step_functions
        self._added: dict[int, Known] = {}
        """This holds what was put into each container after it was made."""
        self._numbers = count()

    @abstractmethod
    def value(self, node: ast.AST, frame: CallFrame) -> Known: ...

    @abstractmethod
    def invoke(self, callee: Known, frame: CallFrame, /, *positional: Known, **named: Known) -> Known:
        """Calls a value, and returns the result."""

    def new_container(self, contents: Known) -> Known:
        return contents._replace(containers=contents.containers | {next(self._numbers)})

    def new_object(self, name: str) -> Known:
        return instance_of(name)._replace(objects=frozenset({next(self._numbers)}))

    def add_to(self, container: Known, value: Known) -> None:
        for number in container.containers:
            self._added[number] = made_from(self._added.get(number, NOTHING), value)

    def as_it_is_now(self, value: Known) -> Known:
        return join([value, *(self._added[number] for number in sorted(value.containers) if number in self._added)])

    def read_name(self, name: str, frame: CallFrame) -> Known:
        known = frame.variable(name)
        if known is not None:
            return self.as_it_is_now(known)
        dotted = frame.module.imports.get(name, name)
        if name in frame.module.imports and dotted.partition(".")[0] in HAS_ONLY_CONSTANTS:
            return NOTHING
        known = self.read_global(dotted, frame)
        if known is not None:
            return known
        return NOTHING if hasattr(builtins, name) else UNSEEN

    def read_global(self, dotted: str, frame: CallFrame) -> Known | None:
        """Returns None if no module of the project defines it."""
        modules, _, name = dotted.rpartition(".")
        module_name = modules.rpartition(".")[2]
        if module_name and module_name not in self.symbols.module_names:
            return None
        if name in self.symbols.classes:
            return instance_of(name)
        if name in self.shared:
            return self._changed_out_of_sight(name, self.as_it_is_now(self.shared[name]))
        functions = [found for found in self.symbols.functions.get(name, ()) if found[1] not in self.symbols.class_of]
        if not functions:
            return None
        # Several modules may have a function of one name.
        module, function = max(
            reversed(functions), key=lambda found: (found[0].name in modules.split("."), found[0] is frame.module)
        )
        return callable_of(module, function)

    def read_attribute(self, owner: Known, name: str, frame: CallFrame) -> Known:
        """The owner is the context, or one of the project's classes or their objects."""
        assert owner.instance
        own = [self.shared[place] for place in self._places(owner, name) if place in self.shared]
        if own:
            known = self.as_it_is_now(join(own))
            is_the_context = owner.instance == CONTEXT.instance
            if not is_the_context and (not owner.objects or self.symbols.has_a_foreign_base(owner.instance)):
                known = self._changed_out_of_sight(name, known)
            if not owner.objects:
                known = self._through_descriptor(known, owner, frame)
            return browser_if_so_named(name, known)
        inherited = self._class_attribute(owner.instance, name)
        if inherited is not None:
            known = self._changed_out_of_sight(name, inherited)
            return browser_if_so_named(name, self._through_descriptor(known, owner, frame))
        for module, method in self.symbols.methods(owner.instance, name):
            if is_a_property(module, method):
                return browser_if_so_named(name, self.invoke(bound(module, method, owner), frame))
            return bound(module, method, owner)
        return browser_if_so_named(name, UNSEEN)

    def method_of(self, owner: Known, name: str) -> Known | None:
        """Returns None unless the owner's class is the project's own, and has such a method."""
        for module, method in self.symbols.methods(owner.instance or "", name):
            return bound(module, method, owner)
        return None

    def assign(self, target: ast.expr, value: Known, frame: CallFrame) -> None:
        if value.locator != DRIVER.locator:
            value = depending_on(value, frame.guard)
        match target:
            case ast.Tuple(elts=items) | ast.List(elts=items):
                for item in items:
                    self.assign(item, item_of(value), frame)
            case ast.Starred(value=inner):
                self.assign(inner, value, frame)
            case ast.Subscript(value=container, slice=key):
                key_read = self.value(key, frame)
                contents = depending_on(value, key_read) if key_read.reads else value
                self.change(container, self.value(container, frame), contents, frame)
            case ast.Name(id=name):
                frame.expressions.pop(name, None)
                self._store(frame.declared.get(name, frame.scope.variables), name, value, frame.branching)
            case ast.Attribute():
                self._assign_attribute(target, value, frame, frame.branching)

    def change(self, node: ast.expr, container: Known, contents: Known, frame: CallFrame) -> None:
        """Notes that something is put into a container, or taken out of it."""
        contents = self.collected.record(node, depending_on(made_from(contents), frame.guard), frame)
        if container.containers:
            self.add_to(container, contents)
        elif isinstance(node, ast.Name):
            variables = frame.scope.holding(node.id) or self.shared
            variables[node.id] = made_from(container, contents)
        elif isinstance(node, ast.Attribute):
            self.assign(node, made_from(container, contents), frame)

    def set_field(self, owner: Known, name: str, value: Known, *, keep_old: bool = False) -> None:
        places = self._places(owner, name)
        for place in places:
            self._store(self.shared, place, value, keep_old or len(places) > 1)

    def make_attributes_unknown(self, owner: Known) -> None:
        """Notes that any attribute of the owner may have been set to anything."""
        prefixes = tuple(self._places(owner, ""))
        for place, value in self.shared.items():
            if place.startswith(prefixes) and value.locator is None:
                self.shared[place] = depending_on(value, UNSEEN)

    def _assign_attribute(self, target: ast.Attribute, value: Known, frame: CallFrame, keep_old: bool) -> None:
        owner = self.value(target.value, frame)
        if owner.instance and self._calls_a_setter(owner, target.attr, value, frame):
            return
        value = self.collected.record(target, value, frame)
        if owner.instance:
            self.set_field(owner, target.attr, value, keep_old=keep_old)
            return
        place = frame.module.dotted_name(target)
        if (owner.is_unknown or owner.locator is not None) and not place.startswith(("context.", "self.")):
            self.collected.note_unseen_call(frame, value)  # a library's setter may type
        self.add_to(owner, value)
        self._store(self.shared, place, value, keep_old)

    def _calls_a_setter(self, owner: Known, name: str, value: Known, frame: CallFrame) -> bool:
        """Page objects type through properties and descriptors."""
        assert owner.instance
        for module, method in self.symbols.methods(owner.instance, name):
            if any(module.dotted_name(decorator).endswith(".setter") for decorator in method.decorator_list):
                self.invoke(bound(module, method, owner), frame, value)
                return True
        descriptor = self._class_attribute(owner.instance, name) or NOTHING
        setter = self.method_of(descriptor, "__set__")
        if setter:
            self.invoke(setter, frame, owner, value)
            return True
        is_intercepted = self.method_of(owner, "__setattr__") or self.symbols.has_a_foreign_base(owner.instance)
        is_from_outside = not frame.active or frame.active[-1] not in self.symbols.class_of
        if descriptor.is_unknown or (is_intercepted and is_from_outside):
            self.collected.note_unseen_call(frame, value)
        return False

    def _through_descriptor(self, attribute: Known, owner: Known, frame: CallFrame) -> Known:
        getter = self.method_of(attribute, "__get__")
        if getter:
            return self.invoke(getter, frame, owner, UNSEEN)
        return attribute

    def _class_attribute(self, owner: str, name: str) -> Known | None:
        for known in self.symbols.lineage(owner):
            if f"{known}.{name}" in self.shared:
                return self.as_it_is_now(self.shared[f"{known}.{name}"])
        return None

    def _changed_out_of_sight(self, name: str, value: Known) -> Known:
        """A function that no step calls may still run, as a server's handler does, and change the value."""
        if value.instance or value.locator is not None:
            return value
        for writer in self.symbols.writers.get(name, ()):
            if writer not in self.collected.functions and writer not in self._step_functions:
                return depending_on(made_from(value), UNSEEN)
        return value

    @staticmethod
    def _places(owner: Known, name: str) -> list[str]:
        if not owner.objects:
            return [f"{owner.instance}.{name}"]
        return [f"{number}.{name}" for number in sorted(owner.objects)]

    @staticmethod
    def _store(variables: dict[str, Known], name: str, value: Known, keep_old: bool) -> None:
        if keep_old and name in variables:
            value = join([variables[name], value])
        variables[name] = value


def bound(module: Module, method: Function, owner: Known) -> Known:
    """Returns a method as it is read from an object, or from its class."""
    decorators = {module.dotted_name(decorator) for decorator in method.decorator_list}
    if "classmethod" in decorators:
        return callable_of(module, method, owner._replace(objects=frozenset()))
    is_the_class = bool(owner.instance) and not owner.objects
    if "staticmethod" in decorators or is_the_class:
        return callable_of(module, method)
    return callable_of(module, method, owner)


def is_a_property(module: Module, method: Function) -> bool:
    return any(module.dotted_name(decorator).endswith("property") for decorator in method.decorator_list)


def browser_if_so_named(attribute: str, known: Known) -> Known:
    """A browser that some library made is still a browser."""
    is_vague = known.locator is None and not known.instance and known.is_unknown
    if is_vague and HOLDS_A_BROWSER.search(attribute):
        return DRIVER
    return known
