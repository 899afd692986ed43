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

from actors.coordinator import BROWSER_LANES, Count, Notice, Progress
from actors.jobs import Lane
from bus.broker import Bus
from bus.files import write_atomically
from e2eval.files.owned_folder import OWN_FOLDER
from scoring.model.values import Value

LABELS = {
    Lane.ANALYSIS: "Reading",
    Lane.MODEL: "Reviews",
    Lane.BASELINES: "Baselines",
    Lane.RERUNS: "Reruns",
    Lane.COVERAGE: "Coverage",
    Lane.CONTROLS: "Controls",
    Lane.MUTANTS: "Mutants",
}
PROGRESS_FILE = f"{OWN_FOLDER}/progress.json"
SECONDS_BETWEEN_LINES = 2
# A rerun starts a browser and takes real time: about so many fast jobs.
RERUN_COST = 8


def seconds_left(lanes: dict[str, Count], elapsed: float) -> int | None:
    """Estimates the time for whichever of the browsers and the model has further to go."""
    finished, known = lanes[Lane.MODEL]
    for_the_model = None
    if finished:
        for_the_model = round(elapsed * (known - finished) / finished)
    return max(filter(None, [for_the_model, _browser_seconds_left(lanes, elapsed)]), default=None)


def _browser_seconds_left(lanes: dict[str, Count], elapsed: float) -> int | None:
    """Jobs that are not known yet are expected in proportion to what is left of the lanes that feed them."""
    baselines, reruns, coverage, controls, mutants = (lanes[lane] for lane in BROWSER_LANES)
    if not baselines.finished:
        return None
    from_baselines = baselines.known / baselines.finished
    from_controls = 1.0
    if controls.finished:
        from_controls = from_baselines * controls.known / controls.finished
    done = baselines.finished + RERUN_COST * reruns.finished + coverage.finished + controls.finished + mutants.finished
    expected = baselines.known + from_baselines * (RERUN_COST * reruns.known + coverage.known + controls.known)
    return round(elapsed * (expected + from_controls * mutants.known - done) / done)


class Display(ABC):
    def __init__(self, bus: Bus) -> None:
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
                    left = seconds_left(progress.lanes, elapsed)
                    await to_thread.run_sync(self.show, progress.lanes, elapsed, left)
            finally:
                self.close()

    @abstractmethod
    def show(self, lanes: dict[str, Count], elapsed: float, left: int | None) -> None: ...

    @abstractmethod
    def tell(self, text: str) -> None: ...

    @abstractmethod
    def close(self) -> None: ...


class Bars(Display):
    def __init__(self, bus: Bus) -> None:
        super().__init__(bus)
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

    def show(self, lanes: dict[str, Count], elapsed: float, left: int | None) -> None:
        shown = [lane for lane in LABELS if lanes[lane].known]
        for lane in shown:
            note = f"about {timedelta(seconds=left)} left" if left and lane == shown[-1] else ""
            finished, known = lanes[lane]
            self._bars.update(self._tasks[lane], completed=finished, total=known, visible=True, note=note)

    def tell(self, text: str) -> None:
        self._bars.console.print(text, markup=False, highlight=False)

    def close(self) -> None:
        self._bars.stop()


class JsonLines(Display):
    def __init__(self, bus: Bus) -> None:
        super().__init__(bus)
        stamp = structlog.processors.TimeStamper(fmt="iso")
        self._log = structlog.wrap_logger(
            structlog.PrintLogger(sys.stderr),
            [structlog.processors.add_log_level, stamp, structlog.processors.JSONRenderer()],
        )
        self._latest: dict[str, object] = {}
        self._next_line = 0.0

    def show(self, lanes: dict[str, Count], elapsed: float, left: int | None) -> None:
        self._latest = {lane: count._asdict() for lane, count in lanes.items() if count.known}
        if elapsed >= self._next_line:
            self._next_line = elapsed + SECONDS_BETWEEN_LINES
            self._log.info("progress", seconds_left=left, **self._latest)

    def tell(self, text: str) -> None:
        self._log.error("notice", text=text)

    def close(self) -> None:
        self._log.info("ended", **self._latest)


class ProgressNote(Value):
    lanes: dict[str, Count]
    seconds_left: int | None


class ProgressFile(Display):
    """Keeps the progress in a file for the dashboard. The file is there only while the run goes."""

    def __init__(self, bus: Bus, folder: Path) -> None:
        super().__init__(bus)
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


def progress_display(bus: Bus, log_format: str) -> Display:
    wants_bars = log_format == "bars" or (log_format == "auto" and sys.stderr.isatty())
    return Bars(bus) if wants_bars else JsonLines(bus)
