"""Hears one of Playwright's processes, and hands its browsers to the job's watcher. See `hook/link.cjs`."""

import asyncio
import base64
import json
import signal
import time
from collections.abc import Callable
from typing import Any

from ...browser.devtools import Message
from ...browser.watcher import Watcher
from ...drivers.playwright.driver import Connection
from ...drivers.playwright.waits import SECONDS_BETWEEN_LOOKS, ScriptWaits
from ...drivers.playwright.warm import KeptPlaywright
from ...protocol import encode
from ...system.python_clock import real_monotonic

LONGEST_LINE = 64 * 2**20
MOST_SECONDS_TO_COMPILE = 30


class ScriptConnection(Connection):
    def _binary_for(self, launch: Message) -> str:
        """Playwright Test takes the headless shell itself, unless its configuration names a channel."""
        shell = self._watcher.chrome["shell"]
        if shell and not launch.get("channel"):
            self._stands_in_for_chrome = False
            return shell
        return super()._binary_for(launch)


class Bridge:
    def __init__(
        self,
        watcher: Watcher,
        writer: asyncio.StreamWriter,
        hear: Callable[[str, Any], None],
        kept: KeptPlaywright | None = None,
    ) -> None:
        """`hear` gets all messages that are not about the browser."""
        self._watcher = watcher
        self._writer = writer
        self._hear = hear
        self._heard = 0
        self._waits = ScriptWaits(watcher.sleeper, self._send_signal)
        self._connection = ScriptConnection(watcher, self._waits, kept)

    async def serve(self, reader: asyncio.StreamReader) -> bool:
        """Returns True if a warm worker has finished its order, and False if the process has gone."""
        postponing = asyncio.create_task(self._postpone_deadlines())
        try:
            while line := await reader.readline():
                message = json.loads(line)
                self._heard += 1
                if message["kind"] == "finished":
                    return True
                answer = self._answer(message["kind"], message["value"])
                if message["is_a_question"]:
                    self.send("answer", answer)
        except ConnectionError:
            return False
        finally:
            postponing.cancel()
            self._connection.release_all()
        return False

    def send(self, kind: str, value: object) -> None:
        self._writer.write(encode([kind, value]))

    async def _postpone_deadlines(self) -> None:
        """Our workers share the cores, so a page may take far longer to compile than the test has allowed for."""
        postponed = 0.0
        while postponed < MOST_SECONDS_TO_COMPILE:
            began = real_monotonic()
            await asyncio.sleep(SECONDS_BETWEEN_LOOKS)
            if self._watcher.sleeper.may_await_a_compiler:
                seconds = real_monotonic() - began
                postponed += seconds
                self.send("postpone", 1000 * seconds)

    def _answer(self, kind: str, value: Any) -> Message | None:
        if kind == "sending":
            return self._changes_to(value)
        if kind == "fulfilling":
            return self._edited(value)
        if kind == "received":
            self._connection.after_receiving(value)
        elif kind == "contact":
            self._watcher.conversation.note_contact()
            self._watcher.writes.note_unseen()
            self._waits.has_other_work = True
        else:
            self._hear(kind, value)
        return None

    def _changes_to(self, command: Message) -> Message | None:
        params = command["params"]
        if command["method"] == "fetch":
            self._watcher.writes.note(params.get("method", "GET"), params["url"])
        changed = self._connection.before_sending(command)
        if command["method"] == "waitForTimeout" and self._watcher.job["skips_sleeps"]:
            return self._slept(command)
        return None if changed == command else changed

    def _edited(self, response: Message) -> Message | None:
        """See `hook/routes.cjs`."""
        interception = self._watcher.interception
        content = base64.b64decode(response["base64"])
        edited = interception.edited(response["paused"], response["status"], content) if interception else None
        if edited is None:
            return None
        return {"status": edited[0], "base64": base64.b64encode(edited[1]).decode()}

    def _slept(self, command: Message) -> Message | None:
        """Sleeps on the pages' clocks, and leaves Playwright no time to wait."""
        if "waitTimeout" not in command["params"]:
            return None
        time.sleep(command["params"]["waitTimeout"] / 1000)
        return {"params": {"waitTimeout": 0}}

    def _send_signal(self, number: int) -> None:
        self.send("signal", {"signal": signal.Signals(number).name, "heard": self._heard})
