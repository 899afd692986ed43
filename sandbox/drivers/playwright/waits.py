"""Ends a command of Playwright's that cannot succeed. Its timer is in Node.js; `give_up.cjs` is the other half."""

import asyncio
import signal
from collections.abc import Callable

from ...browser.devtools import Message
from ...browser.sleeping import Sleeper

SECONDS_BETWEEN_LOOKS = 0.15


class Waits:
    def __init__(self, sleeper: Sleeper, send_signal: Callable[[int], None]) -> None:
        self._sleeper = sleeper
        self._send_signal = send_signal
        self._ends_at: dict[int, float] = {}
        self._given_up: set[int] = set()

    def sent(self, message: Message) -> None:
        params = message.get("params") or {}
        milliseconds = params.get("timeout") or message.get("metadata", {}).get("timeout")
        # A command with a delay pauses while it succeeds, which would look like failed tries.
        if milliseconds and "selector" in params and not params.get("delay") and hasattr(signal, "SIGUSR2"):
            self._ends_at[message["id"]] = self._sleeper.now() + milliseconds / 1000
            self._look_later(message["id"])

    def answered(self, number: int, *, has_failed: bool) -> None:
        ends_at = self._ends_at.pop(number, None)
        if ends_at and has_failed and number in self._given_up:
            self._sleeper.owe(max(0, ends_at - self._sleeper.now()))

    def _look_later(self, number: int) -> None:
        asyncio.get_running_loop().call_later(SECONDS_BETWEEN_LOOKS, self._look, number)

    def _look(self, number: int) -> None:
        if number not in self._ends_at or not self._sleeper.is_in_charge:
            return
        self._sleeper.stop_if_overdue()
        is_alone = len(self._ends_at) == 1  # another command may yet change the page
        if is_alone and self._sleeper.is_idle_for(self._ends_at[number] - self._sleeper.now()):
            self._given_up.add(number)
            self._send_signal(signal.SIGUSR2)
        else:
            self._look_later(number)
