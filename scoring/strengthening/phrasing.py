"""A probe and its answer in words: as a Gherkin step in the scenario's own manner, and for a report."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from scoring.analysis.sentences import named_test_ids, terms
from scoring.analysis.steps.gherkin import GherkinStep
from scoring.strengthening.queries import Answer, Aspect, Probe, stored_data, texts_in
from scoring.strengthening.style import Style

STATES = {
    Aspect.SELECTED: ("unselected", "selected"),
    Aspect.ENABLED: ("disabled", "enabled"),
    Aspect.VISIBLE: ("hidden", "visible"),
}
LONGEST_VALUE = 80
ONE, SEVERAL = {"be": "is", "have": "has"}, {"be": "are"}


class Sentence(NamedTuple):
    text: str
    pattern: str
    expected: str | None = None
    """Where the pattern has the parameter `expected`: the code that makes the answer of it."""


def sentence_for(probe: Probe, answer: Answer, style: Style, steps: Sequence[GherkinStep]) -> Sentence | None:
    """None where no short step can say it."""
    subject, is_plural = _subject(probe, steps), probe.many
    if probe.aspect is Aspect.COUNT or answer == ():
        subject, is_plural = f"the number of {probe.words}", False
        said = Sentence(f"be {answer or 0}", "be {expected:d}", "expected")
    elif not (found := _predicate(probe, answer, style)):
        return None
    else:
        said = found
    outcomes = [step.text for step in steps if step.type == "then"]
    verb = said.text.split()[0]
    if 2 * sum(" should " in text for text in outcomes) >= len(outcomes):
        start = f"{subject} should {verb}"
    else:
        start = f"{subject} {SEVERAL.get(verb, verb) if is_plural else ONE.get(verb, verb + 's')}"
    return Sentence(start + said.text.removeprefix(verb), start + said.pattern.removeprefix(verb), said.expected)


def _subject(probe: Probe, steps: Sequence[GherkinStep]) -> str:
    if probe.aspect is Aspect.STORED:
        return f"the {probe.words}" if probe.many else f'the {probe.detail} key "{probe.selector}"'
    anchor = re.fullmatch(r"#([\w-]+)|\[([\w-]+)='([\w-]+)'\]", probe.selector)
    if anchor and (any(named_test_ids(step.text) for step in steps) or not terms(probe.words)):
        return f'the element with {anchor[2] or "id"} "{probe.names[0]}"'
    return f"the {probe.words}"


def _predicate(probe: Probe, answer: Answer, style: Style) -> Sentence | None:
    """It begins with a verb in its plain form."""
    texts, alike = texts_in(answer), set(answer if isinstance(answer, tuple) else [answer])
    is_simple = all(re.fullmatch(r'[^"\n,]+' if probe.many else r'[^"\n]+', t) and t == t.strip() for t in texts)
    if probe.aspect is Aspect.STORED and (probe.many or stored_data(str(answer)) is not None):
        said = f"be saved in {probe.detail}" if probe.many else "be up to date"
    elif alike == {""} or (probe.aspect is Aspect.STORED and answer is False):
        said = "be empty"
    elif alike in ({True}, {False}):
        said = state_of(probe, True in alike)
    elif texts and is_simple and len(", ".join(texts)) <= LONGEST_VALUE:
        verb = {Aspect.TEXT: "display", Aspect.STORED: "hold"}.get(
            probe.aspect, f"have the {probe.detail or 'value'}{'s' * probe.many}"
        )
        expected = f"expected.split({style.string(', ')})" if probe.many else "expected"
        return Sentence(f'{verb} "{", ".join(texts)}"', f'{verb} "{{expected}}"', expected)
    else:
        return None
    return Sentence(said, said)


def state_of(probe: Probe, answer: bool) -> str:
    if probe.aspect is Aspect.CLASS:
        return f'{"have" if answer else "lack"} the class "{probe.detail}"'
    return f"be {STATES[probe.aspect][answer]}"


def subject_of(probe: Probe) -> str:
    if probe.aspect is Aspect.STORED:
        return f"{probe.detail} under {', '.join(probe.names)}"
    named = {
        Aspect.CLASS: f"class {probe.detail!r}",
        Aspect.ATTRIBUTE: probe.detail,
        Aspect.SELECTED: "selected state",
        Aspect.ENABLED: "enabled state",
        Aspect.VISIBLE: "visibility",
    }
    return f"{named.get(probe.aspect, probe.aspect)} of {probe.selector}"
