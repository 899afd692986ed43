"""Takes from a series' shared log what its latest start needs, so that no part holds the others' work."""

import re
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import anyio

from actors.log.events import AnyAnswer, Event
from actors.log.state import Answers, State
from actors.log.store import Store
from actors.planning.plan import plan, projects, subjects
from e2eval.files.owned_folder import Content, OwnedFolder
from e2eval.run.folder import LOG_FILE, new_log, read_state

STORED_NAME = re.compile(r"\b[0-9a-f]{16}\.\w+")


class _NotedAnswers:
    """Stands in for a state's answers, and notes the keys that are asked for."""

    def __init__(self, answers: Answers) -> None:
        self._answers = answers
        self.keys: dict[str, None] = {}

    def get(self, key: str, /) -> AnyAnswer | None:
        self.keys[key] = None
        return self._answers.get(key)

    def __setitem__(self, key: str, answer: AnyAnswer, /) -> None:
        self._answers[key] = answer


def part_log_files(shared: Path, part: OwnedFolder) -> Iterator[tuple[str, Content]]:
    """Gives the files that the part's events name, and then its log. The part's folder must be in use."""
    names: set[str] = set()

    def noting_names(events: Iterator[Event]) -> Iterator[Event]:
        for event in events:
            names.update(STORED_NAME.findall(event.model_dump_json()))
            yield event

    async def write_log() -> Path:
        async with read_state(shared) as state:
            return await new_log(part, noting_names(_needed_events(state)))

    log = anyio.run(write_log)
    for stored in (f"{folder}/{name}" for folder in Store.FOLDERS for name in sorted(names)):
        if (shared / stored).is_file():
            yield stored, partial(shutil.copyfile, shared / stored)
    yield LOG_FILE, log.replace


def _needed_events(state: State) -> Iterator[Event]:
    """Spending is kept whole, since the parts share it. An answer is kept if the plan asks for it."""
    answers = state.answers
    state.answers = noted = _NotedAnswers(answers)
    for subject in subjects(state):
        plan(state, subject)
    projects(state)
    yield state.current
    yield from state.calls_sent.values()
    yield from state.calls_ended.values()
    yield from filter(None, map(answers.get, noted.keys))
    if state.ended:
        yield state.ended
