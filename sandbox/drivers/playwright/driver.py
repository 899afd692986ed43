"""Follows the messages between Playwright's Python client and its Node.js process.

The synchronous and the asynchronous API send the same messages, and these change less between versions than the
client's own classes do.
"""

import asyncio
import os
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple
from unittest.mock import patch

from ...browser.devtools import Message, socket_url
from ...browser.watched_browser import WatchedBrowser
from ...browser.watcher import Watcher
from ...protocol import would_not_start
from ...system.imports import after_import
from ...system.network import free_port
from ..base import Driver
from .commands import BOOKKEEPING, INPUTS, QUESTIONS, tell_the_observer
from .launching import launch_parameters, node_variables
from .stacks import make_stacks_cheap
from .waits import Waits
from .warm import KeptPlaywright, KeptProcess

TRANSPORT_MODULES = ("playwright._impl.transport", "playwright._impl._transport")
LAUNCHES = ("launch", "launchPersistentContext")
CONNECTS = ("connect", "connectOverCDP")
STARTED_ELSEWHERE = (
    "It connects Playwright to a browser that something else has started. "
    "Such a browser finds a server on {port} only if the test is told its address, as by --env BASE_URL={url}."
)
HOLD_PAGES = ("BrowserContext", "Page")
TAKE_COMMANDS = ("ElementHandle", "Frame", "Page")


class RemoteObject(NamedTuple):
    type: str
    name: str | None
    parent: str


class PlaywrightDriver(Driver):
    def __init__(self, watcher: Watcher, kept: KeptPlaywright | None) -> None:
        self._watcher = watcher
        self._kept = kept
        self._keepers_client: KeptProcess | None = None
        self._connections: dict[object, Connection] = {}

    def install(self) -> None:
        after_import(TRANSPORT_MODULES, self._change_transport)

    def quit_all(self) -> None:
        for connection in self._connections.values():
            connection.release_all()

    def _change_transport(self, module: ModuleType) -> None:
        if self._watcher.job["engine"] == "fast":
            make_stacks_cheap()
        kind = module.PipeTransport
        real_connect = kind.connect
        real_send, real_read, real_stop = kind.send, kind.deserialize_message, kind.request_stop

        async def connect(transport: object) -> None:
            variables = node_variables(self._watcher.chrome, ends_waits=self._watcher.job["engine"] == "fast")
            start = patch("asyncio.create_subprocess_exec", self._way_to_start(variables))
            with patch.dict(os.environ, variables), start, self._watcher.activity.our_own_work():
                await real_connect(transport)

        def send(transport: object, message: Message) -> None:
            real_send(transport, self._connection(transport).before_sending(message))

        def read(transport: object, data: Any) -> Message:
            message: Message = real_read(transport, data)
            self._connection(transport).after_receiving(message)
            return message

        def stop(transport: object) -> None:
            self._connection(transport).release_all()
            real_stop(transport)

        kind.connect = connect
        kind.send, kind.deserialize_message, kind.request_stop = send, read, stop

    def _way_to_start(self, variables: dict[str, str]) -> Callable[..., Any]:
        """The keeper serves one Playwright at a time."""
        kept = self._kept
        if kept is None or (self._keepers_client and not self._keepers_client.stdin.is_closing()):
            return asyncio.create_subprocess_exec

        async def connect_to_the_keeper(*command: object, env: dict[str, str], **_: object) -> KeptProcess:
            its_own = {name: value for name, value in env.items() if name.startswith(("PLAYWRIGHT_", "PW_"))}
            self._keepers_client = await KeptProcess.connect(kept, command, its_own | variables)
            return self._keepers_client

        return connect_to_the_keeper

    def _connection(self, transport: Any) -> "Connection":
        if transport not in self._connections:
            waits = Waits(self._watcher.sleeper, transport._proc.send_signal)
            kept = self._kept if isinstance(transport._proc, KeptProcess) else None
            self._connections[transport] = Connection(self._watcher, waits, kept)
        return self._connections[transport]


class Connection:
    """The messages of one `sync_playwright()` or `async_playwright()`. Its objects are known by their guids."""

    def __init__(self, watcher: Watcher, waits: Waits, kept: KeptPlaywright | None) -> None:
        self._watcher = watcher
        self._kept = kept
        self._waits = waits
        self._stands_in_for_chrome = bool(watcher.chrome["shell"]) and watcher.job["engine"] == "fast"
        """The headless shell is used where the test's own browser might answer otherwise."""
        self._objects: dict[str, RemoteObject] = {}
        self._browsers: dict[str, WatchedBrowser] = {}
        self._launch_ports: dict[int, int] = {}
        self._commands: dict[int, tuple[WatchedBrowser, Message]] = {}
        self._sleep: int | None = None
        """This is the id of the last command to wait for a fixed time."""

    def before_sending(self, message: Message) -> Message:
        """Returns the message that is to be sent in its place."""
        method, guid = message["method"], message["guid"]
        browser = self._browser_of(guid)
        if method in LAUNCHES and self._objects[guid].type == "BrowserType":
            return self._launch(message)
        if method in CONNECTS:
            self._watcher.note_unwatched(STARTED_ELSEWHERE)
        if method == "fetch":
            self._watcher.conversation.note_contact()
        if browser is None:
            return message
        self._announce(message)
        self._waits.sent(message)
        if method == "goto":
            browser.pages.wait_for_a_tab()
            url = self._watcher.address_to_open(message["params"]["url"])
            message = message | {"params": message["params"] | {"url": url}}
        if method == "waitForTimeout":
            self._sleep = message["id"]
            self._watcher.observer.begin_sleep(self._watcher.open_pages())
        if method == "close":
            self._before_closing(guid, browser)
        elif self._watcher.observer.keeps_commands and self._objects[guid].type in TAKE_COMMANDS and "id" in message:
            self._commands[message["id"]] = browser, message
        return message

    def after_receiving(self, message: Message) -> None:
        if "id" in message:
            has_failed = "error" in message or "timedOut" in (message.get("result") or {})
            self._waits.answered(message["id"], has_failed=has_failed)
            if message["id"] == self._sleep:
                self._watcher.observer.end_sleep(self._watcher.open_pages())
        if message.get("method") == "__create__":
            made = message["params"]
            self._objects[made["guid"]] = RemoteObject(made["type"], made["initializer"].get("name"), message["guid"])
        elif message.get("id") in self._launch_ports:
            self._watch(message, self._launch_ports.pop(message["id"]))
        elif message.get("id") in self._commands:
            browser, command = self._commands.pop(message["id"])
            tell_the_observer(self._watcher.observer, browser.pages, command, message)

    def release_all(self) -> None:
        for browser in self._browsers.values():
            self._watcher.release(browser)

    def _announce(self, message: Message) -> None:
        method = message["method"]
        if QUESTIONS.fullmatch(method):
            self._watcher.sleeper.before_query(message.get("id"))
        elif method != "close" and not BOOKKEEPING.fullmatch(method):
            self._watcher.sleeper.before_action()
        if INPUTS.fullmatch(method):
            self._watcher.before_input()

    def _launch(self, message: Message) -> Message:
        name, hosting = self._objects[message["guid"]].name, self._watcher.job["hosting"]
        if name != "chromium" and not (hosting and hosting["force_chrome"]):
            self._watcher.note_unwatched(f"It drives {name} through Playwright; --force-chrome would give it Chrome.")
            return message
        chromium = next(guid for guid, made in self._objects.items() if made[:2] == ("BrowserType", "chromium"))
        if self._kept and message["method"] == "launch" and not (self._launch_ports or self._watcher.open_pages()):
            scratch, port = self._kept
            message = message | {"may_be_kept": True}
        else:
            scratch = Path.home()
            with self._watcher.conversation.browser_command():
                port = free_port()
        self._launch_ports[message["id"]] = port
        chrome = self._watcher.chrome
        params = launch_parameters(message["params"], chrome, self._binary_for(message["params"]), port, scratch)
        return message | {"guid": chromium, "params": params}

    def _binary_for(self, launch: Message) -> str:
        chrome = self._watcher.chrome
        return chrome["shell"] if chrome["shell"] and self._stands_in_for_chrome else chrome["binary"]

    def _watch(self, answer: Message, port: int) -> None:
        try:
            if "error" in answer:
                raise OSError(answer["error"]["error"]["message"].partition("\n")[0])
            with self._watcher.conversation.browser_command():
                browser = WatchedBrowser(socket_url(f"127.0.0.1:{port}"), is_headless_shell=self._stands_in_for_chrome)
        except OSError as error:
            self._watcher.note_trouble(would_not_start(error))
            return
        browser.has_new_contexts = True
        self._watcher.watch(browser)
        self._watcher.observer.may_read_paint()  # any of its checks may
        for made in answer["result"].values():  # a browser, a persistent context, or both
            self._browsers[made["guid"]] = browser

    def _before_closing(self, guid: str, browser: WatchedBrowser) -> None:
        if guid in self._browsers:
            self._watcher.release(browser)
        elif self._objects[guid].type in HOLD_PAGES:
            self._watcher.observer.leave(browser.pages)

    def _browser_of(self, guid: str) -> WatchedBrowser | None:
        while guid in self._objects and guid not in self._browsers:
            guid = self._objects[guid].parent
        return self._browsers.get(guid)
