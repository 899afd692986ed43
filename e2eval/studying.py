"""`e2eval study`: sets of tests for the same requirements, as a series on the same applications."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import anyio

from actors.asking import Asker
from actors.review_trail import follow_pairing
from e2eval.errors import InputError
from e2eval.inputs.inventory import read_inventory
from e2eval.run_folder import read_state
from e2eval.running import Ending
from e2eval.series import Part, run_in_turn, write_result
from e2eval.settings import Settings
from scoring.inventory import Inventory
from scoring.judging.briefs import Judge
from scoring.report.scope import Mode
from scoring.studies.arms import Study, study_of
from scoring.studies.pairings import REFERENCE, Pairing, pairing_of
from scoring.studies.structure import anonymous


def study_parts(arms: Mapping[str, Path], settings: Settings) -> tuple[dict[str, Part], Inventory | None]:
    """And the reference suite. The first source to have an application or a requirement gives it to all arms."""
    if len(arms) < 2 and not settings.e2edev_root:
        raise InputError("A study needs two arms, or one and a reference. Give another, or --e2edev-root.")
    paths = ({REFERENCE: settings.e2edev_root} if settings.e2edev_root else {}) | dict(arms)
    read = {name: _read(path, settings) for name, path in paths.items()}
    applications = {p: found for each in reversed(read.values()) for p, found in each.applications.items()}
    texts = {test.suite_key: test.requirement for each in reversed(read.values()) for test in each.tests}
    if settings.mode is Mode.FULL and not applications:
        raise InputError("Full Mode needs the applications. Give --e2edev-root, or use --mode basic.")
    parts = {}
    for name in arms:
        tests = tuple(test.model_copy(update={"requirement": texts[test.suite_key]}) for test in read[name].tests)
        pairings = tuple(_pairings(name, read, texts, settings.seed)) if settings.judge is Judge.MODEL else ()
        inventory = Inventory(
            tests=tests, applications=applications, partial_suites=read[name].partial_suites, pairings=pairings
        )
        parts[name] = Part(settings, inventory)
    return parts, read.get(REFERENCE)


def study(parts: Mapping[str, Part], reference: Inventory | None) -> tuple[Study, list[Ending]]:
    endings, folder = run_in_turn(parts), next(iter(parts.values())).settings.output
    runs = {name: ending.evaluation for name, ending in endings.items()}
    inventories = {name: part.inventory for name, part in parts.items() if part.inventory}
    answers = [answer for name in runs for answer in anyio.run(_answers, folder / name)]
    choices = [(p, dict(zip("AB", p.arms, strict=True)).get(said)) for p, said in answers if said]
    complete = len(runs) == len(parts) and len(choices) == len(answers) and all(run.complete for run in runs.values())
    found = study_of(runs, inventories, reference, choices, complete=complete)
    write_result(folder, "study", found)
    return found, list(endings.values())


def _read(path: Path, settings: Settings) -> Inventory:
    mode = Mode.BASIC if settings.mode is Mode.BASIC else None
    found = read_inventory(settings.model_copy(update={"input": path, "e2edev_root": None, "mode": mode}))
    if found.tests[0].behave_project.folder:
        raise InputError(
            f"{path}: an arm is in E2EDev's layout, or a table. For two Behave projects, use `e2eval compare`."
        )
    return found


def _pairings(arm: str, read: Mapping[str, Inventory], requirements: Mapping[str, str], seed: int) -> Iterator[Pairing]:
    """With the reference, and with each arm before it."""
    for other in list(read)[: list(read).index(arm)]:
        theirs = dict(read[other].suites)
        for key, tests in (suite for suite in read[arm].suites if suite.key in theirs):
            yield pairing_of(key, requirements[key], {arm: anonymous(tests), other: anonymous(theirs[key])}, seed)


async def _answers(run: Path) -> list[tuple[Pairing, str | None]]:
    async with read_state(run) as state:
        opinions = [(pairing, follow_pairing(Asker(state), pairing)) for pairing in state.current.inventory.pairings]
        return [(pairing, opinion.choice if opinion else None) for pairing, opinion in opinions]
