"""These two observers measure coverage. Both keep what every document ran, however it ended."""

from concurrent.futures import Future
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from ...protocol import ProfiledScript, Report
from ..devtools import DevTools, Message
from ..pages import Pages
from .base import Observer


class CoverageObserver(Observer):
    """It also hears the counters in a front end's instrumented sources."""

    def __init__(self, application: Path) -> None:
        super().__init__(application)
        self._reached: set[int] = set()

    def listen(self, devtools: DevTools, pages: Pages) -> None:
        pages.on_report(self.hear)

    def hear(self, kind: str, value: Any) -> None:
        if kind == "reached":
            self._reached.add(value)

    def report(self, *, passed: bool) -> Report:
        return {"reached": sorted(self._reached)}

    def before_closing_a_window(self, pages: Pages) -> None:
        self.leave(pages)


class CounterObserver(CoverageObserver):
    """Reads the counters that Istanbul has put into the source."""

    scripts = ("istanbul", "probes")

    def __init__(self, application: Path) -> None:
        super().__init__(application)
        self._ran: dict[str, set[int]] = {}

    def leave(self, pages: Pages) -> None:
        pages.dismiss_dialogs()
        pages.evaluate("__e2eval.reportCounters()")

    def report(self, *, passed: bool) -> Report:
        return super().report(passed=passed) | {"counters": {script: sorted(ran) for script, ran in self._ran.items()}}

    def hear(self, kind: str, value: Any) -> None:
        super().hear(kind, value)
        if kind == "counters":
            script, counts = value
            self._ran.setdefault(script, set()).update(index for index, count in enumerate(counts) if count)


class ProfileObserver(CoverageObserver):
    """Asks V8, which counts blocks in source that nobody has changed."""

    scripts = ("pause_on_leaving", "probes")

    def __init__(self, application: Path, files: list[str] | None) -> None:
        """`files` is None for a served application, whose URLs say nothing of its files."""
        super().__init__(application)
        self._names: set[str] | None = None
        if files is not None:
            self._names = {Path(file).name for file in files} | {""}  # a server gives its index page for a folder
        self._devtools: dict[Pages, DevTools] = {}
        self._scripts: dict[tuple[str, str], dict[str, ProfiledScript]] = {}
        """The keys are the address with the id, and then the session. One tab may report the counts of another."""
        self._all_scripts: list[ProfiledScript] = []

    def listen(self, devtools: DevTools, pages: Pages) -> None:
        def start(session: str) -> None:
            # Tabs in one process share a profiler, and starting it again sets its counts to zero.
            for other in pages.sessions:
                if other != session:
                    self._take(devtools, other)
            devtools.send("Debugger.enable", session)
            devtools.send("Profiler.enable", session)
            devtools.send("Profiler.startPreciseCoverage", session, callCount=True, detailed=True)

        def take_and_go_on(_params: Message, session: str) -> None:
            self._take(devtools, session).add_done_callback(lambda _: devtools.send("Debugger.resume", session))

        super().listen(devtools, pages)
        self._devtools[pages] = devtools
        pages.on_tab(start)
        devtools.on("Debugger.scriptParsed", lambda params, session: self._note_script(devtools, params, session))
        devtools.on("Debugger.paused", take_and_go_on)

    def leave(self, pages: Pages) -> None:
        pages.dismiss_dialogs()
        for session in pages.sessions:
            pages.wait_for(self._take(self._devtools[pages], session))

    def report(self, *, passed: bool) -> Report:
        return super().report(passed=passed) | {
            "profiled": [script for script in self._all_scripts if script["takes"] and script["source"]]
        }

    def _note_script(self, devtools: DevTools, params: Message, session: str) -> None:
        path = unquote(urlsplit(params["url"]).path)
        if not params["url"] or (self._names and path.rpartition("/")[2] not in self._names):
            return
        script = ProfiledScript(path=path, source="", takes=[])
        self._scripts.setdefault((params["url"], params["scriptId"]), {})[session] = script
        self._all_scripts.append(script)

        def keep(answer: Future[Message]) -> None:
            script["source"] = "" if answer.exception() else answer.result()["scriptSource"]

        devtools.send("Debugger.getScriptSource", session, scriptId=params["scriptId"]).add_done_callback(keep)

    def _take(self, devtools: DevTools, session: str) -> Future[Message]:
        def keep(answer: Future[Message]) -> None:
            if answer.exception():
                return
            for found in answer.result()["result"]:
                if by_session := self._scripts.get((found["url"], found["scriptId"])):
                    script = by_session.get(session) or next(iter(by_session.values()))
                    blocks = [block for function in found["functions"] for block in function["ranges"]]
                    script["takes"].append([(b["startOffset"], b["endOffset"], b["count"]) for b in blocks])

        answer = devtools.send("Profiler.takePreciseCoverage", session)
        answer.add_done_callback(keep)
        return answer
