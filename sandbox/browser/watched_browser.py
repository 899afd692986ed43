"""A watched browser is a Chrome to which the worker has a DevTools connection, beside that of the test's driver."""

from ..protocol import Report, env_error
from .devtools import DevTools, Message
from .pages import Pages


class WatchedBrowser:
    pages: Pages
    """The watcher sets this."""
    has_new_contexts = False
    """No page of it shares a cache with an earlier job."""

    def __init__(self, socket_url: str, *, is_headless_shell: bool = False) -> None:
        self.devtools = DevTools(socket_url)
        self.is_headless_shell = is_headless_shell
        self.may_end = False
        """Chrome ends with its last window, so this is set once the test has closed one."""
        self._crashed = False
        self.devtools.on("Target.targetCrashed", self._note_crash)
        self.devtools.on("Inspector.targetCrashed", self._note_crash)
        self.devtools.send("Target.setDiscoverTargets", discover=True, filter=[{"type": "page"}, {"type": "iframe"}])

    def trouble(self) -> Report | None:
        """Returns what has broken, if anything has."""
        self.devtools.catch_up()
        if self._crashed:
            return env_error("tab_crashed", "A tab crashed.")
        if not self.devtools.connected and not self.may_end:
            return env_error("browser", "The browser ended unexpectedly.")
        return None

    def finish_loading(self) -> None:
        """It is called before the last look at a browser's pages. Only one that is quicker than its driver needs it."""

    def release(self) -> None:
        self.devtools.close()

    def _note_crash(self, _params: Message, _session: str) -> None:
        """No answer will come from that tab, and the job is lost anyway."""
        self._crashed = True
        self.devtools.close()
