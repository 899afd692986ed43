"""The warm browser has one tab, which must act as a new browser each time that it is borrowed.

A new browser context guarantees that, but costs as much as a short test. So a tab that did only what we
know how to undo is wiped and kept, and any other is thrown away with its context.
"""

from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from selenium.webdriver import ChromeOptions
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.remote.command import Command
from selenium.webdriver.remote.webdriver import WebDriver

from ...browser.devtools import DevToolsError, Message
from ...browser.pages import page_script
from .browser import Execute, SeleniumBrowser
from .deferred_session import DeferredSession
from .shortcuts import Shortcuts
from .tab import Tab
from .warm import START_SECONDS, WarmAddresses
from .window import Size, Window

BLANK = "about:blank"
LASTING_STORAGE = "indexeddb,file_systems,cache_storage"
# Commands that leave their mark on the tab or the context, rather than on the page or the WebDriver session.
LASTING_COMMANDS = {
    Command.CLOSE,
    Command.FULLSCREEN_WINDOW,
    Command.MINIMIZE_WINDOW,
    Command.SET_WINDOW_RECT,
    Command.W3C_ACTIONS,  # a button may still be held, or a drag under way
    "executeCdpCommand",
    "setNetworkConditions",
    "setPermissions",
}


class BorrowedService(Service):
    """This stands for the warm chromedriver, which a test's `quit()` must leave running."""

    def start(self) -> None:
        pass

    def stop(self) -> None:
        pass


class WarmTab(SeleniumBrowser):
    def __init__(self, warm: WarmAddresses, service: Service, window: Window) -> None:
        super().__init__(warm.socket_url, service)
        self._warm = warm
        self._window = window
        self._is_sized = False
        self._origins: set[str] = set()
        target = self._kept_tab() or self._new_tab()
        self._id = target["targetId"]
        self._context = target["browserContextId"]
        self._can_be_wiped = True
        self._session = self.devtools.call("Target.attachToTarget", targetId=self._id, flatten=True)["sessionId"]
        self._tab = Tab(self.devtools, self._session)
        self._deferred: DeferredSession | None = None
        self.devtools.on("Target.targetCreated", self._note_target)
        self.devtools.on("Page.frameNavigated", self._note_navigation)
        self.devtools.on("Page.downloadWillBegin", self._note_lasting_change)
        self.devtools.on("Target.attachedToTarget", self._note_worker)
        self._tab.send("Inspector.enable")  # it tells of a crash since the last job
        emptied = self.devtools.send(
            "Runtime.evaluate", self._session, expression=page_script("empty_clipboard"), userGesture=True
        )
        emptied.result(START_SECONDS)

    def serve(self, driver: WebDriver, options: ChromeOptions, *, may_defer: bool) -> None:
        """Call it before the driver's own `__init__`. A test that asks for capabilities gets chromedriver alone."""
        is_usual = self._warm.has_known_ids and options.capabilities == ChromeOptions().capabilities
        self._shortcuts = Shortcuts(self._tab, driver, may_serve=is_usual)
        if is_usual and may_defer:
            self._deferred = DeferredSession(self.devtools, self._tab, driver, options, self._warm.capabilities)

    @property
    def has_session(self) -> bool:
        return self._deferred is None or self._deferred.has_started

    def ignore_certificate_errors(self) -> None:
        self._call("Security.setIgnoreCertificateErrors", ignore=True)

    def execute(self, execute: Execute, command: str, params: Message | None) -> Message:
        if command == Command.W3C_MAXIMIZE_WINDOW:
            command = Command.SET_WINDOW_RECT
            params = self._window.screen._asdict()
        if command == Command.SET_WINDOW_RECT and params:
            if self._can_be_wiped and self._tab.is_at_rest and _is_only_a_size(params):
                self._window.size = Size(int(params["width"]), int(params["height"]))
                self._is_sized = False
                if self._tab.url != BLANK:
                    self._resize()
                return {"value": self._window.rectangle}
            params = self._window.for_chromedriver(params)
        if command != Command.SET_TIMEOUTS:
            self._resize()
        has_a_password = command == Command.GET and params and "@" in urlsplit(params["url"]).netloc
        if command in LASTING_COMMANDS or has_a_password:
            self._can_be_wiped = False
        if self._deferred:
            execute = partial(self._deferred.execute, execute)
        response: dict[str, Any] = super().execute(partial(self._shortcuts.execute, execute), command, params)
        if command in (Command.SET_WINDOW_RECT, Command.GET_WINDOW_RECT):
            response["value"] = self._window.from_chromedriver(response["value"])
        return response

    def _resize(self) -> None:
        """It is put off until a page could tell, since the kept tab often has the size that the test will ask for."""
        was_sized = self._is_sized
        self._is_sized = True
        if not was_sized and self._window.apply(self.devtools, self._id):
            self._tab.ask("Runtime.evaluate", expression=page_script("resized"), awaitPromise=True)

    def release(self) -> None:
        if not self._try_to_wipe():
            with suppress(DevToolsError):
                self.devtools.call("Target.disposeBrowserContext", browserContextId=self._context)
        super().release()

    def _try_to_wipe(self) -> bool:
        # Only the storage of the document that is open can be reached from here.
        if not self._can_be_wiped or self._tab.dialog or self._origins != {_origin_of(self._tab.url)}:
            return False
        try:
            # With its scripts off, the page cannot store anything anew as it goes.
            self._call("Emulation.setScriptExecutionDisabled", value=True)
            self._call("Runtime.evaluate", expression="localStorage.clear(); sessionStorage.clear(); name = ''")
            self._call("Page.navigate", url=BLANK)
            self.devtools.wait_until(lambda: self._tab.url == BLANK)
            self._call("Emulation.setScriptExecutionDisabled", value=False)
            self._call("Input.dispatchMouseEvent", type="mouseMoved", x=-1, y=-1)
            self._call("Page.resetNavigationHistory")
            self._call("Storage.clearDataForOrigin", origin=self._origins.pop(), storageTypes=LASTING_STORAGE)
            self.devtools.call("Storage.clearCookies", browserContextId=self._context)
        except DevToolsError:
            return False
        return self._can_be_wiped

    def _call(self, method: str, **params: object) -> Message:
        return self.devtools.call(method, self._session, **params)

    def _kept_tab(self) -> Message | None:
        tabs: list[Message] = self.devtools.call("Target.getTargets", filter=[{"type": "page"}])["targetInfos"]
        return tabs[0] if tabs else None

    def _new_tab(self) -> Message:
        context = self.devtools.call("Target.createBrowserContext")
        return context | self.devtools.call(
            "Target.createTarget", url=BLANK, newWindow=True, **self._window.bounds, **context
        )

    def _note_target(self, params: Message, _session: str) -> None:
        if params["targetInfo"]["targetId"] != self._id:
            self._can_be_wiped = False

    def _note_lasting_change(self, _params: Message, _session: str) -> None:
        self._can_be_wiped = False

    def _note_worker(self, params: Message, _session: str) -> None:
        if params["targetInfo"]["type"] == "service_worker":
            self._can_be_wiped = False

    def _note_navigation(self, params: Message, _session: str) -> None:
        url = params["frame"]["url"]
        if not url.startswith(("about:", "chrome-error:")):
            self._origins.add(_origin_of(url))


def _origin_of(url: str) -> str:
    """All local files share one origin's storage."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"


def _is_only_a_size(rectangle: Message) -> bool:
    return bool(rectangle.get("width") and rectangle.get("height")) and not (rectangle.get("x") or rectangle.get("y"))
