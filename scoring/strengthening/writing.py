"""A probe and its answer as Python."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from scoring.analysis.steps.modules import Function
from scoring.strengthening.phrasing import state_of
from scoring.strengthening.queries import Answer, Aspect, Probe, stored_data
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
    """Code that stands for a value, such as a step's parameter."""

    def assertion(
        self, probe: Probe, answer: Answer, element: str | None = None, accessor: str | None = None
    ) -> list[str]:
        """`element` is a variable that holds it already, and `accessor` the suite's own code for the answer."""
        if accessor:
            return self._equal(accessor, self._expected(answer), probe.words)
        if probe.aspect is Aspect.STORED:
            return self._of_storage(probe, answer)
        if probe.many:
            return self._of_many(probe, answer)
        found = element or f"{self.driver}.find_element({self.style.locator(probe.selector)})"
        if isinstance(answer, bool):
            return self._of_state(probe, answer, found, is_variable=bool(element))
        if element and probe.aspect is Aspect.TEXT:
            return self._equal(f"{element}.text", self._expected(answer), probe.words)
        words = f"{probe.words} {probe.detail}".strip()
        name = self._variable(words, probe.aspect)
        reading = [f"{name} = {self.read(probe, found)}"]
        if len(INDENT + reading[0]) > LONGEST_LINE and not element:
            element = self._variable("element", "found")
            reading = [f"{element} = {found}", f"{name} = {self.read(probe, element)}"]
        return [*reading, *self._equal(name, self._expected(answer), words)]

    def read(self, probe: Probe, element: str) -> str:
        strings = {"detail": probe.detail, "value": "value", "classes": "class"}
        return READS[probe.aspect].format(element, **{key: self.style.string(text) for key, text in strings.items()})

    def _of_state(self, probe: Probe, answer: bool, found: str, *, is_variable: bool) -> list[str]:
        name = found if is_variable else self._variable(probe.words, "element")
        read = self.read(probe, name)
        test = read if answer else read.replace(" in ", " not in ", 1) if probe.detail else f"not {read}"
        message = f"Expected the {probe.words} to {state_of(probe, answer)}".replace('"', "'")
        return [*[f"{name} = {found}"] * (not is_variable), *self._assert([test], self.style.string(message))]

    def _of_many(self, probe: Probe, answer: Answer) -> list[str]:
        name = self._variable(probe.words, "found")
        lookup = f"{name} = {self.driver}.find_elements({self.style.locator(probe.selector)})"
        if not (isinstance(answer, tuple) and answer):
            return [
                lookup,
                *self._equal(f"len({name})", self.names.get(answer) or str(answer or 0), f"number of {probe.words}"),
            ]
        values = self._variable((probe.detail or probe.aspect) + "s" * isinstance(answer[0], str), "found")
        expected = self._expected(answer)
        if len(set(answer)) == 1 and len(answer) > 2 and answer not in self.names:
            expected = f"{self._expected(answer[:1])} * {len(answer)}"
        reading = f"{values} = [{self.read(probe, 'element')} for element in {name}]"
        return [lookup, reading, *self._equal(values, expected, probe.words, [*map(self._expected, answer)])]

    def _of_storage(self, probe: Probe, answer: Answer) -> list[str]:
        words = f"stored {probe.words}"
        name = self._variable(words, "value")
        script = f"{{...{probe.detail}}}" if probe.many else f"{probe.detail}.getItem({probe.selector!r})"
        lookup = f"{name} = {self.driver}.execute_script({self.style.string(f'return {script};')})"
        data = dict(zip(probe.names, answer, strict=True)) if isinstance(answer, tuple) else stored_data(str(answer))
        if data is None:
            return [lookup, *self._equal(name, "None" if answer is False else self._expected(answer), words)]
        literal = self.style.literal
        items = [literal({key: data[key]})[1:-1] for key in data] if isinstance(data, dict) else [*map(literal, data)]
        actual = name if probe.many else f"{self.style.name('json')}.loads({name})"
        return [lookup, *self._equal(actual, literal(data), words, items)]

    def _variable(self, words: str, suffix: str) -> str:
        return self.style.variable(words, suffix, self.function)

    def _expected(self, answer: Answer) -> str:
        if isinstance(answer, tuple) and answer not in self.names:
            return f"[{', '.join(map(self._expected, answer))}]"
        return self.names.get(answer) or self.style.literal(answer)

    def _equal(self, actual: str, expected: str, words: str, items: list[str] | None = None) -> list[str]:
        """`items` are those of `expected`, to give each a line if they need it."""
        shown = re.sub(r".*\.loads\((.*)\)", r"\1", actual) + "!r" * (not actual.startswith("len("))
        message = f"f{self.style.quote}Unexpected {words}: {{{shown}}}{self.style.quote}"
        test = [f"{actual} {'is' if expected == 'None' else '=='} {expected}"]
        if items and expected[0] in "[{" and expected[-1] in "]}" and len(test[0]) > LONGEST_LINE - 20:
            test = [f"{actual} == {expected[0]}", *(f"{INDENT}{item}," for item in items), expected[-1]]
        return self._assert(test, message)

    def _assert(self, test: list[str], message: str) -> list[str]:
        *above, last = [f"assert {test[0]}", *test[1:]]
        if not self.style.explains_asserts:
            return [*above, last]
        if len(line := f"{last}, {message}") + len(INDENT) <= LONGEST_LINE:
            return [*above, line]
        return [*above, f"{last}, (", f"{INDENT}{message}", ")"]
