"""Holds a value that the application shows today against what the requirement and the scenario say."""

import calendar
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from scoring.analysis.sentences import sentences, terms
from scoring.analysis.steps.gherkin import GherkinStep
from scoring.model.data_flow import HOLE, Check, CheckKind, StepFlow
from scoring.model.values import Value
from scoring.strengthening.pages.locators import Locator
from scoring.strengthening.pages.queries import Answer, Aspect, Query, texts_in
from scoring.strengthening.statements import (
    NUMBER,
    affirmed,
    clauses,
    clauses_on,
    denies,
    is_negated,
    mentions,
    state_in,
    stated_values,
    states_in,
)

Source = Literal["requirement", "scenario"]

CALENDAR = "|".join([*calendar.month_name[1:], *calendar.day_name, *calendar.month_abbr[1:], *calendar.day_abbr])
TIME = re.compile(rf"\d+:\d\d|\b(19|20)\d\d\b|\d+/\d+/\d+|\b({CALENDAR})\b|\d\s?(ms|seconds?|minutes?)\b|\bago\b")


class Pin(Value):
    """A pin is something that the application does today, and that a change would hold it to."""

    subject: str
    value: str
    named_by: Source | None


def expected_by(check: Check) -> list[str]:
    """Returns the check's literals, less those that say where to look."""
    where = [part for read in check.reads for part in (read.locator, read.aspect)]
    if not check.reads or check.kind is CheckKind.LOOKUP:
        return []
    return [
        text
        for text in check.literals
        if text.strip() and HOLE not in text and not any(mentions(part, text) for part in where)
    ]


def _names(text: str, value: str) -> bool:
    """Tells whether the text names the value other than to forbid it."""
    parts = (clause for sentence in sentences(text) for clause in clauses(sentence))
    having = [clause for clause in parts if mentions(clause, value)]
    if not having:
        return mentions(text, value)
    return any(mentions(affirmed(clause), value) for clause in having)


@dataclass(frozen=True)
class Promises:
    requirement: str
    steps: Sequence[GherkinStep]
    application: str
    """This is the application's source code."""

    @cached_property
    def scenario(self) -> str:
        return "\n".join(f"{step.text}\n{step.data}" for step in self.steps)

    @property
    def _texts(self) -> dict[Source, str]:
        return {"requirement": self.requirement, "scenario": self.scenario}

    def mention(self, value: str) -> bool:
        return mentions(self.requirement, value) or mentions(self.scenario, value)

    def speak_of(self, query: Query) -> bool:
        return bool(clauses_on(self.requirement, query) or clauses_on(self.scenario, query))

    def source_of(self, query: Query, answer: Answer) -> Source | None:
        """Tells whether the requirement or the scenario names the answer. Returns None if neither does."""
        values = [text for text in texts_in(answer) if text]
        if answer is True and query.locator.is_by_its_words:
            values = [query.locator.parts[-1].text]
        if not values and query.aspect is Aspect.COUNT:
            values = [str(answer)]
        for source, text in self._texts.items():
            about_it = [clause for clause, _ in clauses_on(text, query)]
            if values:  # a short one turns up by chance, unless it is said of this element
                is_named = all(_names(text if len(value) > 2 else "\n".join(about_it), value) for value in values)
            elif query.aspect is Aspect.CLASS:
                is_named = mentions(text, query.detail)
            else:
                is_named = any(state_in(query, answer) in states_in(sentence, query) for sentence in about_it)
            if is_named:
                return source
        return None

    def pins_of(self, check: Check) -> list[Pin]:
        """Returns the pins of a check that was not written from a query."""
        subject = ", ".join(map(str, check.reads))
        return [Pin(subject=subject, value=repr(value), named_by=self._named_by(value)) for value in expected_by(check)]

    def _named_by(self, value: str) -> Source | None:
        for source, text in self._texts.items():
            if _names(text, value):
                return source
        return None

    def shows_a_time(self, answer: Answer) -> bool:
        """Tells whether the answer holds a date or a time. One that the scenario itself types is only data."""
        found = (match[0] for text in texts_in(answer) for match in TIME.finditer(text))
        return any(time not in self.scenario for time in found)

    def contradiction(
        self, query: Query, answer: Answer, outcomes: Iterable[str], *, midway: bool = False
    ) -> str | None:
        """Returns the sentence that asks for something else, if any. `outcomes` are that moment's Then steps."""
        said = "\n".join(outcomes)
        for clause, sentence in clauses_on(said, query):
            if denies(clause, query, answer):
                return sentence
        numbers = [number for text in texts_in(answer) for number in NUMBER.findall(text)]
        if self.source_of(query, answer) or (numbers and set(numbers) <= set(NUMBER.findall(said))):
            return None
        actions = terms(" ".join(step.text for step in self.steps if step.type == "when"))
        about_it = {found: len(actions & terms(found[1])) for found in clauses_on(self.requirement, query)}
        for (clause, sentence), likeness in about_it.items():
            stated = stated_values(clause, query)
            if is_negated(clause):
                applies = any(mentions(shown, value) for value in stated for shown in texts_in(answer))
            else:
                # Other clauses may be about other cases, as is one that promises an effect where none is expected.
                is_this_case = likeness == max(about_it.values()) and not is_negated(said) and not midway
                is_never_shown = any(value not in self.application for value in stated)
                applies = is_this_case or is_never_shown
            if applies and denies(clause, query, answer):
                return sentence
        return None

    def contradiction_of(self, check: Check, step: StepFlow) -> str | None:
        """Returns the sentence that contradicts a check which was not written from a query, if there is one."""
        names = [re.findall(r"[\w-]+", read.locator) for read in check.reads if read.aspect == "text"]
        queries = [Query(Aspect.TEXT, Locator.of_css(f"#{found[-1]}")) for found in names if found]
        if re.search(r"!=|\bnot\b", check.expression):
            return None
        expected = tuple(expected_by(check))
        if not expected:
            return None
        for query in queries:
            if sentence := self.contradiction(query, expected, [step.text]):
                return sentence
        return None
