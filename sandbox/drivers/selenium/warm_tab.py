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
from ...browser.drawing import code_needs_frames
from ...browser.pages import page_script
from ...browser.settling import MOST_SECONDS
from .browser import Execute, SeleniumBrowser
from .deferred_session import ON_DIALOGS, DeferredSession
from .scripts import SCRIPTS
from .shortcuts import QUERIES, Shortcuts, atom_of
from .tab import OFF_THE_PAGE, Tab
from .warm import START_SECONDS, WarmAddresses
from .window import Size, Window

BLANK = "about:blank"
LASTING_STORAGE = "indexeddb,file_systems,cache_storage"
RETIRE = "__e2eval.retire(getEventListeners)"
MOST_DIALOGS_TO_CLOSE = 5
NEED_NO_FRAMES = (
    *ON_DIALOGS,
    *QUERIES,
    *SCRIPTS,
    Command.CLEAR_ELEMENT,
    Command.GET,
    Command.NEW_SESSION,
    Command.REFRESH,
    Command.SEND_KEYS_TO_ELEMENT,
    Command.SET_TIMEOUTS,
)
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
        self._window.is_hidden = warm.may_hide
        self._first_size = window.size
        self._applied_size: Size | None = None
        self._is_wiped = False
        self._origins: set[str] = set()
        target = self._kept_tab() or self._new_tab()
        self._id = target["targetId"]
        self._context = target["browserContextId"]
        self._can_be_wiped = True
        self.has_downloaded = False
        self._session = self.devtools.call("Target.attachToTarget", targetId=self._id, flatten=True)["sessionId"]
        self.page = Tab(self.devtools, self._session)
        self._deferred: DeferredSession | None = None
        self.devtools.on("Target.targetCreated", self._note_target)
        self.devtools.on("Page.frameNavigated", self._note_navigation)
        self.devtools.on("Page.downloadWillBegin", self._note_download)
        self.devtools.on("Target.attachedToTarget", self._note_worker)
        self.page.send("Inspector.enable")  # it tells of a crash since the last job
        self._empty_the_clipboard()

    def serve(self, driver: WebDriver, options: ChromeOptions, *, may_defer: bool) -> None:
        """Call it before the driver's own `__init__`. A test that asks for capabilities gets chromedriver alone."""
        is_usual = self._warm.has_known_ids and options.capabilities == ChromeOptions().capabilities
        self.shortcuts = Shortcuts(self.page, driver, may_serve=is_usual)
        if is_usual and may_defer:
            self._deferred = DeferredSession(self.devtools, self.page, driver, options, self._warm.capabilities)

    @property
    def has_session(self) -> bool:
        return self._deferred is None or self._deferred.has_started

    @property
    def shows_one_plain_page(self) -> bool:
        """Says whether a local file is open and loaded, with no frames, and commands still go straight to it."""
        is_quiet = self.page.is_at_rest and not self.page.is_retired and not self.pages.loading
        return (
            is_quiet and self.page.url.startswith("file:") and self.pages.is_one_document and self.shortcuts.is_as_new
        )

    def ignore_certificate_errors(self) -> None:
        self._call("Security.setIgnoreCertificateErrors", ignore=True)

    def execute(self, execute: Execute, command: str, params: Message | None) -> Message:
        self._is_wiped = False
        if command == Command.W3C_MAXIMIZE_WINDOW:
            command = Command.SET_WINDOW_RECT
            params = self._window.screen._asdict()
        if command == Command.SET_WINDOW_RECT and params:
            if self._can_be_wiped and self.page.is_at_rest and _is_only_a_size(params):
                self._window.size = Size(int(params["width"]), int(params["height"]))
                if self.page.url != BLANK and not self.page.is_retired and self._window.size != self._applied_size:
                    self._window.is_hidden = False  # to hide it again would take the focus from the open page
                    self._resize()
                return {"value": self._window.rectangle}
            params = self._window.for_chromedriver(params)
        if command != Command.SET_TIMEOUTS:
            self._resize()
        has_a_password = command == Command.GET and params and "@" in urlsplit(params["url"]).netloc
        if command in LASTING_COMMANDS or has_a_password:
            self._can_be_wiped = False
        if command in SCRIPTS and params and not atom_of(command, params) and code_needs_frames(params["script"]):
            self._show()
        execute = partial(self._leave_to_chromedriver, execute)
        if self._deferred:
            execute = partial(self._deferred.execute, execute)
        response: dict[str, Any] = super().execute(partial(self.shortcuts.execute, execute), command, params)
        if command in (Command.SET_WINDOW_RECT, Command.GET_WINDOW_RECT):
            response["value"] = self._window.from_chromedriver(response["value"])
        return response

    def _leave_to_chromedriver(self, execute: Execute, command: str, params: Message | None) -> Message:
        """It may scroll, move the mouse or take a picture, all of which need frames."""
        if command not in NEED_NO_FRAMES:
            self._show()
        return execute(command, params)

    def _show(self) -> None:
        if self._window.is_hidden:
            self._window.is_hidden = False
            self._window.apply(self.devtools, self._id, self.page)

    def _resize(self) -> None:
        """It is put off until a page could tell, since the kept tab often has the size that the test will ask for."""
        if self._applied_size != self._window.size:
            self._applied_size = self._window.size
            self._window.apply(self.devtools, self._id, self.page)

    def try_to_renew(self) -> bool:
        """Makes the tab as it was when it was borrowed, but keeps its sessions. Returns whether it could."""
        self._window.size = self._first_size
        if not self.shortcuts.is_as_new:
            return False
        for _ in range(MOST_DIALOGS_TO_CLOSE):
            if self.page.dialog:
                self.page.close_dialog(accept=False)
        if not (self._try_to_retire() or self.try_to_wipe()):
            return False
        self._empty_the_clipboard()
        return True

    def finish_loading(self) -> None:
        """A test may quit just after it has sent a form, and half a page is not what the application shows."""
        self.page.wait_for_loading(MOST_SECONDS)

    def release(self) -> None:
        if not self.try_to_wipe():
            with suppress(DevToolsError):
                self.devtools.call("Target.disposeBrowserContext", browserContextId=self._context)
        super().release()

    def _try_to_retire(self) -> bool:
        """Silences the page, and leaves the rest of the wiping to the next one. That saves a navigation."""
        if not (self._can_be_wiped and self.shows_one_plain_page and self.pages.documents_opened == 2):
            return False
        retired = self.page.ask("Runtime.evaluate", expression=RETIRE, includeCommandLineAPI=True)
        if not (retired and retired["result"].get("value")):
            return False
        self.page.is_retired = True
        self._forget_mouse_and_data()
        return True

    def try_to_wipe(self) -> bool:
        if self._is_wiped:
            return True
        # Only the storage of the document that is open can be reached from here.
        if not self._can_be_wiped or self.page.dialog or self._origins != {_origin_of(self.page.url)}:
            return False
        try:
            # With its scripts off, the page cannot store anything anew as it goes.
            self._call("Emulation.setScriptExecutionDisabled", value=True)
            self._call("Runtime.evaluate", expression="localStorage.clear(); sessionStorage.clear(); name = ''")
            self._call("Page.navigate", url=BLANK)
            self.devtools.wait_until(lambda: self.page.url == BLANK)
            self._call("Emulation.setScriptExecutionDisabled", value=False)
            self._call("Page.resetNavigationHistory")
            self._forget_mouse_and_data()
        except DevToolsError:
            return False
        self._origins.clear()
        self.page.is_retired = False
        self._is_wiped = self._can_be_wiped
        return self._is_wiped

    def _forget_mouse_and_data(self) -> None:
        # A hidden page gets this only with the next click, so it is not waited for.
        if self.page.mouse != OFF_THE_PAGE or not self._window.is_hidden:
            moved = self.devtools.send("Input.dispatchMouseEvent", self._session, type="mouseMoved", **OFF_THE_PAGE)
            if not self._window.is_hidden:
                moved.result()
        self.page.mouse = OFF_THE_PAGE
        (origin,) = self._origins
        cookies = self.devtools.send("Storage.clearCookies", browserContextId=self._context)
        self._call("Storage.clearDataForOrigin", origin=origin, storageTypes=LASTING_STORAGE)
        cookies.result()

    def _empty_the_clipboard(self) -> None:
        emptied = self.devtools.send(
            "Runtime.evaluate", self._session, expression=page_script("empty_clipboard"), userGesture=True
        )
        emptied.result(START_SECONDS)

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

    def _note_download(self, _params: Message, _session: str) -> None:
        self.has_downloaded = True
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
