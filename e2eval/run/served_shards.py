"""Prepares the merge of a served application's shards, each of which has made the first runs of all tests.

One shard leads: its first runs, its mirror and its mutants are the whole run's. The others add what fits those.
"""

import shutil
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from actors.log.events import AnyAnswer
from actors.log.store import Store
from actors.planning.common_ground import CommonGround, answers_on, ground_of
from e2eval.files.owned_folder import Content
from e2eval.run.folder import read_state
from scoring.model.naming import name_some


class ServedShards(NamedTuple):
    leader: Path
    answers: list[AnyAnswer]
    """These take the place of any that a shard has under the same key."""
    files: list[tuple[str, Content]]
    warnings: list[str]


async def join_served_shards(folders: Sequence[Path], output: Path) -> ServedShards:
    """The leader is the first of the shards that have come furthest in the runs that they share."""
    grounds: dict[Path, CommonGround] = {}
    for folder in folders:
        async with read_state(folder) as state:
            grounds[folder] = ground_of(state)
    leader = min(folders, key=lambda folder: (not grounds[folder].is_finished, grounds[folder].outages))
    leading = grounds[leader]
    answers: dict[str, AnyAnswer] = {}
    files: list[tuple[str, Content]] = []
    warnings = []
    if leading.mirrored:
        mirror = leading.mirrored.result
        name = Path(mirror.folder).name  # the shard's folder may have moved since it ran
        files = list(_files_in(leader, Store(leader).mirrors / name))
        moved = mirror.model_copy(update={"folder": str(Store(output).mirrors / name)})
        answers[leading.mirrored.key] = leading.mirrored.model_copy(update={"result": moved})
    for folder in folders:
        if folder == leader:
            continue
        async with read_state(folder) as state:
            answers |= {answer.key: answer for answer in answers_on(state, grounds[folder], leading)}
        difference = _difference(grounds[folder], leading)
        if difference:
            warnings.append(
                f"{folder} and {leader} {difference}, so what {leader} found holds. To make any runs that this leaves "
                f"open, give the same `e2eval run` without --shard, and with --output {output} --resume."
            )
    restarted = [answer.model_copy(update={"start": 1}) for answer in answers.values()]
    return ServedShards(leader, restarted, files, warnings)


def _difference(own: CommonGround, leader: CommonGround) -> str | None:
    """An unfinished shard differs only in what it lacks, which the report says anyway."""
    if not own.is_finished:
        return None
    tests = [key for key in own.endings | leader.endings if own.endings.get(key) != leader.endings.get(key)]
    if tests:
        return f"differ in how the first runs of {name_some(tests)} ended"
    if own.plan_digest != leader.plan_digest:
        return "drew other mutants, as happens when pages show a time or a random value"
    if own.coverage_map != leader.coverage_map:
        return "differ in the scripts that they were sent"
    return None


def _files_in(shard: Path, mirror: Path) -> Iterator[tuple[str, Content]]:
    for file in sorted(mirror.rglob("*")):
        if file.is_file():
            yield file.relative_to(shard.resolve()).as_posix(), partial(shutil.copyfile, file)
