"""What an English sentence says of an element."""

import re
from itertools import pairwise

from scoring.analysis.sentences import NEGATION, QUOTED, named_test_ids, sentences, terms, unquoted
from scoring.judging.rules.claims import VERB, Claim
from scoring.strengthening.queries import Answer, Aspect, Probe, texts_in

# In an element's name, these say little, and sentences leave them out.
FILLERS = terms("text label display container box area item element value wrapper")
SYNONYMS = {"button": r"btn|buttons?", "input": r"inputs?|fields?|textarea|text ?(box|area)"}
CLAUSE_END = re.compile(r"(?:[,;] (?:and )?| and )(?=(?:the|an?|no|all|if|when) )")
STATED_NUMBER = re.compile(
    r"\b(?:is|be|(?<!up )to|shows?|displays?|reads?|becomes?|equals?) \W?(-?\d+(?:\.\d+)?)(?![\w-])"
)
NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
# The words for each answer.
STATES = {
    Aspect.VISIBLE: {True: r"visible|shown|displayed|appears?", False: r"hidden|hides?|invisible|disappears?"},
    Aspect.ENABLED: {True: r"enabled?s?", False: r"disabled?s?"},
    Aspect.SELECTED: {True: r"checked|selected|ticked", False: r"unchecked|(de|un)selected|unticked"},
}
EMPTY = r"empty|emptied|blank|clear(s|ed)?"
IS_A_PATTERN = re.compile(r"\{|\w [NXY]\b")
FORBIDDING = re.compile(r"\b(not|no|never|instead of|rather than)\b|n't")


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


def clauses(sentence: str) -> list[str]:
    cuts = [0, *(cut.end() for cut in CLAUSE_END.finditer(_blanked(sentence))), len(sentence)]
    return [sentence[start:end] for start, end in pairwise(cuts)]


def clauses_on(text: str, probe: Probe) -> list[tuple[str, str]]:
    """Each with its sentence."""
    return [
        (clause, sentence) for sentence in sentences(text) for clause in clauses(sentence) if speaks_of(clause, probe)
    ]


def affirmed(clause: str) -> str:
    """Up to the word that forbids the rest."""
    return clause[: found.start()] if (found := FORBIDDING.search(_blanked(clause))) else clause


def _blanked(sentence: str) -> str:
    return QUOTED.sub(lambda quotation: "_" * len(quotation[0]), sentence)


def wants_an_absence(sentence: str) -> bool:
    opposites = "|".join([*(words[False] for words in STATES.values()), EMPTY, "removed|gone|closed"])
    return is_negated(sentence) or bool(re.search(rf"\b({opposites})\b", unquoted(sentence)))


def is_negated(sentence: str) -> bool:
    return NEGATION.search(unquoted(sentence)) is not None


def denies(sentence: str, probe: Probe, answer: Answer) -> bool:
    if probe.aspect is Aspect.CLASS:
        is_absent = is_negated(sentence) or bool(re.search(r"remov|lose", sentence))
        return isinstance(answer, bool) and mentions(sentence, probe.detail) and answer == is_absent
    if (states := states_in(sentence, probe)) and (state := state_in(probe, answer)) is not None:
        return state not in states
    if probe.aspect not in (Aspect.TEXT, Aspect.VALUE, Aspect.STORED):
        return False
    shown, stated = "\n".join(texts_in(answer)), stated_values(sentence, probe)
    if not stated and len(numbers := NUMBER.findall(shown)) == 1 and not probe.many:
        stated_numbers = {float(number) for number in STATED_NUMBER.findall(unquoted(sentence))}
        return bool(stated_numbers) and not is_negated(sentence) and float(numbers[0]) not in stated_numbers
    wanted = [value for value in stated if value in affirmed(sentence)]
    if any(mentions(shown, value) for value in wanted):
        return False
    return bool(wanted) or any(mentions(shown, value) for value in stated)


def stated_values(sentence: str, probe: Probe) -> list[str]:
    claim = Claim(sentence)
    values = claim.expected_values if VERB.search(claim.words) else [value for _, value in claim.quoted_values]
    return [value for value in values if value.strip() and value not in probe.names and not IS_A_PATTERN.search(value)]


def state_in(probe: Probe, answer: Answer) -> bool | None:
    """For a text, whether there is any. None where the elements differ."""
    states = set(map(bool, answer if isinstance(answer, tuple) and answer else [answer]))
    return states.pop() if len(states) == 1 and probe.aspect is not Aspect.ATTRIBUTE else None


def states_in(sentence: str, probe: Probe) -> set[bool]:
    words = STATES.get(probe.aspect, {False: EMPTY})
    return {
        state != bool(match[1])
        for state, pattern in words.items()
        for match in re.finditer(rf"\b((?:not|never|no longer) (?:\w+ )?)?(?:{pattern})\b", unquoted(sentence), re.I)
    }
