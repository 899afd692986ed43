"""Writes a query and its answer as Python that uses Selenium."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from scoring.analysis.steps.modules import Function
from scoring.strengthening.changes import Splice
from scoring.strengthening.pages.locators import By
from scoring.strengthening.pages.queries import Answer, Aspect, Query, stored_data
from scoring.strengthening.phrasing import state_of
from scoring.strengthening.reading.style import CONDITIONS, WAIT, Style
from scoring.strengthening.writers.syntax import LONGEST_LINE, code_for

READS = {
    Aspect.TEXT: "{0}.text",
    Aspect.VALUE: "{0}.get_attribute({value})",
    Aspect.ATTRIBUTE: "{0}.get_attribute({detail})",
    Aspect.SELECTED: "{0}.is_selected()",
    Aspect.ENABLED: "{0}.is_enabled()",
    Aspect.VISIBLE: "{0}.is_displayed()",
    Aspect.FOCUSED: "{0} == {driver}.switch_to.active_element",
    Aspect.CLASS: "{detail} in {0}.get_attribute({classes}).split()",
}
INDENT = "    "
VISIBILITY = ("invisibility_of_element_located", "visibility_of_element_located")
WAITS = {Aspect.TEXT: "text_to_be_present_in_element", Aspect.VALUE: "text_to_be_present_in_element_value"}


@dataclass(frozen=True)
class SeleniumWriter:
    style: Style
    driver: str
    function: Function | None = None
    names: Mapping[Answer, str] = field(default_factory=dict)
    """This holds the code that stands for a value, such as a step's parameter."""

    @property
    def imports(self) -> list[Splice]:
        return self.style.imports

    def assertion(
        self, query: Query, answer: Answer, element: str | None = None, *, waits: bool = False
    ) -> list[str] | None:
        """`element` is a variable that holds it already. None says that Selenium cannot read it here."""
        if query.aspect.is_an_event:
            return None
        lines = [*(self.wait_for(query, answer) if waits else ()), *self._reading(query, answer, element)]
        *way, _ = query.locator.parts
        for part in reversed(way):
            switch = f"{self.driver}.switch_to"
            if part.by is By.TAB:
                windows = f"{self.driver}.window_handles"
                lines = [f"{switch}.window({windows}[-1])", *lines, f"{switch}.window({windows}[0])"]
            else:
                frame = f"{self.driver}.find_element({self.style.locator(part.value)})"
                lines = [f"{switch}.frame({frame})", *lines, f"{switch}.parent_frame()"]
        return lines

    def comparison(self, reading: str, query: Query, answer: Answer) -> list[str]:
        """`reading` is the suite's own code for the answer."""
        if not (self.style.explains_asserts and "(" in reading.removeprefix("len(")):
            return self._equal(reading, self._expected(answer), query.words)
        name = self._variable(query.words, query.aspect)  # the message shows it too
        return [f"{name} = {reading}", *self._equal(name, self._expected(answer), query.words)]

    def wait_for(self, query: Query, answer: Answer) -> list[str]:
        """Selenium reads at once, although the server may not have answered yet."""
        if not query.aspect.is_of_elements:
            return []
        locator = self.locator(query)
        if query.many:
            count = len(answer) if isinstance(answer, tuple) else self._expected(answer)
            return self.until(f"lambda driver: len(driver.find_elements({locator})) == {count}")
        if query.aspect in WAITS and answer:
            return self.until(f"{self.condition(WAITS[query.aspect])}(({locator}), {self._expected(answer)})")
        if query.aspect is Aspect.VISIBLE:
            return self.until(f"{self.condition(VISIBILITY[bool(answer)])}(({locator}))")
        return []

    def until(self, condition: str, indent: str = INDENT) -> list[str]:
        call = f"{self.style.name(WAIT)}({self.driver}, {self.style.timeout}).until("
        if len(f"{indent}{call}{condition})") > LONGEST_LINE:
            return [call, INDENT + condition, ")"]
        return [f"{call}{condition})"]

    def condition(self, name: str) -> str:
        return f"{self.style.name(CONDITIONS, 'EC')}.{name}"

    def locator(self, query: Query) -> str:
        return self.style.locator(query.locator.parts[-1].value)

    def _reading(self, query: Query, answer: Answer, element: str | None) -> list[str]:
        if query.aspect is Aspect.URL:
            url = f"{self.driver}.current_url"
            return self._assert([f"{url}.endswith({self._expected(answer)})"], url)
        if query.aspect is Aspect.STORED:
            return self._of_storage(query, answer)
        if query.many:
            return self._of_many(query, answer)
        found = element or f"{self.driver}.find_element({self.locator(query)})"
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
        quoted = {key: self.style.string(text) for key, text in strings.items()}
        return READS[query.aspect].format(element, driver=self.driver, **quoted)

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
        lookup = f"{name} = {self.driver}.find_elements({self.locator(query)})"
        if not (isinstance(answer, tuple) and answer):
            count = self.names.get(answer) or str(answer or 0)
            return [lookup, *self._equal(f"len({name})", count, f"number of {query.words}")]
        noun = query.detail if query.aspect in (Aspect.CLASS, Aspect.ATTRIBUTE) else query.aspect.value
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
        return code_for(answer, self.names, self.style.literal)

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
