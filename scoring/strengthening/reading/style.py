"""Finds how a file of Python is written, so that what is added to it reads as its own."""

import ast
import builtins
import keyword
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TypeVar

from scoring.analysis.steps.modules import Function, Module
from scoring.strengthening.changes import Splice
from scoring.strengthening.reading.imports import import_of

T = TypeVar("T")

BY = "selenium.webdriver.common.by.By"
WAIT = "selenium.webdriver.support.ui.WebDriverWait"
CONDITIONS = "selenium.webdriver.support.expected_conditions"
DRIVER_METHODS = (
    "execute_script",
    "quit",
    "refresh",
    "maximize_window",
    "implicitly_wait",
    "find_element",
    "find_elements",
)
USUAL_TIMEOUT = 10


def commonest(found: Iterable[T], otherwise: T) -> T:
    return next((item for item, _ in Counter(found).most_common(1)), otherwise)


class Style:
    """A style serves one change, since it collects the imports that the change needs."""

    def __init__(self, module: Module, modules: Sequence[Module]) -> None:
        self.module = module
        self._modules = modules
        self.imports: list[Splice] = []

    @cached_property
    def quote(self) -> str:
        patterns = {node for call in self.module.calls for node in call.args if self._is_decorator(call)}
        strings = (n for n in self.module.nodes if isinstance(n, ast.Constant) and isinstance(n.value, str))
        marks = (self.module.lines[n.lineno - 1].encode()[n.col_offset :][:1] for n in strings if n not in patterns)
        return commonest((mark.decode() for mark in marks if mark in (b"'", b'"')), '"')

    @cached_property
    def explains_asserts(self) -> bool:
        return commonest((bool(node.msg) for node in self.module.nodes if isinstance(node, ast.Assert)), True)

    @cached_property
    def timeout(self) -> float:
        waits = (call for call in self.module.calls if self.module.called_name(call) == "WebDriverWait")
        given = (node.value for call in waits for node in call.args[1:2] if isinstance(node, ast.Constant))
        return commonest((seconds for seconds in given if isinstance(seconds, int | float)), USUAL_TIMEOUT)

    def driver(self, context: str | None) -> str | None:
        """Returns how a function reaches the browser, given its name for Behave's context."""
        uses = [ast.unparse(node) for module in self._modules for node in _drivers_in(module)]
        held = commonest((use.partition(".")[2] for use in uses if re.match(r"(context|ctx)\.[\w.]+$", use)), None)
        if held:
            return f"{context}.{held}" if context else None
        own = {ast.unparse(node.targets[0]) for node in self.module.tree.body if isinstance(node, ast.Assign)}
        return commonest((use for use in uses if use in own or use in self.module.imports), None)

    def string(self, text: str) -> str:
        if self.quote == '"' and '"' not in text:
            return f'"{repr(text)[1:-1]}"'
        return repr(text)

    def literal(self, value: object) -> str:
        if isinstance(value, tuple | list):
            return f"[{', '.join(map(self.literal, value))}]"
        if isinstance(value, dict):
            return f"{{{', '.join(f'{self.literal(key)}: {self.literal(item)}' for key, item in value.items())}}}"
        return self.string(value) if isinstance(value, str) else repr(value)

    def locator(self, selector: str) -> str:
        by = self.name(BY)
        uses_css_for_ids = re.search(r"""CSS_SELECTOR, ["']#[\w-]+["']""", self.module.source)
        if re.fullmatch(r"#[\w-]+", selector) and not uses_css_for_ids:
            return f"{by}.ID, {self.string(selector[1:])}"
        first_attribute = re.search(r"""\[data-[\w-]+=["']""", self.module.source)
        if first_attribute and first_attribute[0].endswith('"'):
            selector = selector.replace("'", '"')
        return f"{by}.CSS_SELECTOR, {self.string(selector)}"

    def name(self, dotted: str, alias: str | None = None) -> str:
        """Returns the name under which the file has it, and adds an import if the file has none."""
        owner, _, name = dotted.rpartition(".")
        imports = [node for node in self.module.tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
        for node in imports:
            for found in node.names:
                if found.name.rpartition(".")[2] == name:
                    return found.asname or found.name
        self.imports.append(import_of(owner, name, alias, self.module, self._modules))
        return alias or name

    def variable(self, words: str, suffix: str, function: Function | None) -> str:
        """Returns a name for a variable that hides no other name."""
        name = re.sub(r"\W|^(?=\d)", "_", words)
        scope = [*self.module.tree.body, *(ast.walk(function) if function else ())]
        taken = {getattr(node, field, None) for node in scope for field in ("id", "arg", "name")}
        taken |= {*self.module.imports, *vars(builtins), *keyword.kwlist, "context", "expected"}
        while name in taken:
            name += f"_{suffix}"
        return name

    def _is_decorator(self, call: ast.Call) -> bool:
        return self.module.lines[call.lineno - 1].lstrip().startswith("@")


def _drivers_in(module: Module) -> Iterable[ast.expr]:
    for node in module.nodes:
        match node:
            case ast.Assign([target], ast.Call(function)) if re.search(
                r"webdriver\.\w+$", module.dotted_name(function)
            ):
                yield from [target] * 100  # that outweighs any element that is asked to find others
            case ast.Call(ast.Attribute(owner, method)) if method in DRIVER_METHODS:
                yield owner
            case ast.Call(ast.Name("WebDriverWait"), [driver, *_]):
                yield driver
