"""Works out what a page did while a test slept."""

from itertools import takewhile
from typing import NamedTuple

from scoring.model.observations import Sleep, differing
from scoring.strengthening.inspected import InspectedTest
from scoring.strengthening.pages.page import LOCATION, REQUESTS, TIMERS_SET, Page


class Interval(NamedTuple):
    """An interval is a sleep as one test met it."""

    test: InspectedTest
    moment: int
    """This is the moment at which the sleep's step ends."""
    before: Page
    after: Page
    follows_a_request: bool = False

    @property
    def changed(self) -> list[str]:
        facts = differing(self.before.facts, self.after.facts)
        return [fact for fact in facts if not fact.startswith(REQUESTS) and fact != TIMERS_SET]


def interval_of(test: InspectedTest, sleep: Sleep, *, whole_action: bool) -> Interval:
    """What a request or a short timer brought may have come just before the sleep, and on another day will not."""
    ends = [test.page_of({}), *test.pages]
    done = sleep.steps_done
    asleep = test.page_of(ends[done].facts | sleep.before)
    outset = ends[done]
    if not sleep.before and done - 1 in test.steps:  # the action was in the step before
        outset = ends[done - 1]
    for earlier in takewhile(lambda other: other is not sleep, test.runs.first.sleeps):
        if earlier.steps_done == done or (earlier.steps_done == done - 1 and not sleep.before):
            outset = test.page_of(ends[earlier.steps_done].facts | earlier.before | earlier.during)
    new_facts = differing(outset.facts, asleep.facts)
    page_loads = 1 if LOCATION in new_facts else 0
    fetched = sum(fact.startswith(REQUESTS) for fact in new_facts) > page_loads
    has_timers = TIMERS_SET in sleep.during or (TIMERS_SET in new_facts and asleep.facts.get(TIMERS_SET) != "0")
    asleep_only = Interval(test, done, asleep, test.page_of(asleep.facts | sleep.during))
    is_racy = (fetched or has_timers or whole_action) and not asleep_only.changed
    if is_racy:
        return asleep_only._replace(before=outset, follows_a_request=fetched)
    return asleep_only
