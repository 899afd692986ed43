"""Turns a fact in which two pages differ into the queries that might tell them apart."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from scoring.model.observations import SEPARATOR
from scoring.strengthening.pages.describing import Describer
from scoring.strengthening.pages.locators import Locator
from scoring.strengthening.pages.numbers import naming_numbers
from scoring.strengthening.pages.page import DIALOGS, LOCATION, Page, split_fact
from scoring.strengthening.pages.queries import FIELDS, Aspect, Query, texts_in
from scoring.strengthening.pages.roles import heading_of
from scoring.strengthening.pages.selectors import PLAIN_NAME

MOST_KEYS = 5
LEVELS_UP = 3
STORAGE = re.compile(rf"page{SEPARATOR}(localStorage|sessionStorage){SEPARATOR}([\w.:-]+)")
# A request that only reads matters by what the page then shows.
WRITING_REQUEST = re.compile(rf"requests{SEPARATOR}((?:POST|PUT|PATCH|DELETE) /\S*){SEPARATOR}1")
# A browser resolves or rewrites the others.
PLAIN_ATTRIBUTE = re.compile(r"(data|aria)-[\w-]+|placeholder|title|alt|type|role|min|max|style")
PLAIN_ASPECTS = {"~shown": Aspect.TEXT, "~visible": Aspect.VISIBLE, "checked": Aspect.SELECTED, "focus": Aspect.FOCUSED}


def may_be_asked(fact: str) -> bool:
    name = split_fact(fact)[1]
    is_known = name in (*PLAIN_ASPECTS, "value", "disabled", "class", "location")
    return is_known or bool(PLAIN_ATTRIBUTE.fullmatch(name))


def queries_for(fact: str, ours: Describer, other: Page) -> Iterator[Query]:
    """The queries are in the terms of our page, where it has the element."""
    for query in _plain_queries_for(fact, ours, other):
        yield query
        may_have_blanks = query.aspect is Aspect.TEXT and not query.many and ours.page.is_playwrights
        if may_have_blanks and any(map(naming_numbers, texts_in(query.ask(ours.page)))):
            yield query._replace(has_blanks=True)


def _plain_queries_for(fact: str, ours: Describer, other: Page) -> Iterator[Query]:
    page = ours.page
    place, name = split_fact(fact)
    if stored := STORAGE.fullmatch(place):
        yield from _of_storage(stored[1], stored[2], page)
    elif request := WRITING_REQUEST.fullmatch(place):
        yield Query(Aspect.REQUEST, Locator.of_name(request[1]))
    elif fact.startswith(DIALOGS):
        yield Query(Aspect.DIALOG, Locator.of_name("dialog"))
    elif fact == LOCATION:
        yield Query(Aspect.URL, Locator.of_name("address"))
    elif place in page.elements and place in other.elements:
        yield from _of_shared_element(place, name, ours, other)
    elif name == "~visible" and place in page.elements:
        yield from _of_lone_element(place, ours)
        yield from (Query(Aspect.TEXT, found) for found in ours.one(place))
    elif name == "~visible" and place in other.elements:
        yield from _of_lone_element(place, replace(ours, page=other))


def _of_shared_element(place: str, name: str, ours: Describer, other: Page) -> Iterator[Query]:
    for aspect, detail in _aspects(place, name, ours.page, other):
        levels = LEVELS_UP if aspect is Aspect.TEXT else 1
        for around in islice(ours.page.lineage(place), levels):
            if aspect is not Aspect.COUNT:
                yield from (Query(aspect, found, detail) for found in ours.one(around))
            if aspect not in (Aspect.VISIBLE, Aspect.FOCUSED):
                yield from (_of_a_row(aspect, row, detail, around, ours.page) for row in ours.row(around))
        if name in ("~shown", "~visible", "alt"):
            yield from (Query(Aspect.VISIBLE, found) for found in ours.by_its_words(place))


def _of_lone_element(place: str, describer: Describer) -> Iterator[Query]:
    """An element that only one page has changes the texts and the length of its row."""
    for row in describer.row(place):
        yield _of_a_row(Aspect.TEXT, row, "", place, describer.page)
        yield Query(Aspect.COUNT, row, many=True)
    for found in (*describer.one(place), *describer.by_its_words(place)):
        yield Query(Aspect.VISIBLE, found)


def _of_a_row(aspect: Aspect, row: Locator, detail: str, place: str, page: Page) -> Query:
    is_a_column = aspect is Aspect.TEXT and ":nth-child" in str(row)
    return Query(aspect, row, heading_of(place, page) if is_a_column else detail, many=True)


def _of_storage(area: str, key: str, page: Page) -> Iterator[Query]:
    """A key that only a mutant uses is no part of the application."""
    entries = (STORAGE.fullmatch(split_fact(fact)[0]) for fact, value in page.facts.items() if value is not None)
    keys = sorted(entry[2] for entry in entries if entry and entry[1] == area)
    yield Query(Aspect.STORED, Locator.of_name(key), area)
    if key in keys and 1 < len(keys) <= MOST_KEYS:
        yield Query(Aspect.STORED, Locator.of_name(" ".join(keys)), area, many=True)


def _aspects(place: str, name: str, page: Page, other: Page) -> Iterator[tuple[Aspect, str]]:
    is_field = page.elements[place].name in (*FIELDS, "button")
    if name in PLAIN_ASPECTS:
        yield PLAIN_ASPECTS[name], ""
    elif name == "value" and is_field:
        yield Aspect.VALUE, ""
    elif name == "disabled" and is_field:
        yield Aspect.ENABLED, ""
    elif name == "class":
        changed = set(page.classes(place)) ^ set(other.classes(place))
        yield from ((Aspect.TEXT, ""), (Aspect.COUNT, ""))  # to find an element by its class checks that too
        yield from ((Aspect.CLASS, token) for token in sorted(changed) if PLAIN_NAME.fullmatch(token))
    elif PLAIN_ATTRIBUTE.fullmatch(name):
        yield Aspect.ATTRIBUTE, name
