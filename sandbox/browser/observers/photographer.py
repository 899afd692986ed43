"""Takes one picture of a page, once it holds the value that a missed fault changes."""

import json
from collections.abc import Iterable
from pathlib import Path

from ...protocol import PictureData, PictureOrder, Report, StepData
from ..pages import Pages, page_script
from ..settling import settle
from .recorder import Recorder

FIRST_TAB = 1


class Photographer(Recorder):
    def __init__(self, application: Path, order: PictureOrder) -> None:
        super().__init__(application)
        self._order = order
        self._has_reached_the_step = False
        self._picture: PictureData | None = None

    def end_step(self, step: StepData, open_pages: list[Pages]) -> None:
        self._has_reached_the_step |= step["line"] == self._order["line"]
        if self._has_reached_the_step and open_pages and not self._picture:
            settle(open_pages)
            facts = self._facts(open_pages)
            if facts.get(self._order["fact"]) == self._order["value"]:
                self._picture = self._take(open_pages[0], facts.values())

    def report(self, *, passed: bool) -> Report:
        return {"picture": self._picture}

    def _take(self, pages: Pages, facts: Iterable[str]) -> PictureData | None:
        answers = pages.evaluate(f"({page_script('framing')})({json.dumps(self._order['fact'])})")
        documents = [document for tab, document in answers or () if tab == FIRST_TAB]
        top = next((document for document in documents if "clip" in document), None)
        image = pages.screenshot(FIRST_TAB, clip=top["clip"]) if top else None
        if not (top and image):
            return None
        # Facts are cut short, but they include shadow trees.
        text = "\n".join([*facts, *(document["text"] for document in documents)])
        return PictureData(image=image, box=top["box"], text=text)
