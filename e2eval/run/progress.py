"""Follows the progress of a run, and keeps it in a file for the dashboard."""

from abc import ABC, abstractmethod
from contextlib import suppress
from pathlib import Path

import anyio
from anyio import to_thread

from actors.coordinator import Count, Notice, Progress
from actors.jobs import Lane
from actors.log.state import State
from bus.broker import Bus
from bus.files import write_atomically
from e2eval.files.owned_folder import OWN_FOLDER
from e2eval.run.time_left import TimeLeft
from scoring.model.values import Value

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
