"""Takes one picture of a page, once it holds the value that a missed fault changes."""

import json
from pathlib import Path

from ...protocol import PictureData, PictureOrder, Report, StepData
from ..pages import Pages, page_script
from ..settling import settle
from .recorder import Recorder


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
                self._picture = self._take(open_pages[0], "\n".join(facts.values()))

    def report(self, *, passed: bool) -> Report:
        return {"picture": self._picture}

    def _take(self, pages: Pages, text: str) -> PictureData | None:
        documents = pages.evaluate(f"({page_script('framing')})({json.dumps(self._order['fact'])})")
        framings = [framing for tab, framing in documents or () if framing and tab == 1]
        if not framings:
            return None
        image = pages.screenshot(tab=1, clip=framings[0]["clip"])
        return PictureData(image=image, box=framings[0]["box"], text=text) if image else None
