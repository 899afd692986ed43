"""`e2eval merge` puts the answers of all shards in one log, which is then a run like any other."""

from collections.abc import Container, Mapping, Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from uuid import uuid4

from actors.log.events import LOG, Answer, Event, JobDeferred, RunEnded, RunStarted
from actors.log.state import State
from actors.planning.plan import score
from bus.journal import Journal
from bus.log import COMPANIONS, copy_log, open_log
from e2eval.errors import InputError
from e2eval.files.owned_folder import OwnedFolder
from e2eval.reports.files import foresee_reports, write_reports
from e2eval.run.event_loop import result_of
from e2eval.run.folder import (
    EVENTS_AT_ONCE,
    LOG_FILE,
    is_running,
    journal_in,
    owned,
    read_state,
    refuse_folder_of_a_series,
    stored_files,
)
from e2eval.run.served_shards import join_served_shards
from scoring.model.inventory import Shard, Test
from scoring.report.evaluation import Evaluation

MUST_AGREE = (
    "versions",
    "scope",
    "engine",
    "interpreter",
    "browser",
    "mutation",
    "sources",
    "model",
    "contracts",
    "recordings",
)
# These are parts of the browser's conditions, whose name would mislead.
PROJECT_CONDITIONS = {
    "host": "application's commands, variables or Python packages",
    "outside_files": "files outside the project",
}


def merge(folders: Sequence[Path], output: Path) -> Evaluation:
    return result_of(partial(_merge, folders, output))


async def _merge(folders: Sequence[Path], output: Path) -> Evaluation:
    starts = {}
    for folder in folders:
        if (folder / LOG_FILE).exists() and is_running(folder):
            raise InputError(f"{folder} is still running. Wait for it.")
        async with read_state(folder) as state:
            starts[folder] = state.current
    _check_that_they_belong_together(starts)
    served = None
    if next(iter(starts.values())).inventory.served_application:
        served = await join_served_shards(sorted(starts, key=lambda folder: _shard(starts[folder]).number), output)
        starts = {served.leader: starts[served.leader]} | starts
    whole = _merged_start(list(starts.values()), output, served.warnings if served else ())
    merged = owned(output)
    refuse_folder_of_a_series(output)
    with merged.in_use():
        if (output / LOG_FILE).exists():
            raise InputError(f"{output} holds a run already. Delete it, or choose another --output.")
        merged.foresee(f"{LOG_FILE}{ending}" for ending in COMPANIONS)
        foresee_reports(merged, whole.inventory, whole.config)
        # The log comes into place last, so that the same command can follow a merge that was cut short.
        scratch = merged.scratch()
        async with journal_in(scratch) as journal:
            await journal.record([whole])
            taken: set[str] = set()
            if served:
                merged.write(served.files)
                await journal.record(served.answers)
                taken = {answer.key for answer in served.answers}
            for folder, started in starts.items():
                keys = await _copy_shard(folder, started, journal, merged, taken)
                if served and folder == served.leader:
                    taken |= keys
            evaluation = score(journal.state)
            await journal.record([RunEnded(start=1, at=datetime.now(UTC), complete=evaluation.complete)])
            write_reports(merged, evaluation, journal.state)
        merged.write([(LOG_FILE, partial(copy_log, scratch / LOG_FILE))])
    return evaluation


def _check_that_they_belong_together(starts: Mapping[Path, RunStarted]) -> None:
    first_folder, first = next(iter(starts.items()))
    found: dict[int, Path] = {}
    for folder, started in starts.items():
        if started.inventory.shard is None:
            raise InputError(f"{folder} is no shard. Give runs that were made with --shard.")
        differences = _differences(started, first)
        if differences:
            raise InputError(f"{folder} and {first_folder} differ in their {differences[0]}. Run both alike.")
        shard = _shard(started)
        twin = found.setdefault(shard.number, folder)
        if twin != folder:
            raise InputError(f"{folder} and {twin} are both shard {shard.number}/{shard.count}. Give one of them.")
    count = _shard(first).count
    if missing := [f"{number}/{count}" for number in range(1, count + 1) if number not in found]:
        raise InputError(f"Shard {', '.join(missing)} is missing. Run it, and give its folder too.")


def _differences(one: RunStarted, other: RunStarted) -> list[str]:
    """Names what two shards differ in, but must agree on."""
    differences = []
    if _shard(one).whole != _shard(other).whole:
        differences.append("tests or applications")
    if _shard(one).count != _shard(other).count:
        differences.append("number of shards")
    if one.browser and other.browser:
        for name, words in PROJECT_CONDITIONS.items():
            if getattr(one.browser, name) != getattr(other.browser, name):
                differences.append(words)
    differences += [name for name in MUST_AGREE if getattr(one, name) != getattr(other, name)]
    return differences


def _shard(started: RunStarted) -> Shard:
    assert started.inventory.shard
    return started.inventory.shard


def _merged_start(starts: list[RunStarted], output: Path, warnings: Sequence[str]) -> RunStarted:
    first = starts[0]
    if first.inventory.served_application:
        first = _with_its_project_here(starts)
        tests = first.inventory.whole.tests
    else:
        by_position: dict[int, Test] = {}
        for started in starts:
            by_position.update(zip(_shard(started).positions, started.inventory.tests, strict=True))
        tests = tuple(by_position[position] for position in sorted(by_position))
    inventory = first.inventory.changed(tests=tests, shard=None, warnings=(*first.inventory.warnings, *warnings))
    config = first.config | {"shard": None, "output": str(output)}
    return first.model_copy(update={"start": 1, "run_id": uuid4().hex, "inventory": inventory, "config": config})


def _with_its_project_here(starts: list[RunStarted]) -> RunStarted:
    """`replay` needs the project's folder, so a start like the first is preferred if it names one on this machine."""
    first = starts[0]
    for started in starts:
        application = started.inventory.served_application
        has_the_same_tests = started.inventory.whole.by_key.keys() == first.inventory.whole.by_key.keys()
        if application and has_the_same_tests and Path(application.folder).is_dir():
            return started
    return first


async def _copy_shard(
    folder: Path, started: RunStarted, journal: Journal[State, Event], output: OwnedFolder, taken: Container[str]
) -> set[str]:
    """Files go first, as in a run. Spending is kept whole, and an answer only if it still stood.

    It leaves out the answers whose keys are taken, and returns the keys of the jobs that the shard has done.
    """
    output.write(stored_files(folder))
    keys = set()
    batch: list[Event] = []
    async with open_log(folder / LOG_FILE, LOG, read_only=True) as log:
        async for event in log.read_all():
            if isinstance(event, Answer):
                if event.key in taken or (event.provisional and event.start < started.start):
                    continue
                batch.append(event.model_copy(update={"start": 1}))
                if not isinstance(event, JobDeferred):
                    keys.add(event.key)
            elif not isinstance(event, RunStarted | RunEnded):
                batch.append(event)
            if len(batch) == EVENTS_AT_ONCE:
                await journal.record(batch)
                batch = []
    await journal.record(batch)
    return keys
