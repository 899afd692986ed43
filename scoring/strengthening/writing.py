"""A probe and its answer as Python, as a Gherkin step, and in words."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from scoring.static.modules import Function
from scoring.strengthening.probes import Answer, Aspect, Probe, stored_data, texts_in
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
STATES = {
    Aspect.SELECTED: ("not selected", "selected"),
    Aspect.ENABLED: ("disabled", "enabled"),
    Aspect.VISIBLE: ("hidden", "visible"),
}
LONGEST_LINE = 120


class Lines(NamedTuple):
    lookup: list[str]
    check: list[str]


class Writer(NamedTuple):
    style: Style
    driver: str
    function: Function | None = None
    names: Mapping[Answer, str] = {}
    """Code that stands for a value, such as a step's parameter."""

    def assertion(self, probe: Probe, answer: Answer, element: str | None = None) -> Lines:
        """`element` is a variable that holds it already."""
        if probe.aspect is Aspect.STORED:
            return self._of_storage(probe, answer)
        if probe.many:
            return self._of_many(probe, answer)
        name = element or self.style.variable(probe.words, self.function)
        lookup = [f"{name} = {self.driver}.find_element({self.style.locator(probe.selector)})"] * (not element)
        read = self.read(probe, name)
        if isinstance(answer, bool):
            test = read if answer else read.replace(" in ", " not in ") if probe.detail else f"not {read}"
            message = f"Expected the {probe.words} to {_state(probe, answer, 'be', 'have', 'lack')}"
            return Lines(lookup, self._assert(test, self.style.string(message.replace('"', "'"))))
        shown = self._unexpected(probe, self.read(probe, name, inner=True))
        return Lines(lookup, self._assert(f"{read} == {self._expected(answer)}", shown))

    def read(self, probe: Probe, element: str, *, inner: bool = False) -> str:
        strings = {"detail": probe.detail, "value": "value", "classes": "class"}
        return READS[probe.aspect].format(element, **{k: self.style.string(v, inner=inner) for k, v in strings.items()})

    def _of_many(self, probe: Probe, answer: Answer) -> Lines:
        name = self.style.variable(probe.words, self.function)
        lookup = [f"{name} = {self.driver}.find_elements({self.style.locator(probe.selector)})"]
        if probe.aspect is Aspect.COUNT or answer == ():
            message = self._unexpected(probe, f"len({name})", "number of ", "")
            return Lines(lookup, self._assert(f"len({name}) == {self._expected(answer or 0)}", message))
        suffix = re.sub(r"\W", "_", probe.detail) or {Aspect.TEXT: "texts", Aspect.VALUE: "values"}.get(
            probe.aspect, probe.aspect
        )
        values = self.style.variable(f"{probe.words.removesuffix('s').rpartition(' ')[2]} {suffix}", self.function)
        reading = f"{values} = [{self.read(probe, 'element')} for element in {name}]"
        test = f"{values} == {self._expected(answer)}"
        if isinstance(answer, tuple) and set(answer) in ({True}, {False}, {""}) and len(answer) > 2:
            test = f"{values} == {self.style.literal(answer[:1])} * {len(answer)}"
        return Lines(lookup, [reading, *self._assert(test, self._unexpected(probe, values))])

    def _of_storage(self, probe: Probe, answer: Answer) -> Lines:
        name = self.style.variable(f"stored {probe.words}", self.function)
        script = self.style.string(f"return {probe.detail}.getItem({self.style.string(probe.selector, inner=True)})")
        if (data := stored_data(str(answer))) is not None:
            test = f"{self.style.name('json')}.loads({name}) == {self.style.literal(data)}"
        else:
            test = f"{name} == {self._expected(answer)}" if answer else f"not {name}"
        lookup = [f"{name} = {self.driver}.execute_script({script})"]
        return Lines(lookup, self._assert(test, self._unexpected(probe, name, "stored ")))

    def _expected(self, answer: Answer) -> str:
        if isinstance(answer, tuple) and answer not in self.names:
            return f"[{', '.join(map(self._expected, answer))}]"
        return self.names.get(answer) or self.style.literal(answer)

    def _unexpected(self, probe: Probe, code: str, prefix: str = "", conversion: str = "!r") -> str:
        quote = self.style.quote
        return f"f{quote}Unexpected {prefix}{probe.words}: {{{code}{conversion}}}{quote}"

    def _assert(self, test: str, message: str) -> list[str]:
        if not self.style.explains_asserts:
            return [f"assert {test}"]
        if len(line := f"assert {test}, {message}") + 4 <= LONGEST_LINE:
            return [line]
        return [f"assert {test}, (", f"    {message}", ")"]


class Sentence(NamedTuple):
    text: str
    pattern: str
    expected: str | None = None
    """Where the pattern has the parameter `expected`: the code that makes the answer of it."""


def sentence_for(probe: Probe, answer: Answer, style: Style) -> Sentence | None:
    """None where no short step can say it."""
    subject, texts = f"the {'stored ' * (probe.aspect is Aspect.STORED)}{probe.words}", texts_in(answer)
    if probe.aspect is Aspect.COUNT and answer:
        return Sentence(
            f"the number of {probe.words} is {answer}", f"the number of {probe.words} is {{expected:d}}", "expected"
        )
    if answer in ((), 0) and probe.many:
        said = f"there are no {probe.words}"
    elif isinstance(answer, bool) and probe.aspect is not Aspect.STORED:
        said = f"{subject} {_state(probe, answer, 'is', 'has', 'lacks')}"
    elif isinstance(answer, tuple) and set(answer) in ({True}, {False}):
        said = f"all {probe.words} {_state(probe, bool(answer[0]), 'are', 'have', 'lack')}"
    elif not any(texts) and (texts or answer is False):
        said = f"all {probe.words} are empty" if probe.many else f"{subject} is empty"
    elif not texts or not all(re.fullmatch(r'[^"\n,]+' if probe.many else r'[^"\n]+', text) for text in texts):
        return None
    else:
        verb = {
            Aspect.TEXT: "show" if probe.many else "shows",
            Aspect.ATTRIBUTE: f"{'have' if probe.many else 'has'} the {probe.detail}",
        }
        start = f"{subject} {verb.get(probe.aspect, 'hold' if probe.many else 'holds')}"
        expected = f"expected.split({style.string(', ')})" if probe.many else "expected"
        is_data = probe.aspect is Aspect.STORED and stored_data(texts[0]) is not None
        return None if is_data else Sentence(f'{start} "{", ".join(texts)}"', f'{start} "{{expected}}"', expected)
    return Sentence(said, said)


def subject_of(probe: Probe) -> str:
    if probe.aspect is Aspect.STORED:
        return f"{probe.detail}[{probe.selector!r}]"
    named = {Aspect.CLASS: f"class {probe.detail!r}", Aspect.ATTRIBUTE: probe.detail}
    return f"{named.get(probe.aspect, probe.aspect)} of {probe.selector}"


def _state(probe: Probe, answer: bool, be: str, have: str, lack: str) -> str:
    if probe.aspect is Aspect.CLASS:
        return f'{have if answer else lack} the class "{probe.detail}"'
    return f"{be} {STATES[probe.aspect][answer]}"
