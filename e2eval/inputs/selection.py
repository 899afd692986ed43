"""Applies the selection flags in their documented order."""

from collections import Counter
from collections.abc import Callable, Sequence
from difflib import get_close_matches

from e2eval.errors import InputError
from e2eval.settings import Settings
from scoring.model.inventory import Inventory, Shard, Test
from scoring.model.values import digest


def select(tests: Sequence[Test], settings: Settings) -> list[Test]:
    chosen = _named(tests, "--projects", settings.projects, lambda test: [test.project_id])
    first_projects = set(list(dict.fromkeys(test.project_id for test in chosen))[: settings.max_projects])
    chosen = [test for test in chosen if test.project_id in first_projects]
    chosen = _named(chosen, "--requirements", settings.requirements, lambda t: [t.requirement_id, t.suite_key])
    chosen = _named(chosen, "--tests", settings.tests, lambda test: [test.test_id, test.record_key])
    taken: Counter[str] = Counter()
    capped = []
    for test in chosen:
        taken[test.project_id] += 1
        if settings.max_tests_per_project is None or taken[test.project_id] <= settings.max_tests_per_project:
            capped.append(test)
    return capped[: settings.limit]


def partial_suites(tests: Sequence[Test], chosen: Sequence[Test]) -> tuple[str, ...]:
    whole = Counter(test.suite_key for test in tests)
    return tuple(key for key, count in Counter(test.suite_key for test in chosen).items() if count < whole[key])


def _named(
    tests: Sequence[Test], flag: str, wanted: Sequence[str], names_of: Callable[[Test], list[str]]
) -> list[Test]:
    known = dict.fromkeys(name for test in tests for name in names_of(test))
    for name in wanted:
        if name not in known:
            if name.lower().endswith((".md", ".csv")):
                raise InputError(f"{flag} selects by id. Give a file of requirements as --requirements-file {name}.")
            examples = get_close_matches(name, known, cutoff=0.4) or list(known)[:3]
            raise InputError(f"{flag}: {name!r} matches nothing that is selected. Try {', '.join(examples)}.")
    return [test for test in tests if not wanted or set(names_of(test)).intersection(wanted)]


def shard_of(whole: Inventory, settings: Settings) -> Inventory:
    """Requirements are dealt out in turn. Every shard keeps all applications, so that all choose the same mutants."""
    if settings.shard is None:
        return whole
    number, count = map(int, settings.shard.split("/"))
    if number > count or count > len(whole.suites):
        raise InputError(
            f"--shard {settings.shard}: K must be at most N, and N at most the {len(whole.suites)} requirements."
        )
    served = whole.served_application
    if served and not served.kind.runs_from_its_folder:
        raise InputError(
            f"--shard {settings.shard}: the shards would share the data of the server at --app-url. "
            "Give --app-command, so that each starts its own, or drop --shard."
        )
    contents = [(test.record_key, test.requirement, test.project.digest) for test in whole.tests]
    shard = Shard(number=number, count=count, whole=digest(contents, whole.applications_digest), positions=())
    return whole.as_shard(shard, {suite.key for suite in whole.suites[number - 1 :: count]})
