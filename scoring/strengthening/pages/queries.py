"""A query is a question that an assertion can put to a page. An inspection's facts give its answer."""

import json
import re
from enum import StrEnum
from typing import NamedTuple

from scoring.model.data_flow import HOLE
from scoring.model.observations import SEPARATOR
from scoring.strengthening.pages.finding import find
from scoring.strengthening.pages.locators import By, Locator
from scoring.strengthening.pages.numbers import with_blanks
from scoring.strengthening.pages.page import DIALOGS, LOCATION, REQUESTS, Page
from scoring.strengthening.pages.selectors import ITEMS, has_a_name, has_named_texts

Answer = str | bool | int | tuple[str | bool, ...] | None
"""An answer is None where there is none to give, as when there is no such element."""

LONGEST_TEXT = 160
MOST_LINES = 3
MOST_ITEMS = 10
WORDS = {"btn": "button", "msg": "message", "tr": "row", "td": "cell", "a": "link", "img": "image"}
FIELDS = ("input", "select", "textarea")
PLAIN_TAGS = ("li", "div", "span", "p")


class Aspect(StrEnum):
    TEXT = "text"
    VALUE = "value"
    SELECTED = "selected"
    ENABLED = "enabled"
    VISIBLE = "visible"
    COUNT = "count"
    CLASS = "class"
    ATTRIBUTE = "attribute"
    FOCUSED = "focus"
    STORED = "stored"
    URL = "address"
    DIALOG = "dialog"
    """This is the text of the last dialog so far."""
    REQUEST = "request"
    """This is the body of the first request with a method and an address."""

    @property
    def is_of_elements(self) -> bool:
        return self not in (Aspect.STORED, Aspect.URL) and not self.is_an_event

    @property
    def is_an_event(self) -> bool:
        """It is over by the time that a check could look, so the test has to listen for it."""
        return self in (Aspect.DIALOG, Aspect.REQUEST)


class Query(NamedTuple):
    aspect: Aspect
    locator: Locator
    """For what is stored, it names the key, or the keys with spaces between."""
    detail: str = ""
    """This names the class, the attribute, the storage area or the column."""
    many: bool = False
    has_blanks: bool = False
    """Its text has a blank for each number that may be an id."""

    @property
    def selector(self) -> str:
        return str(self.locator)

    @property
    def names(self) -> list[str]:
        return self.locator.names

    @property
    def words(self) -> str:
        """Returns what to call the query's subject, as in `todo list items`."""
        if self.aspect is Aspect.STORED and self.many:
            return "values"
        if self.aspect is Aspect.TEXT and self.detail:
            return f"{self.detail.lower()} cells"
        last = self.locator.parts[-1]
        tags = re.findall(r"(?:^| )(\w+)(?::nth-child.*)?$", last.value) if last.by in (By.CSS, By.ROLE) else []
        tags = ["item" if tag in PLAIN_TAGS else tag for tag in tags]
        name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", " ".join([*self.names[-1:], *tags])).lower()
        words = " ".join(dict.fromkeys(WORDS.get(word, word) for word in re.findall(r"[^\W_]+", name)))
        if self.many:
            words += _plural_ending(words)
        return re.sub(r"(?<=[^aeiou])y elements$", "ies", words)

    def places(self, page: Page) -> list[str]:
        return find(self.locator, page) if self.aspect.is_of_elements else []

    def ask(self, page: Page) -> Answer:
        """Returns the page's answer. For a key that is not stored, it is False."""
        answers = self._answers(page)
        if self.aspect is Aspect.COUNT:
            return len(answers)
        if self.many:
            return None if None in answers else tuple(answer for answer in answers if answer is not None)
        if page.is_playwrights and len(answers) > 1:  # it refuses to choose
            return None
        if page.is_playwrights and self.aspect is Aspect.VISIBLE:
            return any(answers)
        return answers[0] if answers else None

    def _answers(self, page: Page) -> list[str | bool | None]:
        match self.aspect:
            case Aspect.STORED:
                values = (page.get(SEPARATOR.join(["page", self.detail, key]), "value") for key in self.names)
                return [False if value is None else value for value in values]
            case Aspect.URL:
                return [page.facts.get(LOCATION)]
            case Aspect.DIALOG:
                dialogs = [value for fact, value in page.events.items() if fact.startswith(DIALOGS)]
                return [dialog.partition(": ")[2] for dialog in dialogs[-1:]]
            case Aspect.REQUEST:
                return [page.get(f"{REQUESTS}{self.selector}{SEPARATOR}1", "value")]
        return [self._answer_at(page, place) for place in self.places(page)]

    def is_fit_to_assert(self, page: Page) -> bool:
        """Tells whether the answer is whole and short, and a user could see it."""
        answer = self.ask(page)
        texts = texts_in(answer)
        return not (
            answer is None
            or (isinstance(answer, tuple) and len(answer) > MOST_ITEMS)
            or sum(map(len, texts)) > LONGEST_TEXT
            or any(text.count("\n") >= MOST_LINES or "<time>" in text or HOLE in text[-10:] for text in texts)
            or (self.aspect is Aspect.STORED and self.many and any(map(stored_data, texts)))
            or (self.aspect is Aspect.URL and not str(answer).startswith("/"))
            or (self.aspect is Aspect.REQUEST and stored_data(str(answer)) is None)
            or (self.aspect is Aspect.FOCUSED and answer is not True)
            or (self.many and self.aspect is Aspect.TEXT and page.is_served and bool(texts) and not all(texts))
            or (self.many and self._is_no_row(page))
            or not all(self._makes_sense(page, place) for place in self.places(page))
        )

    def _is_no_row(self, page: Page) -> bool:
        """A selector finds no row if it finds one element alone, or by a plain tag two that have names of their own."""
        places = self.places(page)
        is_by_tag = self.selector.rpartition(" ")[2] in ("div", "span", "p")
        if len(places) == 1 and self.aspect is not Aspect.COUNT and page.elements[places[0]].name not in ITEMS:
            return True
        return is_by_tag and 0 < len(places) <= 2 and any(has_a_name(place, page) for place in places)

    def _makes_sense(self, page: Page, place: str) -> bool:
        is_visible = page.is_visible(place)
        texts = page.texts_within(place)
        match self.aspect:
            case Aspect.TEXT:  # not a region of the page, nor words that only look joined
                shown = page.get(place, "~shown") or ""
                is_joined = len(texts) > 1 and "".join(texts) == shown
                element = page.elements[place]
                if page.is_playwrights and element.name == "option":
                    return any(map(page.is_visible, list(page.lineage(place))[1:3]))
                if page.is_playwrights and shown.lower().split() != (page.content(place) or "").lower().split():
                    return False
                has_controls = element.name in FIELDS or (len(texts) > 1 and element.find(["button", "select"]))
                is_a_frame = (len(texts) > 1 or self.selector.endswith(" div")) and has_named_texts(place, page)
                return (
                    len(texts) <= MOST_LINES
                    and not (is_joined or has_controls or is_a_frame)
                    and (is_visible or not texts)
                )
            case Aspect.VISIBLE:  # what is empty has no size, and is better called empty
                return is_visible or bool(texts)
            case Aspect.VALUE:
                return is_visible and page.get(place, "checked") is None and page.get(place, "type") != "password"
            case Aspect.CLASS:  # an element's first class is better used to find it
                return not (
                    self.many and page.classes(place)[:1] == [self.detail] and self.selector.endswith(PLAIN_TAGS[1:])
                )
            case Aspect.ATTRIBUTE if self.detail == "style":  # lengths follow from the layout
                return is_visible and not re.search(r"px|display|visibility|url\(", page.get(place, "style") or "")
        return is_visible

    def _answer_at(self, page: Page, place: str) -> str | bool | None:
        match self.aspect:
            case Aspect.TEXT:
                text = page.text(place)
                return with_blanks(text) if text and self.has_blanks else text
            case Aspect.VALUE | Aspect.ATTRIBUTE:
                return page.get(place, self.detail or "value")
            case Aspect.CLASS:
                return self.detail in page.classes(place)
            case Aspect.ENABLED:
                return page.get(place, "disabled") is None
            case Aspect.SELECTED:
                return page.get(place, "checked") == "true"
            case Aspect.FOCUSED:
                return page.get(place, "focus") == "true"
        return page.is_visible(place)


def _plural_ending(words: str) -> str:
    if re.search(r"[^\dsxyh]$", words):
        return "s"
    if words.endswith("s"):
        return ""
    return " elements"


def texts_in(answer: Answer) -> list[str]:
    items = answer if isinstance(answer, tuple) else (answer,)
    return [item for item in items if isinstance(item, str)]


def stored_data(text: str) -> list[object] | dict[str, object] | None:
    """Returns the list or the object that the text holds in JSON, or None if it holds neither."""
    try:
        data = json.loads(text)
    except ValueError:
        return None
    return data if isinstance(data, list | dict) else None
