"""`e2eval study` runs sets of tests for the same requirements, as a series on the same applications."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from actors.log.state import State
from actors.planning.lookup import AnswerLookup
from actors.planning.reviews import follow_pairing
from e2eval.errors import InputError
from e2eval.inputs.selection import select
from e2eval.project.inventory import read_inventory
from e2eval.run.reading import read_from_log
from e2eval.run.series import Part, is_complete, run_in_turn, series_folder, write_result
from e2eval.run.wiring import Ending
from e2eval.settings import Settings
from scoring.model.agents import Judge
from scoring.model.extra_work import Pairing
from scoring.model.inventory import Inventory, Test
from scoring.model.naming import name_some
from scoring.model.opinions import Opinion
from scoring.model.scope import Mode
from scoring.studies.arms import Study, study_of
from scoring.studies.pairings import REFERENCE, pairing_of
from scoring.studies.structure import anonymous


class PairingAnswer(NamedTuple):
    pairing: Pairing
    choice: str | None
    why_not: str | None
    is_pending: bool
    is_outage: bool


SAME_MUTANTS_FOR_ALL = {"fair_sample": True, "quick": False}


def study_parts(arms: Mapping[str, Path], settings: Settings) -> tuple[dict[str, Part], Inventory | None]:
    """Returns a part for each arm, and the reference suite.

    The first source to have an application or a requirement gives it to all arms.
    """
    if len(arms) < 2 and not settings.e2edev_root:
        raise InputError("A study needs two arms, or one and a reference. Give another, or --e2edev-root.")
    paths = dict(arms)
    if settings.e2edev_root:
        paths = {REFERENCE: settings.e2edev_root} | paths
    read = {name: _read(path, settings) for name, path in paths.items()}
    first = next(iter(read.values()))
    chosen = select(first.tests, settings)
    known = {suite.key for suite in first.suites}
    read = {name: _within(each, chosen, known, paths[name]) for name, each in read.items()}
    applications = {project: found for each in reversed(read.values()) for project, found in each.applications.items()}
    texts = {test.suite_key: test.requirement for each in reversed(read.values()) for test in each.tests}
    if settings.mode is Mode.FULL and not applications:
        raise InputError("Full Mode needs the applications. Give --e2edev-root, or use --mode basic.")
    parts = {}
    for name in arms:
        tests = tuple(test.model_copy(update={"requirement": texts[test.suite_key]}) for test in read[name].tests)
        pairings = tuple(_pairings(name, read, texts, settings.seed)) if settings.judge is Judge.MODEL else ()
        inventory = Inventory(tests=tests, applications=applications, warnings=read[name].warnings)
        parts[name] = Part(settings.model_copy(update=SAME_MUTANTS_FOR_ALL), inventory, pairings)
    return parts, read.get(REFERENCE)


def study(parts: Mapping[str, Part], reference: Inventory | None) -> tuple[Study, list[Ending]]:
    with series_folder("study", parts) as folder:
        endings = run_in_turn(parts)
        found = _study_of(parts, endings, reference, folder.path)
        write_result(folder, "study", found)
    return found, list(endings.values())


def _study_of(
    parts: Mapping[str, Part], endings: Mapping[str, Ending], reference: Inventory | None, folder: Path
) -> Study:
    runs = {name: ending.evaluation for name, ending in endings.items()}
    inventories = {name: part.inventory for name, part in parts.items() if part.inventory}
    answers = [answer for name in runs for answer in read_from_log(folder / name, _answers)]
    choices = []
    for answer in answers:
        if answer.choice:
            arms = dict(zip("AB", answer.pairing.arms, strict=True))
            choices.append((answer.pairing, arms.get(answer.choice)))
    complete = is_complete(parts, endings) and not any(answer.is_pending for answer in answers)
    return study_of(runs, inventories, reference, choices, complete=complete).model_copy(
        update={
            "unanswered": Counter(answer.why_not for answer in answers if not answer.choice),
            "outages": sum(answer.is_outage for answer in answers),
        }
    )


def _read(path: Path, settings: Settings) -> Inventory:
    found = read_inventory(
        Settings(input=path, output=settings.output, mode=Mode.BASIC if settings.mode is Mode.BASIC else None)
    )
    if not found.tests[0].is_record:
        raise InputError(
            f"{path}: an arm is in E2EDev's layout, or a table. For Behave projects, use `e2eval compare`."
        )
    return found


def _within(whole: Inventory, chosen: list[Test], known: set[str], path: Path) -> Inventory:
    """Narrows the inventory to its tests for the requirements of the chosen tests."""
    keys = {test.suite_key for test in chosen}
    projects = {test.project_id for test in chosen}
    tests = tuple(test for test in whole.tests if test.suite_key in keys)
    if not tests:
        raise InputError(
            f"{path}: it has no test for the selected requirements, such as {chosen[0].suite_key}. Use those ids."
        )
    strays = [suite.key for suite in whole.suites if suite.key not in known]
    warnings = []
    if strays:
        warnings.append(f"{name_some(strays)}: left out, as the study has no such requirement. Check the ids.")
    return Inventory(
        tests=tests,
        warnings=tuple(warnings),
        applications={project: found for project, found in whole.applications.items() if project in projects},
    )


def _pairings(arm: str, read: Mapping[str, Inventory], requirements: Mapping[str, str], seed: int) -> Iterator[Pairing]:
    """Pairs the arm with the reference, and with each arm before it."""
    for other in list(read)[: list(read).index(arm)]:
        theirs = dict(read[other].suites)
        for key, tests in read[arm].suites:
            if key in theirs:
                yield pairing_of(key, requirements[key], {arm: anonymous(tests), other: anonymous(theirs[key])}, seed)


def _answers(state: State) -> list[PairingAnswer]:
    return [
        _answer_to(AnswerLookup(state), pairing) for pairing in state.current.extra_work if isinstance(pairing, Pairing)
    ]


def _answer_to(lookup: AnswerLookup, pairing: Pairing) -> PairingAnswer:
    opinion = follow_pairing(lookup, pairing) or Opinion(
        no_answer=next(iter(lookup.outages), "A budget or a stop came first.")
    )
    return PairingAnswer(pairing, opinion.choice, opinion.no_answer, bool(lookup.pending), bool(lookup.outages))
