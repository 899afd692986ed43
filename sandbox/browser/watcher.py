"""Watches the browsers of one job. A driver hands each browser over as it starts, and takes it back as it ends."""

from collections.abc import Callable
from functools import partial

from ..protocol import Chrome, JobOrder, Report, Watch, chrome_for
from ..system.deadline import Deadline
from .activity import Activity
from .conversation import ConversationRecorder
from .devtools import Message
from .interception import Interception
from .network_replay import NetworkReplay
from .observers.base import Observer
from .pages import Pages, page_script
from .responses import Responses
from .sleeping import Sleeper
from .streams import Streams
from .watched_browser import WatchedBrowser
from .writes import Writes

NO_BROWSER = "It opened no Chrome through Selenium or Playwright."


class Watcher:
    def __init__(
        self, job: JobOrder, chrome: Chrome, observer: Observer, resolve: Callable[[str], str], deadline: Deadline
    ) -> None:
        """`resolve` turns an address that a test gives into the one to open."""
        self.job = job
        self.observer = observer
        self.deadline = deadline
        self.chrome = chrome_for(job, chrome)
        self.unusual_options: list[str] = []
        self.refusal: Report | None = None
        """The test has asked for a browser that it cannot have."""
        self.before_input: Callable[[], None] = lambda: None
        """A driver calls this before a click, a key or another input of the test's."""
        self.activity = Activity()
        self.sleeper = Sleeper(
            self.open_pages, self.activity, skips_sleeps=job["skips_sleeps"], is_served=bool(job["hosting"])
        )
        self.conversation = ConversationRecorder(self.sleeper, self.activity, observer.portable)
        self.writes = Writes()
        self.interception: Interception | None = None
        """This is that of the browser which has started last."""
        self._resolve = resolve
        self._connected: list[WatchedBrowser] = []
        self._open: list[WatchedBrowser] = []
        self._all_pages: list[Pages] = []
        self._trouble: Report | None = None
        self._unwatched: str | None = None
        self._in_doubt = False
        self._is_armed = False
        self._network = NetworkReplay(job, has_own_server=self._has_own_server)
        self._streams = Streams(job["streams"])
        self._responses: Responses | None = None
        if job["hosting"]:
            self._responses = Responses(job, observer.portable, observer.hear)
            self._network.note_opened(job["hosting"]["url"] or "")

    def watch(self, browser: WatchedBrowser) -> None:
        """Puts our scripts into every page that the browser opens, and stands between it and the network."""
        devtools, watch = browser.devtools, self.job["watch"]
        pages = browser.pages = Pages(devtools, self._scripts_for(browser), self._page_settings, _seeding(watch))
        pages.may_cache = browser.has_new_contexts
        if self._responses:
            pages.on_tab(partial(self._responses.bypass_content_policy, devtools))
            pages.on_service_worker(partial(self._responses.prepare_service_worker, devtools))
            pages.on_service_worker(lambda *_: self.conversation.note_gap())
            pages.on_report(self.conversation.hear)
            devtools.on("Network.requestWillBeSent", self.conversation.note_request)
            self.writes.listen(devtools, pages)
        pages.on_report(self.sleeper.hear)
        pages.on_report(self._note_doubt)
        self._all_pages.append(pages)
        self.observer.listen(devtools, pages)
        self.interception = Interception(
            devtools,
            watch.get("replacements", []),
            self._network,
            self._responses,
            self._streams,
            self.conversation,
            stubs_network="network" in self.job["stubs"],
        )
        pages.attach()
        self._connected.append(browser)
        self._open.append(browser)

    def release(self, browser: WatchedBrowser) -> None:
        """Takes the last evidence from a browser that is about to quit. A second call does nothing."""
        if browser in self._open:
            self.put_away(browser)
        if browser in self._connected:
            self._connected.remove(browser)
            browser.release()

    def put_away(self, browser: WatchedBrowser) -> None:
        """Takes the last evidence from a browser, and leaves it connected."""
        self._open.remove(browser)
        browser.finish_loading()
        self._trouble = self._trouble or browser.trouble()
        self.observer.leave(browser.pages)
        self._streams.settle()

    def restart(self) -> None:
        """Forgets one run of the test, so that another can follow in the same job. No browser may be open."""
        self._all_pages.clear()
        self._in_doubt = False
        self.sleeper.restart()
        self.observer.restart()
        self._network.rewind()

    def take_up(self, browser: WatchedBrowser) -> None:
        """Watches a browser again that an earlier run has put away."""
        self._all_pages.append(browser.pages)
        self._open.append(browser)
        browser.pages.restart()

    def address_to_open(self, url: str) -> str:
        url = self._resolve(url)
        self._network.note_opened(url)
        return url

    def note_trouble(self, report: Report) -> None:
        """The job will end with this report, whatever the test makes of the error."""
        self._trouble = report

    def note_unwatched(self, reason: str) -> None:
        """The test drives a browser that we cannot watch. The reason is a sentence about the test."""
        self._unwatched = reason

    def arm_fault(self) -> None:
        """A seeded fault lies dormant until this is called, so that it spares a login in a hook."""
        if "fault" in self.job["watch"] and not self._is_armed:
            self._is_armed = True
            for pages in self.open_pages():
                pages.renew_settings()
                pages.evaluate("__e2eval.arm()")

    def open_pages(self) -> list[Pages]:
        return [browser.pages for browser in self._open]

    def trouble(self) -> Report | None:
        """Returns how a browser of this job has broken, if one has."""
        for browser in self._open:
            self._trouble = self._trouble or browser.trouble()
        return self._trouble

    def report(self, *, passed: bool) -> Report:
        report: Report = {
            "in_doubt": self._in_doubt,
            "recorded": self._network.recorded,
            "streams": self._streams.found,
            "unwatched": self._unwatched,
        }
        if passed and not self._all_pages and not self._unwatched:
            report["unwatched"] = NO_BROWSER
        if self._responses:
            report["served"] = self._responses.kept
            report["conversation"] = self.conversation.report()
            report["written_ports"] = sorted(self.writes.ports)
            report["own_browser"] = bool(self.unusual_options)
            report["unusual_options"] = self.unusual_options
        return report

    def _has_own_server(self) -> bool:
        return bool(self.job["hosting"]) or self.activity.something_else_runs()

    def _scripts_for(self, browser: WatchedBrowser) -> list[str]:
        scripts = []
        # The plain engine's baseline is the arbiter, so its pages keep their own time and chance.
        if self.job["seed"] is not None:
            scripts += ["random", "clock", "readings", "busy"]
        if browser.is_headless_shell:
            scripts.append("unlike_chrome")
        scripts += [f"stub_{name}" for name in self.job["stubs"] if name != "network"]
        scripts += self.observer.scripts
        if self.job["replay"]:
            scripts.append("retire")
        if self._responses:
            scripts += self._responses.scripts
        return scripts

    def _note_doubt(self, kind: str, _value: object) -> None:
        if kind == "unlike_chrome":
            self._in_doubt = True

    def _page_settings(self) -> Message:
        return {
            # A page that is loaded again should not draw the same numbers again.
            "seed": (self.job["seed"] or 0) + sum(pages.documents_opened for pages in self._all_pages),
            "ahead": 1000 * (self.sleeper.skipped + self.job["clock_shift"]),
            "armed": self._is_armed,
            **self.job["watch"].get("probes", {}),
            **self.job["watch"].get("inspection", {}),
        }


def _seeding(watch: Watch) -> str:
    """Returns the code that seeds the job's fault in a page, if it has one."""
    if "fault" not in watch:
        return ""
    effect = "() => {}" if watch.get("fault_is_idle") else "onConditionMet"
    return f"{page_script('fault')}__e2eval.seed(() => {{{watch['fault']}\nreturn [isConditionMet, {effect}]; }});"
