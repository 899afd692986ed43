"""What stands behind one `webdriver.Chrome()`: a Chrome of its own, or the warm one's tab."""

from collections.abc import Callable

from selenium.webdriver.chrome.service import Service
from selenium.webdriver.remote.command import Command

from .devtools import DevTools, Message
from .pages import Pages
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
        self.devtools.on("Inspector.targetCrashed", self._note_crash)
        self.devtools.send("Target.setDiscoverTargets", discover=True, filter=[{"type": "page"}, {"type": "iframe"}])

    def trouble(self) -> Report | None:
        """What has broken, if anything has."""
        self.devtools.catch_up()
        if self._crashed:
            return env_error("tab_crashed", "A tab crashed.")
        if not self.devtools.connected and not self._closed_a_window:  # Chrome ends with its last window
            return env_error("browser", "The browser ended unexpectedly.")
        if self.has_session and not self._service.is_connectable():
            return env_error("browser", "chromedriver ended unexpectedly.")
        return None

    @property
    def has_session(self) -> bool:
        return True

    def execute(self, execute: Execute, command: str, params: Message | None) -> Message:
        self._closed_a_window |= command == Command.CLOSE
        return execute(command, params)

    def release(self) -> None:
        self.devtools.close()

    def _note_crash(self, _params: Message, _session: str) -> None:
        """No answer will come from that tab, and the job is lost anyway."""
        self._crashed = True
        self.devtools.close()
