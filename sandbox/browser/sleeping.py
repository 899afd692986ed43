"""Replaces `time.sleep` on the fast engine. It moves every clock on, and really waits for what no clock can move.

A server's clock is not ours to move. So unless the job skips sleeps, only a wait that cannot succeed is cut short. Its
time is owed, and is really slept if the test goes on to do anything that a server could notice.
"""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ..system.python_clock import real_monotonic, real_sleep
from .activity import Activity
from .pages import Pages

# Real time passes in slices of about a frame, so that skipping goes on as soon as the page is idle again.
REAL_SLICE = 0.02
# A test that asks the same thing this often, with no sleep between, is waiting for another answer.
REPEATS_OF_A_BUSY_WAIT = 5


class Sleeper:
    def __init__(
        self, open_pages: Callable[[], list[Pages]], activity: Activity, *, skips_sleeps: bool, is_served: bool
    ) -> None:
        self._open_pages = open_pages
        self._activity = activity
        self._skips_sleeps = skips_sleeps
        self._is_served = is_served
        self._after_sleep: Callable[[], None] | None = None
        self._has_a_development_server = False
        self.restart()

    def restart(self) -> None:
        self.skipped = 0.0
        """The pages' clocks are this many seconds ahead."""
        self.paused = 0.0
        """So many of those passed between the tries of a wait, while no page had anything to do."""
        self.owed = 0.0
        """The test's clock alone is this much further ahead."""
        self.dropped = 0.0
        """So much of the skipped time was owed when the test failed."""
        self.has_looked_since_skipping = True
        self._timers_behind_dialog = True
        self.has_acted = False
        """The test has acted since its last sleep, so the next one begins with a frame."""
        self._skipped_when_last_told = 0.0
        self._wait_ends_at: float | None = None
        self._idle_until = -math.inf
        self._queries: list[object] = []
        self._first_query_at = 0.0

    def now(self) -> float:
        """Returns the time on the test's clock."""
        return real_monotonic() + self.skipped + self.owed

    def install(self, after_sleep: Callable[[], None]) -> None:
        def sleep(seconds: float) -> None:
            if seconds > 0 and self.is_in_charge:
                self._sleep(seconds)
            else:
                real_sleep(seconds)

        self._after_sleep = after_sleep
        time.sleep = sleep  # type: ignore[assignment]

    @property
    def is_in_charge(self) -> bool:
        """Says whether time may pass otherwise than in reality just now."""
        if self._after_sleep is None or not self._activity.is_in_the_test or not self._open_pages():
            return False
        return self._is_served or not self._activity.something_else_runs()

    @contextmanager
    def waiting(self, seconds: float) -> Iterator[None]:
        """Meanwhile, each sleep is a pause between two tries of something that gives up after that many seconds."""
        before = self._wait_ends_at
        self._wait_ends_at = self.now() + seconds
        try:
            yield
        finally:
            self._wait_ends_at = before

    def hear(self, kind: str, value: Any) -> None:
        if kind == "timers_behind_dialog":
            self._timers_behind_dialog = value
        elif kind == "hot_reloading":
            self._has_a_development_server = True

    @property
    def may_await_a_compiler(self) -> bool:
        """A development server compiles each page when it is first asked for."""
        return self._has_a_development_server and any(pages.has_requests_in_flight for pages in self._open_pages())

    def before_action(self) -> None:
        """The test is about to do more than look at a page."""
        self.pay()
        self.has_acted = True
        self._idle_until = -math.inf
        self._queries.clear()
        self._tell_new_documents_the_time()

    def before_query(self, query: object) -> None:
        """The test is about to look at a page. A loop that does so without a sleep is given ever longer pauses."""
        if self._queries[-1:] != [query]:
            self._queries.clear()
            self._first_query_at = self.now()
        if len(self._queries) >= REPEATS_OF_A_BUSY_WAIT and self._wait_ends_at is None and self.is_in_charge:
            queries = list(self._queries)
            with self.waiting((self.now() - self._first_query_at) / 2):
                self._sleep(REAL_SLICE / 2)
            self._queries = queries
        self._queries.append(query)
        self.has_looked_since_skipping = True

    def note_sleep_in_the_page(self, skipped: float) -> None:
        """The one page that is open has gone through a sleep by itself, and has skipped so many seconds."""
        self.skipped += skipped
        self.has_acted = False
        self._idle_until = -math.inf
        self._queries.clear()
        self.stop_if_overdue()

    def pay(self) -> None:
        """Lets the time that is owed pass for the pages and the server too."""
        owed = self.owed
        self.owed = 0.0
        if owed and self._skips_sleeps:
            self._skip(owed)
        elif owed:
            real_sleep(owed)

    def owe(self, seconds: float) -> None:
        self.owed += seconds

    def drop_owed_time(self) -> None:
        """The test has failed, so nothing that follows can change its outcome."""
        self.skipped += self.owed
        self.dropped += self.owed
        self.owed = 0.0

    def let_the_pages_finish(self, seconds: float) -> None:
        """Waits in real time until the pages have got their answers and dealt with them, or for so long at most."""
        ends_at = real_monotonic() + seconds
        while self.is_in_charge and real_monotonic() < ends_at:
            if any(pages.loading for pages in self._open_pages()):
                self._wait_for_the_pages(ends_at - real_monotonic())
            elif self._advance(0, render=False) is None:
                real_sleep(REAL_SLICE / 4)
            else:
                return

    def is_idle_for(self, seconds: float) -> bool:
        """Says whether nothing will happen in any page for so long, unless the test acts."""
        if any(pages.may_be_compiling for pages in self._open_pages()):
            return False
        idle_for = self._advance(0, render=True)
        return idle_for is not None and idle_for > seconds + self.owed

    def stop_if_overdue(self) -> None:
        """Ends the job if it has slept too long, or if a page has met an endless loop."""
        assert self._after_sleep
        self._after_sleep()

    def _sleep(self, seconds: float) -> None:
        wait_ends_at = self._wait_ends_at
        # The last try saw the pages as they will stay. Some waits give up without a try, so one more pause is left.
        if wait_ends_at is not None and self._queries and self._idle_until > max(wait_ends_at, self.now()) + seconds:
            self.owed += max(seconds, wait_ends_at - self.now() - 1.5 * seconds)
        else:
            self.pay()
            if self._skips_sleeps:
                self._skip(seconds)
                self.has_looked_since_skipping = False
            else:
                real_sleep(seconds)
            self._idle_until = -math.inf
            if wait_ends_at is not None and self._queries:
                self._idle_until = self.now() + (self._advance(0, render=False) or -math.inf)
        self._queries.clear()
        self.stop_if_overdue()

    def _tell_new_documents_the_time(self) -> None:
        if self._skipped_when_last_told != self.skipped:
            self._skipped_when_last_told = self.skipped
            for pages in self._open_pages():
                pages.renew_settings()

    def _skip(self, seconds: float) -> None:
        deadline = self.now() + seconds
        idle_for = self._advance(0, render=self.has_acted)
        self.has_acted = False
        while (left := deadline - self.now()) > 0:
            if idle_for is None:
                self._wait_for_the_pages(min(left, REAL_SLICE))
                idle_for = self._advance(0, render=False)
                if idle_for is not None:  # what has just arrived may be shown only with the next frame
                    idle_for = self._advance(0, render=True)
            elif idle_for == math.inf:  # nothing will happen, so nothing need be waited for
                self.skipped += left
                if self._wait_ends_at is not None:
                    self.paused += left
                for pages in self._open_pages():
                    pages.tell(f"void __e2eval.advance({left * 1000}, 0)")
            else:
                idle_for = self._advance(min(left, idle_for), render=idle_for >= left)

    def _wait_for_the_pages(self, seconds: float) -> None:
        loading = [pages for pages in self._open_pages() if pages.loading]
        if loading:
            loading[0].wait_until_loaded(seconds)
        else:
            real_sleep(seconds)

    def _advance(self, seconds: float, *, render: bool) -> float | None:
        """Moves all clocks. Returns how far they can move before anything happens, or None if not at all."""
        self.skipped += seconds
        if seconds:
            self._tell_new_documents_the_time()
        idle_for: list[float | None] = []
        for pages in self._open_pages():
            was_loading = pages.loading
            answers = pages.evaluate(f"__e2eval.advance({seconds * 1000}, {int(render)})")
            if answers is None:
                idle_for.append(None if self._timers_behind_dialog else math.inf)
            else:
                idle_for += [_idle_seconds(page) for _, page in answers]
                if was_loading or pages.loading or pages.has_a_service_worker:
                    idle_for.append(None)
        if None in idle_for:
            return None
        return min((idle for idle in idle_for if idle is not None), default=math.inf)


def _idle_seconds(page: dict[str, Any]) -> float | None:
    """Returns how long nothing will happen in a document, or None if it is busy."""
    if page["busy"]:
        return None
    milliseconds: float = page.get("idleFor", math.inf)
    return milliseconds / 1000
