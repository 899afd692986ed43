"""Shows progress on stderr, as bars for people or JSON lines for programs, and in a file for the dashboard."""

import sys
from abc import ABC, abstractmethod
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

import anyio
import rich.progress
import structlog
from anyio import to_thread
from rich.console import Console

from actors.coordinator import Count, Notice, Progress, TestSettled
from actors.jobs import Lane
from actors.log.events import RunStarted
from actors.log.state import State
from actors.planning.plan import report_so_far
from bus.broker import Bus
from bus.files import write_atomically
from e2eval.files.owned_folder import OWN_FOLDER
from e2eval.reports import wording
from e2eval.run.time_left import TimeLeft
from scoring.model.values import Value
from scoring.report.tests import TestReport

LABELS = {
    Lane.ANALYSIS: "Reading",
    Lane.MODEL: "Reviews",
    Lane.BASELINES: "Baselines",
    Lane.RERUNS: "Reruns",
    Lane.COVERAGE: "Coverage",
    Lane.CONTROLS: "Controls",
    Lane.MUTANTS: "Mutants",
    Lane.PICTURES: "Pictures",
}
PROGRESS_FILE = f"{OWN_FOLDER}/progress.json"
SECONDS_BETWEEN_LINES = 2
# The pace of a run's first seconds says little.
SECONDS_BEFORE_AN_ESTIMATE = 15
LONG_RUN_SECONDS = 300


class Display(ABC):
    def __init__(self, bus: Bus, state: State) -> None:
        self._time_left = TimeLeft(state.current)
        self._updates = bus.subscribe(Progress, keep=1)
        self._notices = bus.subscribe(Notice)

    async def run(self) -> None:
        """Writes from a thread and gives up on a closed stream, so that no reader can stall or end the run."""
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._tell_notices)
            await self._show_progress()

    async def _tell_notices(self) -> None:
        with self._notices, suppress(OSError):
            async for notice in self._notices:
                await to_thread.run_sync(self.tell, notice.text)

    async def _show_progress(self) -> None:
        started = anyio.current_time()
        with self._updates, suppress(OSError):
            try:
                async for progress in self._updates:
                    elapsed = anyio.current_time() - started
                    left = self._time_left.seconds(progress.lanes, elapsed)
                    await to_thread.run_sync(self.show, progress.lanes, elapsed, left)
            finally:
                self.close()

    @abstractmethod
    def show(self, lanes: dict[str, Count], elapsed: float, left: int | None) -> None: ...

    @abstractmethod
    def tell(self, text: str) -> None: ...

    @abstractmethod
    def close(self) -> None: ...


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
        started = self._state.current
        told = set()
        with self._settled, suppress(OSError):
            if not started.mutation or started.extra_work or started.scope.since:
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


def estimate_in_words(seconds: int, started: RunStarted) -> str:
    said = f"This will take roughly {wording.rough_duration(seconds)} more."
    if seconds < LONG_RUN_SECONDS or not started.mutation or started.extra_work or started.scope.since:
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
            note = f"about {timedelta(seconds=left)} left" if left and lane == shown[-1] else ""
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


class ProgressNote(Value):
    lanes: dict[str, Count]
    seconds_left: int | None


class ProgressFile(Display):
    """Keeps the progress in a file for the dashboard. The file is there only while the run goes."""

    def __init__(self, bus: Bus, state: State, folder: Path) -> None:
        super().__init__(bus, state)
        self._file = folder / PROGRESS_FILE
        self._next_write = 0.0

    def show(self, lanes: dict[str, Count], elapsed: float, left: int | None) -> None:
        if elapsed >= self._next_write:
            self._next_write = elapsed + SECONDS_BETWEEN_LINES
            known = {label: lanes[lane] for lane, label in LABELS.items() if lanes[lane].known}
            write_atomically(self._file, ProgressNote(lanes=known, seconds_left=left).model_dump_json())

    def tell(self, text: str) -> None:
        pass

    def close(self) -> None:
        self._file.unlink(missing_ok=True)


def progress_display(bus: Bus, state: State, log_format: str) -> Display:
    wants_bars = log_format == "bars" or (log_format == "auto" and sys.stderr.isatty())
    return Bars(bus, state) if wants_bars else JsonLines(bus, state)
