"""A value that the application shows today, held against what the requirement and the scenario say."""

import calendar
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal

from scoring.flow.facts import HOLE, Check, CheckKind
from scoring.judging.rules.claims import VERB, Claim
from scoring.sentences import NEGATION, QUOTED, named_test_ids, sentences, terms, unquoted
from scoring.static.gherkin import GherkinStep
from scoring.strengthening.probes import Answer, Aspect, Probe, texts_in
from scoring.values import Value

Source = Literal["requirement", "scenario"]

# In an element's name, these say little, and sentences leave them out.
FILLERS = terms("text label display container box area item element value wrapper")
SYNONYMS = {"button": r"btn|buttons?", "input": r"inputs?|fields?|textarea|text ?(box|area)"}
CLAUSE_END = re.compile(r"(?:[,;] (?:and )?| and )(?=(?:the|an?|no|all|if|when) )")
STATED_NUMBER = re.compile(
    r"\b(?:is|be|(?<!up )to|shows?|displays?|reads?|becomes?|equals?) \W?(-?\d+(?:\.\d+)?)(?![\w-])"
)
NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
CALENDAR = "|".join([*calendar.month_name[1:], *calendar.day_name, *calendar.month_abbr[1:], *calendar.day_abbr])
TIME = re.compile(rf"\d+:\d\d|\b(19|20)\d\d\b|\d+/\d+/\d+|\b({CALENDAR})\b|\d\s?(ms|seconds?|minutes?)\b|\bago\b")
# The words for each answer.
STATES = {
    Aspect.VISIBLE: {True: r"visible|shown|displayed|appears?", False: r"hidden|hides?|invisible|disappears?"},
    Aspect.ENABLED: {True: r"enabled?s?", False: r"disabled?s?"},
    Aspect.SELECTED: {True: r"checked|selected|ticked", False: r"unchecked|(de|un)selected|unticked"},
}
EMPTY = r"empty|emptied|blank|clear(s|ed)?"


class Pin(Value):
    """What the application does today, and a change would hold it to."""

    subject: str
    value: str
    named_by: Source | None


def mentions(text: str, value: str) -> bool:
    words = r"\s+".join(map(re.escape, value.split()))
    return bool(words and re.search(rf"(?<![A-Za-z\d_-]){words}(?![A-Za-z\d_]|[-.]\d|-\w)", text, re.IGNORECASE))


def speaks_of(sentence: str, probe: Probe) -> bool:
    """By a name in its selector or, unless the sentence gives another's test id, by its words."""
    if any(
        mentions(sentence, name) and (re.search(r"[-_A-Z]", name) or name in named_test_ids(sentence))
        for name in probe.names
    ):
        return True
    own = _terms(" ".join(probe.names[-1:]))
    return not named_test_ids(sentence) and bool(own) and (own - FILLERS or own) <= _terms(sentence)


def _terms(text: str) -> frozenset[str]:
    for word, others in SYNONYMS.items():
        text = re.sub(rf"(?<![a-z])({others})(?![a-z])", word, re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text), flags=re.I)
    return terms(text)


def clauses_on(text: str, probe: Probe) -> list[tuple[str, str]]:
    """Each with its sentence."""
    found = []
    for sentence in sentences(text):
        blanked = QUOTED.sub(lambda quotation: "_" * len(quotation[0]), sentence)
        cuts = [0, *(cut.end() for cut in CLAUSE_END.finditer(blanked)), len(sentence)]
        found += [(sentence[start:end], sentence) for start, end in pairwise(cuts)]
    return [(clause, sentence) for clause, sentence in found if speaks_of(clause, probe)]


def expected_by(check: Check) -> list[str]:
    """Its literals, less those that say where to look."""
    where = [part for read in check.reads for part in (read.locator, read.aspect)]
    is_a_comparison = check.reads and check.kind is not CheckKind.LOOKUP
    return [
        text
        for text in check.literals
        if is_a_comparison and text.strip() and HOLE not in text and not any(mentions(part, text) for part in where)
    ]


def is_negated(sentence: str) -> bool:
    return NEGATION.search(unquoted(sentence)) is not None


@dataclass(frozen=True)
class Promises:
    requirement: str
    steps: Sequence[GherkinStep]
    application: str
    """Its source."""

    @cached_property
    def scenario(self) -> str:
        return "\n".join(f"{step.text}\n{step.data}" for step in self.steps)

    def mention(self, value: str) -> bool:
        return mentions(self.requirement, value) or mentions(self.scenario, value)

    def speak_of(self, probe: Probe) -> bool:
        return bool(clauses_on(self.requirement, probe) or clauses_on(self.scenario, probe))

    def source_of(self, probe: Probe, answer: Answer) -> Source | None:
        """Which of them names the answer."""
        both: dict[Source, str] = {"requirement": self.requirement, "scenario": self.scenario}
        values = [text for text in texts_in(answer) if text] or [str(answer)] * (probe.aspect is Aspect.COUNT)
        for source, text in both.items():
            about_it = [clause for clause, _ in clauses_on(text, probe)]
            if values:  # a short one turns up by chance, unless it is said of this element
                is_named = all(mentions(text if len(value) > 2 else "\n".join(about_it), value) for value in values)
            elif probe.aspect is Aspect.CLASS:
                is_named = mentions(text, probe.detail)
            else:
                is_named = any(_state(probe, answer) in _states_in(sentence, probe) for sentence in about_it)
            if is_named:
                return source
        return None

    def pins_of(self, check: Check) -> list[Pin]:
        """For a check that was not written from a probe."""
        both: dict[Source, str] = {"requirement": self.requirement, "scenario": self.scenario}
        return [
            Pin(
                subject=", ".join(map(str, check.reads)),
                value=repr(value),
                named_by=next((source for source, text in both.items() if mentions(text, value)), None),
            )
            for value in expected_by(check)
        ]

    def shows_a_time(self, answer: Answer) -> bool:
        """A date that the scenario itself types is data."""
        found = (match[0] for text in texts_in(answer) for match in TIME.finditer(text))
        return any(time not in self.scenario for time in found)

    def contradiction(
        self, probe: Probe, answer: Answer, outcomes: Iterable[GherkinStep], *, midway: bool = False
    ) -> str | None:
        """The sentence that asks for something else, if there is one. `outcomes` are the Then steps of that moment."""
        said = "\n".join(step.text for step in outcomes)
        if denial := next((whole for clause, whole in clauses_on(said, probe) if _denies(clause, probe, answer)), None):
            return denial
        if self.source_of(probe, answer):
            return None
        actions = terms(" ".join(step.text for step in self.steps if step.type == "when"))
        about_it = {found: len(actions & terms(found[1])) for found in clauses_on(self.requirement, probe)}
        for (clause, sentence), likeness in about_it.items():
            # The others may be about other cases, as is any that promises an effect where the scenario expects none.
            applies = likeness == max(about_it.values()) and not is_negated(said) and not midway
            is_never_shown = any(value not in self.application for value in _quoted_values(clause, probe))
            if (applies or is_never_shown) and not is_negated(clause) and _denies(clause, probe, answer):
                return sentence
        return None

    def contradiction_of(self, check: Check) -> str | None:
        """Likewise, for a check that was not written from a probe."""
        names = [re.findall(r"[\w-]+", read.locator) for read in check.reads if read.aspect == "text"]
        probes = [Probe(Aspect.TEXT, f"#{found[-1]}") for found in names if found]
        found = (self.contradiction(probe, text, ()) for probe in probes for text in expected_by(check))
        return next(filter(None, found), None)


def _denies(sentence: str, probe: Probe, answer: Answer) -> bool:
    if probe.aspect is Aspect.CLASS:
        is_absent = is_negated(sentence) or bool(re.search(r"remov|lose", sentence))
        return isinstance(answer, bool) and mentions(sentence, probe.detail) and answer == is_absent
    if (states := _states_in(sentence, probe)) and (state := _state(probe, answer)) is not None:
        return state not in states
    if probe.aspect not in (Aspect.TEXT, Aspect.VALUE, Aspect.STORED):
        return False
    shown, stated = "\n".join(texts_in(answer)), _quoted_values(sentence, probe)
    if not stated and len(numbers := NUMBER.findall(shown)) == 1 and not probe.many:
        stated_numbers = {float(number) for number in STATED_NUMBER.findall(unquoted(sentence))}
        return bool(stated_numbers) and not is_negated(sentence) and float(numbers[0]) not in stated_numbers
    is_shown = any(mentions(shown, value) for value in stated)
    forbids = re.search(r"\b(not|no|never)\b|n't", unquoted(sentence))
    return is_shown if forbids else bool(stated) and not is_shown


def _quoted_values(sentence: str, probe: Probe) -> list[str]:
    claim = Claim(sentence)
    values = claim.expected_values if VERB.search(claim.words) else [value for _, value in claim.quoted_values]
    return [value for value in values if value.strip() and value not in probe.names and "{" not in value]


def _state(probe: Probe, answer: Answer) -> bool | None:
    """For a text, whether there is any. None where the elements differ."""
    states = set(map(bool, answer if isinstance(answer, tuple) and answer else [answer]))
    return states.pop() if len(states) == 1 and probe.aspect is not Aspect.ATTRIBUTE else None


def _states_in(sentence: str, probe: Probe) -> set[bool]:
    words = STATES.get(probe.aspect, {False: EMPTY})
    return {
        state != bool(match[1])
        for state, pattern in words.items()
        for match in re.finditer(rf"\b((?:not|never|no longer) (?:\w+ )?)?(?:{pattern})\b", unquoted(sentence), re.I)
    }
