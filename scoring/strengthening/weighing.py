"""Weighs an assertion by how much it would say to a reader of its test."""

import re
from math import prod
from typing import NamedTuple

from scoring.strengthening.inspected import InspectedTest
from scoring.strengthening.pages.queries import Aspect, Query, texts_in
from scoring.strengthening.relevance import fit, is_central
from scoring.strengthening.wanted import Wanted

# What a user sees comes before how the page brings it about.
WORTH = {
    Aspect.CLASS: 0.7,
    Aspect.ATTRIBUTE: 0.6,
    Aspect.STORED: 0.7,
    Aspect.COUNT: 0.8,
    Aspect.FOCUSED: 0.6,
    Aspect.REQUEST: 0.6,
}
DRAWBACK = 0.7


class Candidate(NamedTuple):
    wanted: Wanted
    worth: float
    is_central: bool
    """One that is not may be a test's first new assertion, but no further one."""

    @property
    def kills(self) -> frozenset[str]:
        return self.wanted.kills


def weighed(test: InspectedTest, query: Query, moment: int, kills: frozenset[str]) -> Candidate:
    answer = query.ask(test.pages[moment])
    signs = fit(test, query, moment)
    source = test.promises.source_of(query, answer)
    is_outcome = test.is_an_outcome(moment)
    central = is_central(test, query, moment)
    in_a_project = not test.test.is_record
    drawbacks = {
        "nothing names the value": not source,
        "nothing names the element": not test.promises.speak_of(query),
        "it is beside the test's subject": not central,
        "it held before the action": not source and is_outcome and query.ask(test.outset(moment)) == answer,
        "it stands among the actions": not (is_outcome or query.aspect.is_an_event),
        "its step is about something else": in_a_project and not signs,
        "it is found by its words": query.locator.is_by_its_words,
        "it is found as a mere div": query.selector.endswith(" div"),
        "they are found as mere spans": in_a_project and query.many and query.selector.endswith(" span"),
        "its text has several lines": query.aspect is Aspect.TEXT and any("\n" in text for text in texts_in(answer)),
    }
    worth = WORTH.get(query.aspect, 1) * prod(DRAWBACK for applies in drawbacks.values() if applies)
    if re.search(r"\.\D+\d+$", query.selector):  # a numbered class says nothing to a reader
        worth *= DRAWBACK**2
    # Among equals: the step that fits best, then the last, and a single element before a row of them.
    tie_breaker = 1 + signs / 20 + moment / 10_000
    if query.many:
        tie_breaker -= 0.01
    if query.locator.parts[-1].is_exact or query.has_blanks:
        tie_breaker -= 0.01
    return Candidate(Wanted(query, moment, source, signs > 0 and is_outcome, kills), worth * tie_breaker, central)
