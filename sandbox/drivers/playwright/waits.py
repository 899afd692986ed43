"""Ends a wait of Playwright's that cannot succeed.

A command's timer is in Node.js, where `give_up.cjs` is the other half. That of a wait for an event is in Python.
"""

import asyncio
import signal
import sys
from collections.abc import Callable

from ...browser.devtools import Message
from ...browser.sleeping import Sleeper

SECONDS_BETWEEN_LOOKS = 0.15
USUAL_MILLISECONDS = 30_000
# An event may be on its way from the page, so all must have been at rest for so many looks.
LOOKS_FOR_AN_EVENT = 2
# Nothing says how long an event's wait has left, so the clock then moves on by this much at a time.
SECONDS_AT_A_TIME = 2
SECONDS_FOR_A_TIMER_TO_FIRE = 0.001
TELLS_OF_A_WAIT = ("__waitInfo__", "waitForEventInfo")


class Waits:
    def __init__(self, sleeper: Sleeper, send_signal: Callable[[int], None]) -> None:
        self._sleeper = sleeper
        self._send_signal = send_signal
        self._usual_milliseconds = USUAL_MILLISECONDS
        """Older versions name a timeout only where the test has given one."""
        self._ends_at: dict[object, float] = {}
        self._given_up: set[object] = set()
        self._unanswered: set[object] = set()
        self._awaited_events: set[str] = set()
        self._messages = 0

    def sent(self, message: Message) -> None:
        method, params = message["method"], message.get("params") or {}
        self._messages += 1
        if method in TELLS_OF_A_WAIT:
            self._note_event_wait(params.get("info") or params)
            return
        if not method.startswith("__"):
            self._unanswered.add(message.get("id"))
        if method == "setDefaultTimeoutNoReply":
            self._usual_milliseconds = params.get("timeout", USUAL_MILLISECONDS)
        milliseconds = params.get("timeout", message.get("metadata", {}).get("timeout", self._usual_milliseconds))
        # A command with a delay pauses while it succeeds, which would look like failed tries.
        is_tried_again = "selector" in params and not params.get("delay")
        polls_in_the_page = method == "waitForFunction" and "pollingInterval" not in params
        if milliseconds and (is_tried_again or polls_in_the_page) and hasattr(signal, "SIGUSR2"):
            self._ends_at[message["id"]] = self._sleeper.now() + milliseconds / 1000
            _later(self._look, message["id"], polls_in_the_page)

    def answered(self, number: object, *, has_failed: bool) -> None:
        self._unanswered.discard(number)
        ends_at = self._ends_at.pop(number, None)
        if ends_at and has_failed and number in self._given_up:
            self._sleeper.owe(max(0, ends_at - self._sleeper.now()))

    def _look(self, number: object, polls_in_the_page: bool, was_idle: bool = False) -> None:
        """Node.js does not see the tries that are made in the page, so a last answer gets one more look to come."""
        if number not in self._ends_at or not self._sleeper.is_in_charge:
            return
        self._sleeper.stop_if_overdue()
        is_alone = len(self._ends_at) == 1  # another command may yet change the page
        is_idle = is_alone and self._sleeper.is_idle_for(self._ends_at[number] - self._sleeper.now())
        if is_idle and (was_idle or not polls_in_the_page):
            self._given_up.add(number)
            self._send_signal(signal.SIGURG if polls_in_the_page else signal.SIGUSR2)
        else:
            _later(self._look, number, polls_in_the_page, is_idle)

    def _note_event_wait(self, wait: Message) -> None:
        if wait["phase"] == "before":
            self._awaited_events.add(wait["waitId"])
            _later(self._look_for_event, wait["waitId"], None, 0)
        elif wait["phase"] == "after":
            self._awaited_events.discard(wait["waitId"])

    def _look_for_event(self, wait: str, messages: int | None, idle_looks: int) -> None:
        """Once all is at rest, each look moves the test's clock on, until the wait times out."""
        if wait not in self._awaited_events or not (self._may_end_event_waits() and self._sleeper.is_in_charge):
            return
        self._sleeper.stop_if_overdue()
        is_blocked = messages == self._messages and not self._unanswered
        if not (is_blocked and self._sleeper.is_idle_for(USUAL_MILLISECONDS / 1000)):
            _later(self._look_for_event, wait, self._messages, 0)
        elif idle_looks < LOOKS_FOR_AN_EVENT:
            _later(self._look_for_event, wait, messages, idle_looks + 1)
        else:
            self._end_event_wait(lambda: self._look_for_event(wait, messages, idle_looks))

    def _may_end_event_waits(self) -> bool:
        """The synchronous API has its loop in a greenlet. An asynchronous test may yet bring the event about."""
        return sys.modules["greenlet"].getcurrent().parent is not None

    def _end_event_wait(self, look_again: Callable[[], None]) -> None:
        self._sleeper.owe(SECONDS_AT_A_TIME)
        asyncio.get_running_loop().call_later(SECONDS_FOR_A_TIMER_TO_FIRE, look_again)


class ScriptWaits(Waits):
    """These are the waits of a test that is itself in Node.js, as are all its timers."""

    has_other_work = False
    """The test has started a program or a connection. It may be waiting for that, before it brings an event about."""

    def _may_end_event_waits(self) -> bool:
        return not self.has_other_work

    def _end_event_wait(self, look_again: Callable[[], None]) -> None:
        self._send_signal(signal.SIGURG)


def _later(look: Callable[..., None], *arguments: object) -> None:
    asyncio.get_running_loop().call_later(SECONDS_BETWEEN_LOOKS, look, *arguments)
