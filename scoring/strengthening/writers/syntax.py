"""Spells Playwright's calls and values as one file does, in Python or in a script."""

import ast
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from scoring.analysis.steps.modules import Function, Module
from scoring.runners.playwright.translation.nodes import Script
from scoring.strengthening.changes import Splice
from scoring.strengthening.pages.queries import Answer
from scoring.strengthening.reading.source import indent_of, written
from scoring.strengthening.reading.style import Style, commonest

LONGEST_LINE = 120
SPECIAL_IN_A_PATTERN = re.compile(r"[\\^$.|?*+()\[\]{}]")


def code_for(answer: Answer, names: Mapping[Answer, str], literal: Callable[[object], str]) -> str:
    """Returns the name that stands for the answer, or else its literal. The items of a list are treated alike."""
    if isinstance(answer, tuple) and answer not in names:
        return f"[{', '.join(code_for(item, names, literal) for item in answer)}]"
    return names.get(answer) or literal(answer)


class Syntax(ABC):
    """A syntax serves one change, since it collects the imports that the change needs."""

    imports: list[Splice]
    ending = ""
    """This ends a statement."""
    is_in_a_new_function = False
    """The code is only written like that of `function`, and has none of its names."""

    def __init__(self, module: Module, function: Function) -> None:
        self.module = module
        self.function = function
        self.awaiting = "await " if isinstance(function, ast.AsyncFunctionDef) else ""

    @abstractmethod
    def literal(self, value: object) -> str: ...

    @abstractmethod
    def pattern(self, text: str, before: str, after: str) -> str:
        """Returns a regular expression that has the text as it is, between two pieces of a pattern."""

    @abstractmethod
    def call(self, method: str, *arguments: str, **options: object) -> str:
        """The method has its Python name, and the arguments are code."""

    @abstractmethod
    def expect(self) -> str:
        """Returns the name of Playwright's `expect`, and imports it if the file lacks it."""

    @property
    def indent(self) -> str:
        """Returns one level of indentation."""
        body = (indent_of(node, self.module) for node in self.function.body if node.lineno > self.function.lineno)
        return next(body, "").removeprefix(indent_of(self.function, self.module)) or "    "

    def with_a_list(self, code: str, items: Sequence[str]) -> list[str]:
        """Gives each item a line, if the code that holds their list is too long for one."""
        before, listed, after = code.rpartition(f"[{', '.join(items)}]")
        if not listed or len(code) + 2 * len(self.indent) <= LONGEST_LINE:
            return [code]
        return [f"{before}[", *(f"{self.indent}{item}," for item in items), f"]{after}"]


class PythonSyntax(Syntax):
    def __init__(self, module: Module, function: Function, modules: Sequence[Module]) -> None:
        super().__init__(module, function)
        self.style = Style(module, modules)
        self.imports = self.style.imports

    def literal(self, value: object) -> str:
        return self.style.literal(value)

    def pattern(self, text: str, before: str, after: str) -> str:
        quote = self.style.quote
        escaped = SPECIAL_IN_A_PATTERN.sub(r"\\\g<0>", text).replace(quote, f"\\{quote}")
        return f"{self.style.name('re')}.compile(r{quote}{before}{escaped}{after}{quote})"

    def call(self, method: str, *arguments: str, **options: object) -> str:
        named = (f"{name}={self.literal(value)}" for name, value in options.items())
        return f"{method}({', '.join([*arguments, *named])})"

    def expect(self) -> str:
        imported = (node for node in self.function.body if isinstance(node, ast.ImportFrom))
        if not self.is_in_a_new_function and any(alias.name == "expect" for node in imported for alias in node.names):
            return "expect"
        return self.style.name(f"playwright.{'async_api' if self.awaiting else 'sync_api'}.expect")


class ScriptSyntax(Syntax):
    def __init__(self, module: Script, function: Function) -> None:
        super().__init__(module, function)
        self.imports = []
        statements = (written(node, module) for node in ast.walk(function) if isinstance(node, ast.Expr | ast.Assert))
        self.ending = commonest((";" if code.endswith(";") else "" for code in statements if code), ";")

    @cached_property
    def quote(self) -> str:
        marks = (written(node, self.module)[:1] for node in self.module.nodes if isinstance(node, ast.Constant))
        return commonest((mark for mark in marks if mark in ("'", '"')), "'")

    def literal(self, value: object) -> str:
        if isinstance(value, tuple | list):
            return f"[{', '.join(map(self.literal, value))}]"
        if isinstance(value, dict):
            return self._object(value)
        code = json.dumps(value, ensure_ascii=False)
        if not isinstance(value, str):
            return code
        others = "'\"".replace(self.quote, "")
        quote = others if value.count(self.quote) > value.count(others) else self.quote
        return quote + code[1:-1].replace('\\"', '"').replace(quote, f"\\{quote}") + quote

    def pattern(self, text: str, before: str, after: str) -> str:
        escaped = SPECIAL_IN_A_PATTERN.sub(r"\\\g<0>", text).replace("/", r"\/")
        return f"/{before}{escaped}{after}/"

    def call(self, method: str, *arguments: str, **options: object) -> str:
        name = re.sub(r"_(url|.)", lambda found: found[1].upper(), method.replace("not_", "not."))
        return f"{name}({', '.join([*arguments, *([self._object(options)] if options else [])])})"

    def expect(self) -> str:
        """Where a file gets its `test` from a file of fixtures, that may have no `expect`."""
        source = self.module.source
        if not re.search(r"\bexpect\b[^(]*\}\s*(from|=)|\bexpect\(", source):
            self.imports.append(self._import_of_expect())
        return "expect"

    def _import_of_expect(self) -> Splice:
        for number, line in enumerate(self.module.lines, 1):
            if "@playwright/test" in line and re.match(r"(import|const) \{", line):
                return Splice(self.module.path, number, number + 1, (re.sub(r"\{ ?", r"\g<0>expect, ", line, count=1),))
        package = self.literal("@playwright/test")
        if re.search(r"^import\b", self.module.source, re.MULTILINE):
            line = f"import {{ expect }} from {package}{self.ending}"
        else:
            line = f"const {{ expect }} = require({package}){self.ending}"
        first = next((n for n, text in enumerate(self.module.lines, 1) if text.startswith(("import", "const"))), 1)
        return Splice(self.module.path, first, first, (line,))

    def _object(self, entries: Mapping[str, object]) -> str:
        keys = (key if key.isidentifier() else self.literal(key) for key in entries)
        inner = ", ".join(f"{key}: {self.literal(value)}" for key, value in zip(keys, entries.values(), strict=True))
        is_tight = re.search(r"\(\{\w", self.module.source) and not re.search(r"\(\{ \w", self.module.source)
        return f"{{{inner}}}" if is_tight or not inner else f"{{ {inner} }}"


def syntax_of(module: Module, function: Function, modules: Sequence[Module]) -> Syntax:
    return ScriptSyntax(module, function) if isinstance(module, Script) else PythonSyntax(module, function, modules)
