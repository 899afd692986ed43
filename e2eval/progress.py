"""Progress on stderr: bars for people, JSON lines for programs."""

import sys
from abc import ABC, abstractmethod
from datetime import timedelta

import anyio
import rich.progress
import structlog
from rich.console import Console

from actors.coordinator import Count, Progress
from actors.jobs import Lane
from bus.broker import Bus

LABELS = {Lane.ANALYSIS: "Reading", Lane.BASELINES: "Baselines", Lane.CONTROLS: "Controls", Lane.MUTANTS: "Mutants"}
SECONDS_BETWEEN_LINES = 2


def seconds_left(lanes: dict[str, Count], elapsed: float) -> int | None:
    """Each browser lane feeds the next, so what is not known yet is expected in proportion."""
    finished, expected, growth = 0, 0.0, 1.0
    for count in (lanes[lane] for lane in (Lane.BASELINES, Lane.CONTROLS, Lane.MUTANTS)):
        finished += count.finished
        expected += count.known * growth
        if count.finished:
            growth *= count.known / count.finished
    return round(elapsed * (expected - finished) / finished) if finished else None


class Display(ABC):
    def __init__(self, bus: Bus) -> None:
        self._updates = bus.subscribe(Progress, keep=100)

    async def run(self) -> None:
        started = anyio.current_time()
        try:
            with self._updates:
                async for progress in self._updates:
                    elapsed = anyio.current_time() - started
                    self.show(progress.lanes, elapsed, seconds_left(progress.lanes, elapsed))
        finally:
            self.close()

    @abstractmethod
    def show(self, lanes: dict[str, Count], elapsed: float, left: int | None) -> None: ...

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
        self._log.info("started")

    def show(self, lanes: dict[str, Count], elapsed: float, left: int | None) -> None:
        self._latest = {lane: count._asdict() for lane, count in lanes.items()}
        if elapsed >= self._next_line:
            self._next_line = elapsed + SECONDS_BETWEEN_LINES
            self._log.info("progress", seconds_left=left, **self._latest)

    def close(self) -> None:
        self._log.info("ended", **self._latest)


def progress_display(bus: Bus, log_format: str) -> Display:
    wants_bars = log_format == "bars" or (log_format == "auto" and sys.stderr.isatty())
    return Bars(bus) if wants_bars else JsonLines(bus)
