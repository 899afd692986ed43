"""Finds what a test could wait for in the place of a sleep, and writes that wait."""

from collections.abc import Iterator

from scoring.strengthening.pages.identifiers import holds_an_id
from scoring.strengthening.pages.page import DIALOGS, are_nested, split_fact
from scoring.strengthening.pages.queries import LONGEST_TEXT, Aspect, Query
from scoring.strengthening.pages.questions import queries_for
from scoring.strengthening.waiting.intervals import Interval
from scoring.strengthening.writers import PlaywrightWriter, SeleniumWriter, Writer
from scoring.strengthening.writers.selenium import VISIBILITY


def conditions_of(interval: Interval) -> Iterator[tuple[Query | None, object]]:
    """Yields what a wait could be for: a query and the answer that must be over, or None for a dialog.

    What the test reads next comes first.
    A wait never asks for the right value. That is the Then step's business, and it says more when it fails.
    """
    test = interval.test
    before = interval.before
    after = interval.after
    if any(fact.startswith(DIALOGS) for fact in interval.changed):
        yield None, None
    read_later = [place for moment in test.steps if moment >= interval.moment for place in test.looks_at(moment)]
    if any(split_fact(fact)[1] == "~moving" and split_fact(fact)[0] in read_later for fact in interval.changed):
        return  # no simple condition says that a transition has ended
    needed = [fact for fact in interval.changed if are_nested([split_fact(fact)[0]], read_later)]
    new_places = after.elements.keys() - before.elements.keys()
    describer = test.describer(after)
    queries = []
    for fact in needed:
        place, _ = split_fact(fact)
        if place in new_places and place in read_later:
            queries += [Query(Aspect.VISIBLE, found) for found in describer.one(place)[:1]]
    queries += [query for fact in needed for query in queries_for(fact, describer, before)]
    for query in sorted(
        queries, key=lambda query: (not set(query.places(after)) & set(read_later), query.aspect is not Aspect.VISIBLE)
    ):
        yield from _condition_on(query, interval)


def _condition_on(query: Query, interval: Interval) -> Iterator[tuple[Query, object]]:
    """Yields the query with the answer that must be over, if a simple wait can be written for it."""
    test = interval.test
    old = query.ask(interval.before)
    new = query.ask(interval.after)
    if query.aspect is Aspect.VISIBLE:
        old = bool(old)
        has_changed = old != bool(new)
    else:
        has_changed = old is not None and old != new
    is_elsewhere = not test.uses_playwright and len(query.locator.parts) > 1
    is_of_the_page = query.aspect.is_of_elements and query.aspect is not Aspect.FOCUSED and not is_elsewhere
    is_complex = (query.many and query.aspect is not Aspect.COUNT) or query.detail == "style"
    is_simple = is_of_the_page and not is_complex
    can_be_said = not test.promises.shows_a_time(old) and len(str(old)) <= LONGEST_TEXT
    is_typed = query.aspect is Aspect.VALUE and bool(new) and test.promises.mention(str(new))
    if not test.test.is_record and any(holds_an_id(query, page, "") for page in (interval.before, interval.after)):
        return
    if is_simple and not is_typed and has_changed and can_be_said and test.is_steady(query, interval.moment):
        if new == "":  # to be empty says it better than to be something else
            yield query, True
        else:
            yield query, old


def wait_for(query: Query | None, old: object, interval: Interval, writer: Writer, indent: str) -> list[str] | None:
    """Playwright waits by asserting, and so for the new answer."""
    if not isinstance(writer, PlaywrightWriter):
        return writer.until(_of_selenium(query, old, writer), indent)
    if query is None or not query.is_fit_to_assert(interval.after):
        return None
    return writer.assertion(query, query.ask(interval.after))


def _of_selenium(query: Query | None, old: object, writer: SeleniumWriter) -> str:
    if query is None:
        return f"{writer.condition('alert_is_present')}()"
    locator = writer.locator(query)
    if query.aspect is Aspect.VISIBLE:
        return f"{writer.condition(VISIBILITY[not old])}(({locator}))"
    if query.aspect is Aspect.COUNT:
        found = f"driver.find_elements({locator})"
        return f"lambda driver: len({found}) != {old}" if old else f"lambda driver: {found}"
    read = writer.read(query, f"driver.find_element({locator})")
    if old is True:
        return f"lambda driver: not {read}"
    if old:
        return f"lambda driver: {read} != {writer.style.literal(old)}"
    return f"lambda driver: {read}"
