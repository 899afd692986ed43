"""Tells on stderr how a run is going, as bars for people or as JSON lines for programs."""

import sys
from abc import abstractmethod
from contextlib import suppress

import anyio
import rich.progress
import structlog
from anyio import to_thread
from rich.console import Console

from actors.coordinator import Count, TestSettled
from actors.log.events import RunStarted
from actors.log.state import State
from actors.planning.plan import report_so_far
from bus.broker import Bus
from e2eval.reports import wording
from e2eval.run.progress import LABELS, SECONDS_BETWEEN_LINES, Display
from scoring.report.tests import TestReport

# The pace of a run's first seconds says little.
SECONDS_BEFORE_AN_ESTIMATE = 15
LONG_RUN_SECONDS = 300


class Commentary(Display):
    """Besides the progress, it says once how long the run will take, and gives each verdict as it settles."""

    def __init__(self, bus: Bus, state: State) -> None:
        super().__init__(bus, state)
        self._state = state
        self._settled = bus.subscribe(TestSettled)
        self._has_estimated = False

    async def run(self) -> None:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._tell_verdicts)
            await super().run()

    async def _tell_verdicts(self) -> None:
        told = set()
        with self._settled, suppress(OSError):
            if not _gives_verdicts(self._state.current):
                return
            async for settled in self._settled:
                report = report_so_far(self._state, settled.test)
                if report.complete and report.record_key not in told:
                    told.add(report.record_key)
                    await to_thread.run_sync(self.tell_verdict, report)

    def show(self, lanes: dict[str, Count], elapsed: float, left: int | None) -> None:
        if left and elapsed >= SECONDS_BEFORE_AN_ESTIMATE and not self._has_estimated:
            self._has_estimated = True
            self.tell_estimate(estimate_in_words(left, self._state.current))
        self.show_lanes(lanes, elapsed, left)

    @abstractmethod
    def show_lanes(self, lanes: dict[str, Count], elapsed: float, left: int | None) -> None: ...

    @abstractmethod
    def tell_estimate(self, text: str) -> None: ...

    @abstractmethod
    def tell_verdict(self, test: TestReport) -> None: ...


def _gives_verdicts(started: RunStarted) -> bool:
    return started.mutation is not None and not (started.extra_work or started.scope.since)


def estimate_in_words(seconds: int, started: RunStarted) -> str:
    said = f"This will take roughly {wording.rough_duration(seconds)} more."
    if seconds < LONG_RUN_SECONDS or not _gives_verdicts(started):
        return said
    if not started.scope.is_quick:
        said += " --quick gives verdicts from fewer mutants."
    if started.inventory.served_application:
        said += " --since REF checks only what has changed."
    return f"{said} After Ctrl-C, --resume keeps what is done."


class Bars(Commentary):
    def __init__(self, bus: Bus, state: State) -> None:
        super().__init__(bus, state)
        self._bars = rich.progress.Progress(
            "{task.description}",
            rich.progress.BarColumn(),
            rich.progress.MofNCompleteColumn(),
            "{task.fields[note]}",
            console=Console(stderr=True),
            refresh_per_second=4,
            transient=True,
        )
        self._tasks = {lane: self._bars.add_task(label, visible=False, note="") for lane, label in LABELS.items()}
        self._bars.start()

    def show_lanes(self, lanes: dict[str, Count], elapsed: float, left: int | None) -> None:
        shown = [lane for lane in LABELS if lanes[lane].known]
        for lane in shown:
            note = f"about {wording.duration(left)} left" if left and lane == shown[-1] else ""
            finished, known = lanes[lane]
            self._bars.update(self._tasks[lane], completed=finished, total=known, visible=True, note=note)

    def tell(self, text: str) -> None:
        self._bars.console.print(text, markup=False, highlight=False, emoji=False)

    def tell_estimate(self, text: str) -> None:
        self.tell(text)

    def tell_verdict(self, test: TestReport) -> None:
        line = f"{wording.verdict(test):<20} {wording.printable(test.scenario_title or test.record_key)}"
        self.tell(wording.cut(line, self._bars.console.width))

    def close(self) -> None:
        self._bars.stop()


class JsonLines(Commentary):
    def __init__(self, bus: Bus, state: State) -> None:
        super().__init__(bus, state)
        stamp = structlog.processors.TimeStamper(fmt="iso")
        self._log = structlog.wrap_logger(
            structlog.PrintLogger(sys.stderr),
            [structlog.processors.add_log_level, stamp, structlog.processors.JSONRenderer()],
        )
        self._latest: dict[str, object] = {}
        self._next_line = 0.0

    def show_lanes(self, lanes: dict[str, Count], elapsed: float, left: int | None) -> None:
        self._latest = {lane: count._asdict() for lane, count in lanes.items() if count.known}
        if elapsed >= self._next_line:
            self._next_line = elapsed + SECONDS_BETWEEN_LINES
            self._log.info("progress", seconds_left=left, **self._latest)

    def tell(self, text: str) -> None:
        self._log.error("notice", text=text)

    def tell_estimate(self, text: str) -> None:
        self._log.info("estimate", text=text)

    def tell_verdict(self, test: TestReport) -> None:
        self._log.info("verdict", record_key=test.record_key, verdict=test.verdict)

    def close(self) -> None:
        self._log.info("ended", **self._latest)


def progress_display(bus: Bus, state: State, log_format: str) -> Display:
    wants_bars = log_format == "bars" or (log_format == "auto" and sys.stderr.isatty())
    return Bars(bus, state) if wants_bars else JsonLines(bus, state)
