"""Narrows a start to the lines that have changed since `--since`, and to the tests that matter for them."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from actors.log.events import RunStarted
from e2eval.errors import InputError
from e2eval.inputs.selection import partial_suites
from e2eval.run.since.base import conditions_of, hash_of, reach_in
from e2eval.run.since.files import ProjectChange, project_change
from e2eval.run.since.git import Repository
from e2eval.run.since.selection import Edits, UnknownReachError, edits_to, reaching_tests
from e2eval.settings import Settings
from scoring.model.changes import Change, ChangedLines, Reach
from scoring.model.inventory import Inventory, Test
from scoring.model.mutants import MutationPolicy
from scoring.model.values import Place


class GitDifference(NamedTuple):
    repository: Repository
    commit: str
    projects: dict[str, ProjectChange]


class ChosenTests(NamedTuple):
    record_keys: set[str]
    why_all_run: str | None


def difference_since(ref: str, settings: Settings, inventory: Inventory) -> GitDifference:
    """Raises InputError if the settings or the repository do not allow `--since`."""
    if not inventory.applications:
        raise InputError("--since mutates an application, so it needs Full Mode. Give --app-command, or drop --since.")
    if not settings.mutation:
        raise InputError("--since chooses mutants, and --no-mutation has none. Drop one.")
    if settings.shard:
        raise InputError("A run with --since cannot be sharded. Drop --shard.")
    folders = [Path(application.folder).resolve() for application in inventory.applications.values()]
    repository = Repository.around(folders[0])
    for folder in folders:
        if not folder.is_relative_to(repository.root):
            raise InputError(f"--since: {folder} lies outside {repository.root}. Choose --projects of one repository.")
    commit = repository.merge_base(ref)
    changed = repository.changed_files(commit)
    tests = _by_project(inventory)
    projects = {
        project: project_change(repository, commit, changed, application, tests[project], settings.output)
        for project, application in inventory.applications.items()
    }
    return GitDifference(repository, commit, projects)


def narrowed(started: RunStarted, difference: GitDifference, settings: Settings) -> RunStarted:
    """With nothing to mutate and no edited test, the start has no tests and no applications."""
    policy = started.mutation
    assert policy
    assert settings.since
    tests = _by_project(started.inventory)
    lines = {project: _mutable_lines(change, policy) for project, change in difference.projects.items()}
    lines = {project: files for project, files in lines.items() if files}
    edits = {project: edits_to(tests[project], change) for project, change in difference.projects.items()}
    edited = {record_key for found in edits.values() for record_key in found.tests}
    reach = reach_in(settings.output)
    choice = _choice(started, difference, {project: edits[project] for project in lines}, reach)
    chosen = [test for test in started.inventory.tests if test.record_key in edited | choice.record_keys]
    knows_the_order = reach is not None and bool(lines) and not (edited or choice.why_all_run)
    caps = [cap for cap in (policy.most, policy.most_per_project) if cap is not None]
    change = Change(
        ref=settings.since,
        commit=difference.commit,
        lines=lines,
        folders={project: found.folder for project, found in difference.projects.items()},
        edited_tests=sorted(edited),
        all_tests=len(started.inventory.tests),
        why_all_run=choice.why_all_run,
        needs_the_suites_run=not knows_the_order,
        most_mutants=min(caps, default=None),
    )
    return started.model_copy(
        update={
            "inventory": _with_only(chosen, started.inventory),
            "scope": started.scope.model_copy(update={"since": change}),
            "mutation": policy.model_copy(update={"lines": lines, "faults": {}}),
            "reach": reach,
        }
    )


def _mutable_lines(change: ProjectChange, policy: MutationPolicy) -> ChangedLines:
    allowed = [file for file in change.code if policy.allows(Place(file=file.path, line=1))]
    return {file.path: file.lines for file in allowed if file.lines}


def _choice(
    started: RunStarted, difference: GitDifference, edits: Mapping[str, Edits], reach: Reach | None
) -> ChosenTests:
    """Chooses among the tests of the projects in `edits`, which are those with lines to mutate."""
    tests = _by_project(started.inventory)
    choice = ChosenTests(set(), None)
    for project, project_edits in edits.items():
        change = difference.projects[project]
        try:
            usable = _usable(reach, started, difference)
            unchanged = _uncommitted_in(change, usable)
            chosen = reaching_tests(tests[project], change, project_edits, usable, unchanged)
            if not (chosen or project_edits.tests):
                # The application's source is read, and its mutants are found, only once some test has run.
                quickest = min(tests[project], key=lambda test: usable.tests[test.record_key].seconds)
                chosen = {quickest.record_key}
        except UnknownReachError as unknown:
            chosen = {test.record_key for test in tests[project]}
            choice = choice._replace(why_all_run=choice.why_all_run or str(unknown))
        choice.record_keys.update(chosen)
    return choice


def _usable(reach: Reach | None, started: RunStarted, difference: GitDifference) -> Reach:
    """Raises UnknownReachError unless the earlier run shows what the tests reach at the base commit."""
    commit = difference.commit
    if reach is None or reach.checkout.commit != commit:
        raise UnknownReachError(f"the output folder holds no run of commit {commit[:7]}")
    if reach.conditions != conditions_of(started):
        raise UnknownReachError("the earlier run started the application or the browser in another way")
    if reach.needs_its_order:
        raise UnknownReachError("some tests depend on the suite's own order")
    for path, earlier in reach.checkout.uncommitted.items():
        if hash_of(difference.repository.root / path) != earlier:
            raise UnknownReachError(f"the earlier run had other uncommitted content in {path}")
    return reach


def _uncommitted_in(change: ProjectChange, reach: Reach) -> set[str]:
    """Raises UnknownReachError if code is among them, since the earlier run's lines are then not the commit's."""
    paths = [PurePosixPath(path) for path in reach.checkout.uncommitted]
    own = {path.relative_to(change.folder).as_posix() for path in paths if path.is_relative_to(change.folder)}
    for file in change.code:
        if file.path in own:
            raise UnknownReachError(f"the earlier run had uncommitted changes in {file.path}")
    return own


def _with_only(chosen: list[Test], inventory: Inventory) -> Inventory:
    projects = {test.project_id for test in chosen}
    return inventory.changed(
        tests=chosen,
        applications={project: found for project, found in inventory.applications.items() if project in projects},
        partial_suites=tuple(dict.fromkeys([*inventory.partial_suites, *partial_suites(inventory.tests, chosen)])),
    )


def _by_project(inventory: Inventory) -> dict[str, list[Test]]:
    tests = defaultdict(list)
    for test in inventory.tests:
        tests[test.project_id].append(test)
    return tests
