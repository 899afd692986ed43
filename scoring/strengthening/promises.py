"""A value that the application shows today, held against what the requirement and the scenario say."""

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
from scoring.strengthening.queries import Answer, Aspect, Probe, texts_in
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
    """What the application does today, and a change would hold it to."""

    subject: str
    value: str
    named_by: Source | None


def expected_by(check: Check) -> list[str]:
    """Its literals, less those that say where to look."""
    where = [part for read in check.reads for part in (read.locator, read.aspect)]
    is_a_comparison = check.reads and check.kind is not CheckKind.LOOKUP
    return [
        text
        for text in check.literals
        if is_a_comparison and text.strip() and HOLE not in text and not any(mentions(part, text) for part in where)
    ]


def _names(text: str, value: str) -> bool:
    """Other than to forbid it."""
    parts = (clause for sentence in sentences(text) for clause in clauses(sentence))
    having = [clause for clause in parts if mentions(clause, value)]
    return any(mentions(affirmed(clause), value) for clause in having) if having else mentions(text, value)


@dataclass(frozen=True)
class Promises:
    requirement: str
    steps: Sequence[GherkinStep]
    application: str
    """Its source."""

    @cached_property
    def scenario(self) -> str:
        return "\n".join(f"{step.text}\n{step.data}" for step in self.steps)

    @property
    def _texts(self) -> dict[Source, str]:
        return {"requirement": self.requirement, "scenario": self.scenario}

    def mention(self, value: str) -> bool:
        return mentions(self.requirement, value) or mentions(self.scenario, value)

    def speak_of(self, probe: Probe) -> bool:
        return bool(clauses_on(self.requirement, probe) or clauses_on(self.scenario, probe))

    def source_of(self, probe: Probe, answer: Answer) -> Source | None:
        """Which of them names the answer."""
        values = [text for text in texts_in(answer) if text] or [str(answer)] * (probe.aspect is Aspect.COUNT)
        for source, text in self._texts.items():
            about_it = [clause for clause, _ in clauses_on(text, probe)]
            if values:  # a short one turns up by chance, unless it is said of this element
                is_named = all(_names(text if len(value) > 2 else "\n".join(about_it), value) for value in values)
            elif probe.aspect is Aspect.CLASS:
                is_named = mentions(text, probe.detail)
            else:
                is_named = any(state_in(probe, answer) in states_in(sentence, probe) for sentence in about_it)
            if is_named:
                return source
        return None

    def pins_of(self, check: Check) -> list[Pin]:
        """For a check that was not written from a probe."""
        return [
            Pin(
                subject=", ".join(map(str, check.reads)),
                value=repr(value),
                named_by=next((source for source, text in self._texts.items() if _names(text, value)), None),
            )
            for value in expected_by(check)
        ]

    def shows_a_time(self, answer: Answer) -> bool:
        """A date that the scenario itself types is data."""
        found = (match[0] for text in texts_in(answer) for match in TIME.finditer(text))
        return any(time not in self.scenario for time in found)

    def contradiction(
        self, probe: Probe, answer: Answer, outcomes: Iterable[str], *, midway: bool = False
    ) -> str | None:
        """The sentence that asks for something else, if there is one. `outcomes` are the Then steps of that moment."""
        said = "\n".join(outcomes)
        if denial := next((whole for clause, whole in clauses_on(said, probe) if denies(clause, probe, answer)), None):
            return denial
        numbers = [number for text in texts_in(answer) for number in NUMBER.findall(text)]
        if self.source_of(probe, answer) or (numbers and set(numbers) <= set(NUMBER.findall(said))):
            return None
        actions = terms(" ".join(step.text for step in self.steps if step.type == "when"))
        about_it = {found: len(actions & terms(found[1])) for found in clauses_on(self.requirement, probe)}
        for (clause, sentence), likeness in about_it.items():
            # The others may be about other cases, as is any that promises an effect where the scenario expects none.
            applies = likeness == max(about_it.values()) and not is_negated(said) and not midway
            stated = stated_values(clause, probe)
            is_never_shown = any(value not in self.application for value in stated)
            forbids_it = any(mentions(shown, value) for value in stated for shown in texts_in(answer))
            if (forbids_it if is_negated(clause) else applies or is_never_shown) and denies(clause, probe, answer):
                return sentence
        return None

    def contradiction_of(self, check: Check, step: StepFlow) -> str | None:
        """Likewise, for a check that was not written from a probe."""
        names = [re.findall(r"[\w-]+", read.locator) for read in check.reads if read.aspect == "text"]
        probes = [Probe(Aspect.TEXT, f"#{found[-1]}") for found in names if found]
        expected = tuple(expected_by(check)) if not re.search(r"!=|\bnot\b", check.expression) else ()
        found = (self.contradiction(probe, expected, [step.text]) for probe in probes if expected)
        return next(filter(None, found), None)
