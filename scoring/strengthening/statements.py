"""Reads what an English sentence says of an element."""

import re
from itertools import pairwise

from scoring.analysis.sentences import NEGATION, QUOTED, named_test_ids, sentences, terms, unquoted
from scoring.judging.rules.claims import VERB, Claim
from scoring.strengthening.pages.queries import Answer, Aspect, Query, texts_in

# In an element's name, these say little, and sentences leave them out.
FILLERS = terms("text label display container box area item element value wrapper")
SYNONYMS = {"button": r"btn|buttons?", "input": r"inputs?|fields?|textarea|text ?(box|area)"}
CLAUSE_END = re.compile(r"(?:[,;] (?:and )?| and )(?=(?:the|an?|no|all|if|when) )")
STATED_NUMBER = re.compile(
    r"\b(?:is|be|(?<!up )to|shows?|displays?|reads?|becomes?|equals?) \W?(-?\d+(?:\.\d+)?)(?![\w-])"
)
NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
# These are the words for each answer.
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


def speaks_of(sentence: str, query: Query) -> bool:
    """A sentence does so by a name in the selector or, unless it gives another's test id, by the name's words."""
    for name in query.names:
        if mentions(sentence, name) and (re.search(r"[-_A-Z]", name) or name in named_test_ids(sentence)):
            return True
    own = _terms(" ".join(query.names[-1:]))
    if named_test_ids(sentence) or not own:
        return False
    telling = (own - FILLERS) or own
    # A message may hold an element's name, and yet be shown in another.
    return telling <= _terms(QUOTED.sub(lambda found: "" if len(found[0].split()) > 2 else found[0], sentence))


def _terms(text: str) -> frozenset[str]:
    for word, others in SYNONYMS.items():
        text = re.sub(rf"(?<![a-z])({others})(?![a-z])", word, re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text), flags=re.I)
    return terms(text)


def clauses(sentence: str) -> list[str]:
    cuts = [0, *(cut.end() for cut in CLAUSE_END.finditer(_blanked(sentence))), len(sentence)]
    return [sentence[start:end] for start, end in pairwise(cuts)]


def clauses_on(text: str, query: Query) -> list[tuple[str, str]]:
    """Returns the clauses that speak of the query's subject, each with its sentence."""
    return [
        (clause, sentence) for sentence in sentences(text) for clause in clauses(sentence) if speaks_of(clause, query)
    ]


def affirmed(clause: str) -> str:
    """Returns the clause up to the word that forbids the rest."""
    if found := FORBIDDING.search(_blanked(clause)):
        return clause[: found.start()]
    return clause


def _blanked(sentence: str) -> str:
    return QUOTED.sub(lambda quotation: "_" * len(quotation[0]), sentence)


def wants_an_absence(sentence: str) -> bool:
    opposites = "|".join([*(words[False] for words in STATES.values()), EMPTY, "removed|gone|closed"])
    return is_negated(sentence) or bool(re.search(rf"\b({opposites})\b", unquoted(sentence)))


def is_negated(sentence: str) -> bool:
    return NEGATION.search(unquoted(sentence)) is not None


def denies(sentence: str, query: Query, answer: Answer) -> bool:
    if query.aspect is Aspect.CLASS:
        is_absent = is_negated(sentence) or bool(re.search(r"remov|lose", sentence))
        return isinstance(answer, bool) and mentions(sentence, query.detail) and answer == is_absent
    if states := states_in(sentence, query):
        state = state_in(query, answer)
        if state is not None:
            return state not in states
    if query.aspect not in (Aspect.TEXT, Aspect.VALUE, Aspect.STORED):
        return False
    shown = "\n".join(texts_in(answer))
    stated = stated_values(sentence, query)
    numbers = NUMBER.findall(shown)
    if not stated and len(numbers) == 1 and not query.many:
        stated_numbers = {float(number) for number in STATED_NUMBER.findall(unquoted(sentence))}
        return bool(stated_numbers) and not is_negated(sentence) and float(numbers[0]) not in stated_numbers
    wanted = [value for value in stated if value in affirmed(sentence)]
    if any(mentions(shown, value) for value in wanted):
        return False
    return bool(wanted) or any(mentions(shown, value) for value in stated)


def stated_values(sentence: str, query: Query) -> list[str]:
    claim = Claim(sentence)
    values = claim.expected_values if VERB.search(claim.words) else [value for _, value in claim.quoted_values]
    return [value for value in values if value.strip() and value not in query.names and not IS_A_PATTERN.search(value)]


def state_in(query: Query, answer: Answer) -> bool | None:
    """Returns the answer as a state, or None where the elements differ. A text's state is whether there is any."""
    if query.aspect is Aspect.ATTRIBUTE:
        return None
    if not (isinstance(answer, tuple) and answer):
        return bool(answer)
    states = set(map(bool, answer))
    return states.pop() if len(states) == 1 else None


def states_in(sentence: str, query: Query) -> set[bool]:
    words = STATES.get(query.aspect, {False: EMPTY})
    states = set()
    for state, pattern in words.items():
        for match in re.finditer(rf"\b((?:not|never|no longer) (?:\w+ )?)?(?:{pattern})\b", unquoted(sentence), re.I):
            is_denied = bool(match[1])
            states.add(not state if is_denied else state)
    return states
