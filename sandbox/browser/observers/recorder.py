"""Observes controls and mutants. It records the probes that ran, and the facts that changed at each step."""

import hashlib
import json
import re
from collections import Counter
from functools import lru_cache
from pathlib import Path
from typing import Any

from ...protocol import Report, StepData
from ..credentials import redacted
from ..devtools import DevTools, Message
from ..pages import Pages
from ..settling import are_settled, settle
from .base import Observer

# Images and styles follow from the DOM, and the browser asks for icons when it likes.
OBSERVED_REQUESTS = ("Document", "EventSource", "Fetch", "Ping", "XHR")
# Steps often leave a page as it was, and the runs of a replay show much the same pages.
KEPT_SNAPSHOTS = 32
NO_PAGE = re.compile(r"about:|data:,|chrome:")


class Recorder(Observer):
    scripts: tuple[str, ...] = ("probes", "observer")

    def __init__(self, application: Path, *, is_a_control: bool = True) -> None:
        super().__init__(application)
        self._is_a_control = is_a_control
        self._facts_in = lru_cache(KEPT_SNAPSHOTS)(self._read_snapshot)
        self.restart()

    def restart(self) -> None:
        self.met_endless_loop = False
        self.has_heard_a_probe = False
        self._answers: dict[tuple[int, str], str] = {}
        self._reached: set[int] = set()
        self._reached_in_action: set[int] | None = None
        self._before_action: dict[str, str | None] | None = None
        self._was_settled = False
        self._infected: set[int] = set()
        self._delivered: set[int] = set()
        self._loop_turns = 0
        self._read_clock = False
        self._raced = False
        self._raced_in_paint = False
        self._reads_paint = False
        self._counts: Counter[str] = Counter()
        self._events: dict[str, str] = {}
        self._snapshots: dict[Pages, dict[str, str]] = {}
        self._last_facts: dict[str, str] = {}
        self._observations: list[dict[str, Any]] = []

    def listen(self, devtools: DevTools, pages: Pages) -> None:
        self._snapshots[pages] = {}
        pages.on_report(self.hear)
        devtools.on("Page.javascriptDialogOpening", lambda p, _: self._note("dialogs", f"{p['type']}: {p['message']}"))
        devtools.on("Network.requestWillBeSent", self._note_request)

    def leave(self, pages: Pages) -> None:
        self._snapshot(pages)

    def _snapshot(self, pages: Pages) -> None:
        """Behind a dialog, and after the last tab has closed, a page stays as it was last seen."""
        documents = pages.snapshots()
        if documents is not None and pages.sessions:
            facts = self._snapshots[pages] = {}
            browser = list(self._snapshots).index(pages)
            for tab, snapshot in documents:
                facts |= self._facts_in(_page_name(browser, tab), snapshot)

    def _read_snapshot(self, page: str, snapshot: str) -> dict[str, str]:
        return {self.portable(f"{page} > {fact}"): self.portable(value) for fact, value in json.loads(snapshot)}

    def _facts(self, open_pages: list[Pages]) -> dict[str, str]:
        for pages in open_pages:
            self._snapshot(pages)
        found: dict[str, str] = {}
        for facts in (*self._snapshots.values(), self._events):
            found |= facts
        return found

    def begin_action(self, open_pages: list[Pages]) -> bool:
        """The action is the first When step that finds a page open. One that only opens the page is set-up."""
        if self._reached_in_action is not None:
            return False
        facts = self._last_facts
        if not self._was_settled:
            settle(open_pages)
            facts = self._facts(open_pages)
        if not any(fact.endswith("@location") and not NO_PAGE.match(str(value)) for fact, value in facts.items()):
            return False
        self._before_action = changes(self._last_facts, facts)
        if self._is_a_control:
            for pages in open_pages:
                pages.tell("__e2eval.forgetReach()")
        self._reached_in_action = set()
        return True

    def end_step(self, step: StepData, open_pages: list[Pages]) -> None:
        before = self._last_facts
        self._was_settled = are_settled(open_pages)
        self._last_facts = self._facts(open_pages)
        self._observations.append(
            {
                "step": step,
                "changes": changes(before, self._last_facts),
                "is_settled": self._was_settled,
                "before_action": self._before_action,
            }
        )
        self._before_action = None

    def report(self, *, passed: bool) -> Report:
        report: Report = {
            "reached": sorted(self._reached),
            "in_action": sorted(self._reached if self._reached_in_action is None else self._reached_in_action),
            "infected": sorted(self._infected),
            "delivered": sorted(self._delivered | self._reached),
            "loop_turns": self._loop_turns,
            "read_clock": self._read_clock,
            "raced": self._raced or (self._raced_in_paint and self._reads_paint),
            "observations": self._observations if passed or self._is_a_control else [],
        }
        if self._answers:
            report["answers"] = hashlib.sha256(ascii(sorted(self._answers.items())).encode()).hexdigest()
        return report

    def answered(self, command: str, answer: str) -> None:
        """Only a step's last answer to each command counts. What a wait hears before that depends on the machine."""
        self._answers[len(self._observations), self.portable(command)] = self.portable(answer)

    def may_read_paint(self) -> None:
        self._reads_paint = True

    def hear(self, kind: str, value: Any) -> None:
        if kind == "reached":
            self._note_reach(value)
        elif kind == "infected":
            self._infected.add(value)
        elif kind == "delivered":
            self._delivered.update(value)
        elif kind == "loop_turns":
            self._loop_turns = max(self._loop_turns, value)
        elif kind == "endless_loop":
            self.met_endless_loop = True
        elif kind == "read_clock":
            self._read_clock = True
        elif kind == "raced":
            self._raced = True
        elif kind == "raced_in_paint":
            self._raced_in_paint = True
        elif kind == "call":
            self._note(f"calls > {value[0]}", value[1])

    def _note_reach(self, probe: int) -> None:
        self.has_heard_a_probe = True
        self._reached.add(probe)
        if self._reached_in_action is not None:
            self._reached_in_action.add(probe)

    def _note_request(self, params: Message, _session: str) -> None:
        if params.get("type") in OBSERVED_REQUESTS:
            request = params["request"]
            url = redacted(request["url"][:300])
            sent = redacted(request.get("postData", ""))
            self._note(f"requests > {request['method']} {url}", sent)

    def _note(self, place: str, value: str) -> None:
        self.events_heard += 1
        self._counts[place] += 1
        self._events[self.portable(f"{place} > {self._counts[place]} > @value")] = self.portable(value)


def changes(before: dict[str, str], after: dict[str, str]) -> dict[str, str | None]:
    if before == after:
        return {}
    return {fact: after.get(fact) for fact in before | after if after.get(fact) != before.get(fact)}


def _page_name(browser: int, tab: int) -> str:
    return "page" if (browser, tab) == (0, 1) else f"page {browser + 1}.{tab}"
