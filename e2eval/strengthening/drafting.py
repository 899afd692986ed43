"""Makes a first draft for each group of a run's tests that share their files."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from actors.log.state import State
from actors.planning.inspections import follow_inspection
from actors.planning.lookup import AnswerLookup
from actors.planning.plan import projects
from e2eval.files.text import read_text, unix_lines
from e2eval.run.reading import read_from_log
from e2eval.strengthening.starts import Starts, StoppedError
from sandbox.applications.project import list_project
from scoring.analysis.analysis import Analysis
from scoring.analysis.steps.gherkin import NoScenarioError, scenarios_in
from scoring.analysis.steps.modules import UnloadableError
from scoring.model.inventory import Inventory, Test
from scoring.model.runs import Outcome
from scoring.model.values import is_storable
from scoring.runners import analyser_of
from scoring.strengthening.draft import Draft
from scoring.strengthening.formatting import Formatter
from scoring.strengthening.group import Group
from scoring.strengthening.inspected import InspectedTest
from scoring.strengthening.needs import inspections_for, unproved
from scoring.strengthening.proof import Outcomes
from scoring.strengthening.proposals import requests


def group_key(test: Test) -> str:
    return test.project.folder or test.record_key


def inspect(starts: Starts, inventory: Inventory, chosen: frozenset[str]) -> Outcomes:
    """Returns the tests' scores as they are. The run may have had other survivors, if it had other settings."""
    before = Outcomes(starts.origin.evaluation)
    done = None
    while (wanted := inspections_for(inventory, before, chosen)) != done:
        before = starts.run("Looking at what the tests overlook", inventory, list(wanted.values()))
        done = wanted
    return before


def drafts_for(
    starts: Starts, inventory: Inventory, chosen: frozenset[str], before: Outcomes, formatter: Formatter | None
) -> list[Draft]:
    groups = defaultdict(list)
    for test in inventory.tests:
        groups[group_key(test)].append(test)
    inspections = inspections_for(inventory, before, chosen)

    def draft_all(state: State) -> Iterator[Draft]:
        sources = {project: "\n".join(files.values()) for project, files in _sources(state).items()}
        for tests in groups.values():
            if chosen.isdisjoint(test.record_key for test in tests):
                continue
            lookup = AnswerLookup(state)
            inspected = []
            for test in (test for test in tests if test.record_key in inspections):
                runs = follow_inspection(lookup, inspections[test.record_key])
                if runs and (analysis := next(_analyses([test]), None)):
                    inspected.append(InspectedTest(test, analysis, runs, sources[test.project_id]))
            if lookup.pending:
                raise StoppedError(before, interrupted=False)
            group = _group(tests, inspected, chosen, before)
            is_partly_read = inventory.is_a_selection and not _can_be_read_whole(tests[0])
            has_unread_tests = group.has_unread_tests or is_partly_read
            yield Draft(replace(group, has_unread_tests=has_unread_tests, formatter=formatter), tests, before)

    return read_from_log(starts.folder, lambda state: list(draft_all(state)))


def with_proposals(
    starts: Starts, drafts: Sequence[Draft], chosen: Sequence[Test], taken: set[str], before: Outcomes
) -> list[Draft]:
    """Gives the model's proposals to the drafts. A new record needs a draft of its own, and those are returned."""
    wanted = list(requests(starts.origin.evaluation, chosen, read_from_log(starts.folder, _sources), taken))
    if not wanted:
        return []
    answers = starts.ask_model([request.writing_request for request in wanted])
    existing = {test.record_key: draft for draft in drafts for test in draft.originals}
    shared = next((draft for draft in drafts if not draft.group.prefix), None)
    new = []
    for request, answer in zip(wanted, answers, strict=True):
        draft = existing.get(request.test.record_key, shared)
        if draft is None:
            draft = Draft(_group([request.test], [], frozenset(), before), [], before)
            new.append(draft)
        draft.consider(request, answer)
    return new


def _group(
    tests: Sequence[Test], inspected: Sequence[InspectedTest], chosen: frozenset[str], before: Outcomes
) -> Group:
    files = {path: text for test in tests for path, text in test.project.files.items()}
    if tests[0].is_record:
        return Group(files, inspected, chosen, prefix=tests[0].record_key.replace("::", "/") + "/")
    failing = []
    for test in tests:
        run = before.tests[test.record_key].runtime
        if run and run.failure and run.status is not Outcome.SKIPPED:
            failing.append(test)
    known = [*failing, *(each.test for each in inspected)]
    if _can_be_read_whole(tests[0]):
        locations = {test.location for test in known}
        unknown = [test for test in _all_scenarios(tests[0]) if test.location not in locations]
    else:
        unknown = unproved(tests, {test.record_key for test in known}, before)
    read = list(_analyses(unknown))
    return Group(files, inspected, chosen, list(_analyses(failing)), read, has_unread_tests=len(read) < len(unknown))


def _can_be_read_whole(test: Test) -> bool:
    """All of a Behave project's scenarios have the same code, so one test is enough to read the others."""
    return test.runner == "behave"


def _all_scenarios(one: Test) -> Iterator[Test]:
    """Yields every scenario of the test's project, whatever the run selected."""
    project = one.project
    root = Path(project.folder or "")
    code = {path: text for path, text in project.files.items() if path != one.file}
    for path in (file for file in list_project(root).files if file.endswith(".feature") and is_storable(file)):
        text = unix_lines(read_text(root / path))
        theirs = one.with_project(files={path: text, **code})
        with suppress(NoScenarioError):
            for scenario in scenarios_in(text, project.language):
                yield theirs.model_copy(update={"file": path, "line": scenario.line})


def _analyses(tests: Iterable[Test]) -> Iterator[Analysis]:
    for test in tests:
        with suppress(NoScenarioError, UnloadableError, RecursionError):
            if analysis := analyser_of(test).analysis(test):
                yield analysis


def _sources(state: State) -> dict[str, dict[str, str]]:
    return {
        project_id: {path: content.decode(errors="replace") for path, content in project.files.items()}
        for project_id, project in projects(state).items()
    }
