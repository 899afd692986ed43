"""Writes a query and its answer as Python."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from scoring.analysis.steps.modules import Function
from scoring.strengthening.phrasing import state_of
from scoring.strengthening.queries import Answer, Aspect, Query, stored_data
from scoring.strengthening.style import Style

READS = {
    Aspect.TEXT: "{0}.text",
    Aspect.VALUE: "{0}.get_attribute({value})",
    Aspect.ATTRIBUTE: "{0}.get_attribute({detail})",
    Aspect.SELECTED: "{0}.is_selected()",
    Aspect.ENABLED: "{0}.is_enabled()",
    Aspect.VISIBLE: "{0}.is_displayed()",
    Aspect.CLASS: "{detail} in {0}.get_attribute({classes}).split()",
}
LONGEST_LINE = 120
INDENT = "    "


class Writer(NamedTuple):
    style: Style
    driver: str
    function: Function | None = None
    names: Mapping[Answer, str] = {}
    """This holds the code that stands for a value, such as a step's parameter."""

    def assertion(
        self, query: Query, answer: Answer, element: str | None = None, accessor: str | None = None
    ) -> list[str]:
        """`element` is a variable that holds it already, and `accessor` the suite's own code for the answer."""
        if accessor:
            return self._equal(accessor, self._expected(answer), query.words)
        if query.aspect is Aspect.STORED:
            return self._of_storage(query, answer)
        if query.many:
            return self._of_many(query, answer)
        found = element or f"{self.driver}.find_element({self.style.locator(query.selector)})"
        if isinstance(answer, bool):
            return self._of_state(query, answer, found, is_variable=bool(element))
        if element and query.aspect is Aspect.TEXT:
            return self._equal(f"{element}.text", self._expected(answer), query.words)
        words = f"{query.words} {query.detail}".strip()
        name = self._variable(words, query.aspect)
        reading = [f"{name} = {self.read(query, found)}"]
        if len(INDENT + reading[0]) > LONGEST_LINE and not element:
            element = self._variable("element", "found")
            reading = [f"{element} = {found}", f"{name} = {self.read(query, element)}"]
        return [*reading, *self._equal(name, self._expected(answer), words)]

    def read(self, query: Query, element: str) -> str:
        strings = {"detail": query.detail, "value": "value", "classes": "class"}
        return READS[query.aspect].format(element, **{key: self.style.string(text) for key, text in strings.items()})

    def _of_state(self, query: Query, answer: bool, found: str, *, is_variable: bool) -> list[str]:
        name = found if is_variable else self._variable(query.words, "element")
        read = self.read(query, name)
        if answer:
            test = read
        elif query.detail:
            test = read.replace(" in ", " not in ", 1)
        else:
            test = f"not {read}"
        message = f"Expected the {query.words} to {state_of(query, answer)}".replace('"', "'")
        assertion = self._assert([test], self.style.string(message))
        if is_variable:
            return assertion
        return [f"{name} = {found}", *assertion]

    def _of_many(self, query: Query, answer: Answer) -> list[str]:
        name = self._variable(query.words, "found")
        lookup = f"{name} = {self.driver}.find_elements({self.style.locator(query.selector)})"
        if not (isinstance(answer, tuple) and answer):
            count = self.names.get(answer) or str(answer or 0)
            return [lookup, *self._equal(f"len({name})", count, f"number of {query.words}")]
        noun = query.detail or query.aspect.value
        if isinstance(answer[0], str):
            noun += "s"
        values = self._variable(noun, "found")
        expected = self._expected(answer)
        if len(set(answer)) == 1 and len(answer) > 2 and answer not in self.names:
            expected = f"{self._expected(answer[:1])} * {len(answer)}"
        reading = f"{values} = [{self.read(query, 'element')} for element in {name}]"
        return [lookup, reading, *self._equal(values, expected, query.words, [*map(self._expected, answer)])]

    def _of_storage(self, query: Query, answer: Answer) -> list[str]:
        words = f"stored {query.words}"
        name = self._variable(words, "value")
        script = f"{{...{query.detail}}}" if query.many else f"{query.detail}.getItem({query.selector!r})"
        lookup = f"{name} = {self.driver}.execute_script({self.style.string(f'return {script};')})"
        data = dict(zip(query.names, answer, strict=True)) if isinstance(answer, tuple) else stored_data(str(answer))
        if data is None:
            expected = "None" if answer is False else self._expected(answer)
            return [lookup, *self._equal(name, expected, words)]
        literal = self.style.literal
        if isinstance(data, dict):
            items = [literal({key: value})[1:-1] for key, value in data.items()]
        else:
            items = [literal(item) for item in data]
        actual = name if query.many else f"{self.style.name('json')}.loads({name})"
        return [lookup, *self._equal(actual, literal(data), words, items)]

    def _variable(self, words: str, suffix: str) -> str:
        return self.style.variable(words, suffix, self.function)

    def _expected(self, answer: Answer) -> str:
        if isinstance(answer, tuple) and answer not in self.names:
            return f"[{', '.join(map(self._expected, answer))}]"
        return self.names.get(answer) or self.style.literal(answer)

    def _equal(self, actual: str, expected: str, words: str, items: list[str] | None = None) -> list[str]:
        """`items` are those of `expected`, to give each a line if they need it."""
        shown = re.sub(r".*\.loads\((.*)\)", r"\1", actual)
        if not actual.startswith("len("):
            shown += "!r"
        message = f"f{self.style.quote}Unexpected {words}: {{{shown}}}{self.style.quote}"
        operator = "is" if expected == "None" else "=="
        test = [f"{actual} {operator} {expected}"]
        if items and expected[0] in "[{" and expected[-1] in "]}" and len(test[0]) > LONGEST_LINE - 20:
            test = [f"{actual} == {expected[0]}", *(f"{INDENT}{item}," for item in items), expected[-1]]
        return self._assert(test, message)

    def _assert(self, test: list[str], message: str) -> list[str]:
        *above, last = [f"assert {test[0]}", *test[1:]]
        if not self.style.explains_asserts:
            return [*above, last]
        line = f"{last}, {message}"
        if len(line) + len(INDENT) <= LONGEST_LINE:
            return [*above, line]
        return [*above, f"{last}, (", f"{INDENT}{message}", ")"]
