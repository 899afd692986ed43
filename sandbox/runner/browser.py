"""What stands behind one `webdriver.Chrome()`: a Chrome of its own, or a new context in the warm one."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from selenium.webdriver.chrome.service import Service
from selenium.webdriver.remote.command import Command

from .devtools import DevTools, DevToolsError, Message
from .pages import Pages, page_script
from .protocol import Report, env_error

Execute = Callable[[str, Message | None], Message]


class Browser:
    def __init__(self, socket_url: str, service: Service) -> None:
        self.devtools = DevTools(socket_url)
        self.pages: Pages | None = None
        self._service = service
        self._crashed = False
        self._closed_a_window = False
        self.devtools.on("Target.targetCrashed", self._note_crash)
        self.devtools.send("Target.setDiscoverTargets", discover=True, filter=[{"type": "page"}, {"type": "iframe"}])

    def trouble(self) -> Report | None:
        """What has broken, if anything has."""
        with suppress(DevToolsError):
            self.devtools.call("Browser.getVersion")  # whatever happened before this has now been heard
        if self._crashed:
            return env_error("tab_crashed", "A tab crashed.")
        if not self.devtools.connected and not self._closed_a_window:  # Chrome ends with its last window
            return env_error("browser", "The browser ended unexpectedly.")
        return None if self._service.is_connectable() else env_error("browser", "chromedriver ended unexpectedly.")

    def execute(self, execute: Execute, command: str, params: Message | None) -> Message:
        self._closed_a_window |= command == Command.CLOSE
        return execute(command, params)

    def release(self) -> None:
        self.devtools.close()

    def _note_crash(self, _params: Message, _session: str) -> None:
        self._crashed = True


class BorrowedService(Service):
    """The warm chromedriver, which a test's `quit()` must leave running."""

    def start(self) -> None:
        pass

    def stop(self) -> None:
        pass


class WarmContext(Browser):
    """A browser context shares no storage, cookies, cache or windows with any other."""

    def __init__(self, socket_url: str, service: Service, size: tuple[int, int], missing_toolbar: int) -> None:
        super().__init__(socket_url, service)
        self._size, self._missing_toolbar = size, missing_toolbar
        self._context = self.devtools.call("Target.createBrowserContext", disposeOnDetach=True)
        tab = self.devtools.call(
            "Target.createTarget",
            url="about:blank",
            newWindow=True,
            width=size[0],
            height=size[1] - missing_toolbar,
            **self._context,
        )
        # The clipboard is the one thing that contexts do share.
        session = self.devtools.call("Target.attachToTarget", flatten=True, **tab)["sessionId"]
        self.devtools.call("Runtime.evaluate", session, expression=page_script("empty_clipboard"), userGesture=True)

    def execute(self, execute: Execute, command: str, params: Message | None) -> Message:
        """Sizes are those of a window with a toolbar, so that a page gets the room it would in Chrome."""
        if command == Command.W3C_MAXIMIZE_WINDOW:
            command, params = Command.SET_WINDOW_RECT, {"width": self._size[0], "height": self._size[1]}
        if command == Command.SET_WINDOW_RECT and params and params.get("height"):
            params = params | {"height": max(1, int(params["height"]) - self._missing_toolbar)}
        response: dict[str, Any] = super().execute(execute, command, params)
        if command in (Command.SET_WINDOW_RECT, Command.GET_WINDOW_RECT):
            response["value"]["height"] += self._missing_toolbar
        return response

    def release(self) -> None:
        with suppress(DevToolsError):
            self.devtools.call("Target.disposeBrowserContext", **self._context)
        super().release()
