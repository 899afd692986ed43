"""Puts a query and its answer in words: as a Gherkin step in the scenario's own manner, and for a report."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from scoring.analysis.sentences import named_test_ids, terms
from scoring.analysis.steps.gherkin import GherkinStep
from scoring.strengthening.pages.queries import Answer, Aspect, Query, stored_data, texts_in
from scoring.strengthening.reading.style import Style

STATES = {
    Aspect.SELECTED: ("unselected", "selected"),
    Aspect.ENABLED: ("disabled", "enabled"),
    Aspect.VISIBLE: ("hidden", "visible"),
    Aspect.FOCUSED: ("unfocused", "focused"),
}
LONGEST_VALUE = 80
SINGULAR_VERBS = {"be": "is", "have": "has"}
PLURAL_VERBS = {"be": "are"}


class Sentence(NamedTuple):
    text: str
    pattern: str
    expected: str | None = None
    """If the pattern has the parameter `expected`, this is the code that makes the answer of it."""


def sentence_for(query: Query, answer: Answer, style: Style, steps: Sequence[GherkinStep]) -> Sentence | None:
    """Returns the step that expects the answer, or None if no short step can say it."""
    if query.has_blanks:
        return None
    subject = _subject(query, steps)
    is_plural = query.many
    predicate: Sentence | None
    if query.aspect is Aspect.COUNT or answer == ():
        subject = f"the number of {query.words}"
        is_plural = False
        predicate = Sentence(f"be {answer or 0}", "be {expected:d}", "expected")
    else:
        predicate = _predicate(query, answer, style)
    if predicate is None:
        return None
    outcomes = [step.text for step in steps if step.type == "then"]
    verb = predicate.text.split()[0]
    if 2 * sum(" should " in text for text in outcomes) >= len(outcomes):
        start = f"{subject} should {verb}"
    elif is_plural:
        start = f"{subject} {PLURAL_VERBS.get(verb, verb)}"
    else:
        start = f"{subject} {SINGULAR_VERBS.get(verb, verb + 's')}"
    text = start + predicate.text.removeprefix(verb)
    pattern = start + predicate.pattern.removeprefix(verb)
    return Sentence(text, pattern, predicate.expected)


def _subject(query: Query, steps: Sequence[GherkinStep]) -> str:
    if query.aspect is Aspect.STORED:
        return f"the {query.words}" if query.many else f'the {query.detail} key "{query.selector}"'
    anchor = re.fullmatch(r"#([\w-]+)|\[([\w-]+)='([\w-]+)'\]", query.selector)
    if anchor and (any(named_test_ids(step.text) for step in steps) or not terms(query.words)):
        return f'the element with {anchor[2] or "id"} "{query.names[0]}"'
    return f"the {query.words}"


def _predicate(query: Query, answer: Answer, style: Style) -> Sentence | None:
    """Returns what the step says of its subject. That begins with a verb in its plain form."""
    texts = texts_in(answer)
    distinct = set(answer) if isinstance(answer, tuple) else {answer}
    simple_text = r'[^"\n,]+' if query.many else r'[^"\n]+'
    is_simple = all(re.fullmatch(simple_text, text) and text == text.strip() for text in texts)
    if query.aspect is Aspect.STORED and query.many:
        said = f"be saved in {query.detail}"
    elif query.aspect is Aspect.STORED and stored_data(str(answer)) is not None:
        said = "be up to date"
    elif distinct == {""} or (query.aspect is Aspect.STORED and answer is False):
        said = "be empty"
    elif distinct in ({True}, {False}):
        said = state_of(query, True in distinct)
    elif texts and is_simple and len(", ".join(texts)) <= LONGEST_VALUE:
        verb = _verb_for_a_value(query)
        expected = f"expected.split({style.string(', ')})" if query.many else "expected"
        return Sentence(f'{verb} "{", ".join(texts)}"', f'{verb} "{{expected}}"', expected)
    else:
        return None
    return Sentence(said, said)


def _verb_for_a_value(query: Query) -> str:
    if query.aspect is Aspect.TEXT:
        return "display"
    if query.aspect is Aspect.STORED:
        return "hold"
    if query.aspect is Aspect.URL:
        return "end with"
    noun = query.detail or "value"
    return f"have the {noun}s" if query.many else f"have the {noun}"


def state_of(query: Query, answer: bool) -> str:
    if query.aspect is Aspect.CLASS:
        verb = "have" if answer else "lack"
        return f'{verb} the class "{query.detail}"'
    return f"be {STATES[query.aspect][answer]}"


def subject_of(query: Query) -> str:
    if query.aspect is Aspect.STORED:
        return f"{query.detail} under {', '.join(query.names)}"
    if query.aspect is Aspect.URL:
        return "address of the page"
    if query.aspect is Aspect.DIALOG:
        return "text of the dialog"
    named = {
        Aspect.REQUEST: "body",
        Aspect.CLASS: f"class {query.detail!r}",
        Aspect.ATTRIBUTE: query.detail,
        Aspect.SELECTED: "selected state",
        Aspect.ENABLED: "enabled state",
        Aspect.VISIBLE: "visibility",
    }
    return f"{named.get(query.aspect, query.aspect)} of {query.selector}"
