"""Decides whether it is a test's job to check something at a moment, and how well that suits its step."""

import re

from scoring.analysis.sentences import terms
from scoring.model.data_flow import CheckKind
from scoring.strengthening.inspected import InspectedTest
from scoring.strengthening.pages.page import are_nested
from scoring.strengthening.pages.queries import Aspect, Query, texts_in
from scoring.strengthening.statements import clauses_on, speaks_of

WHAT_IS_SHOWN = (Aspect.TEXT, Aspect.VALUE, Aspect.COUNT, Aspect.VISIBLE, Aspect.SELECTED)
ABOUT_STORAGE = re.compile(r"stor(age|ed?)|\bsave[ds]?\b|persist", re.IGNORECASE)


def is_relevant(test: InspectedTest, query: Query, moment: int) -> bool:
    promises = test.promises
    answer = query.ask(test.pages[moment])
    at_the_outset = query.ask(test.outset(moment))
    has_changed = at_the_outset != answer
    if test.asks_the_outside and test.test.is_record and not promises.source_of(query, answer):
        return False
    if query.aspect.is_an_event:
        return has_changed
    if not test.is_an_outcome(moment):
        was_typed = query.aspect is Aspect.VALUE and answer in test.typed
        return not was_typed and _matters_midway(test, query, moment)
    if not (test.test.has_gherkin or has_changed):
        return _is_its_subject(test, query, moment) and query.aspect in WHAT_IS_SHOWN and answer is not False
    match query.aspect:
        case Aspect.ATTRIBUTE if query.detail == "style":
            return has_changed and bool(terms(" ".join(texts_in(answer))) & terms(promises.requirement))
        case Aspect.ATTRIBUTE:
            is_a_state = query.detail.startswith("aria-") and has_changed and at_the_outset is not None
            return is_a_state or promises.mention(query.detail)
        case Aspect.CLASS:  # one that an element always has is no state
            varies = any(query.ask(page) not in (answer, None, ()) for page in test.pages)
            is_named = re.search(rf"""['"`]{query.detail}['"`]""", promises.requirement + promises.scenario)
            is_a_state = bool(is_named) or (varies and promises.speak_of(query))
            return is_a_state and f".{query.detail}" not in query.selector
        case Aspect.VISIBLE:
            may_have_come = at_the_outset is not None or not test.test.is_record
            return (has_changed and may_have_come) or bool(promises.source_of(query, answer))
        case Aspect.FOCUSED | Aspect.URL:
            return has_changed
    is_what_it_looks_at = not test.test.is_record and _looks_near(test, query, moment)
    return has_changed or promises.speak_of(query) or is_what_it_looks_at


def is_central(test: InspectedTest, query: Query, moment: int) -> bool:
    """A test without Gherkin changes much on its way. It is about what its last action does to an open page."""
    if test.test.has_gherkin or _is_its_subject(test, query, moment):
        return True
    before = test.before_last_action(moment)
    return before.is_open and query.ask(before) != query.ask(test.pages[moment])


def fit(test: InspectedTest, query: Query, moment: int) -> int:
    """Counts the signs that the step is about the query's subject."""
    text = test.steps[moment].text
    if query.aspect is Aspect.STORED:
        return 1 if ABOUT_STORAGE.search(text) else 0
    looked_at = test.looks_at(moment)
    places = query.places(test.pages[moment])
    signs = 0
    if _looks_near(test, query, moment):
        signs += 1
    if set(places) & set(looked_at):
        signs += 1
    if speaks_of(text, query):
        signs += 2
    return signs


def _is_its_subject(test: InspectedTest, query: Query, moment: int) -> bool:
    """Code names much that it only passes by, so its checks and its title say what it is about."""
    return _looks_near(test, query, moment) or bool(clauses_on(test.promises.requirement, query))


def _looks_near(test: InspectedTest, query: Query, moment: int) -> bool:
    """A check of the whole page is about nothing in particular."""
    page = test.pages[moment]
    return are_nested(query.places(page), [place for place in test.looks_at(moment) if any(page.lineage(place))])


def _matters_midway(test: InspectedTest, query: Query, moment: int) -> bool:
    """A scenario that ends where it began passes on a page that does nothing, unless it looks midway."""
    answer = query.ask(test.pages[moment])
    if query.aspect in (Aspect.CLASS, Aspect.ATTRIBUTE, Aspect.FOCUSED) or query.ask(test.pages[0]) == answer:
        return False
    if not test.test.has_gherkin:  # a statement among the actions costs its reader less than a step does
        is_its_result = test.steps[moment].type == "when" and query.ask(test.pages[moment - 1]) != answer
        return is_its_result and answer not in (query.ask(test.outset(moment)), query.ask(test.pages[-1]))
    later = (at for at, step in test.steps.items() if at > moment and step.type == "then")
    return any(_is_checked(test, query, at) and query.ask(test.pages[at]) != answer for at in later)


def _is_checked(test: InspectedTest, query: Query, moment: int) -> bool:
    """A look midway must not lend a blind Then step a good score."""
    compares = any(
        check.kind is not CheckKind.LOOKUP and not check.flaw and "is not None" not in check.expression
        for check in test.flow_at(moment).checks
    )
    return compares and fit(test, query, moment) > 0
