"""From a run's tests to a first draft for each set of files that they share."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from actors.asking import Asker
from actors.planning import projects
from actors.state import State
from actors.survey_trail import follow_survey
from e2eval.inputs.text import read_text, unix_lines
from e2eval.inspecting import looked_up
from e2eval.strengthening.starts import Starts, StoppedError
from sandbox.project import survey_project
from scoring.inventory import Inventory, Test
from scoring.static.analysis import Analysis
from scoring.static.gherkin import NoScenarioError, read_scenario, scenarios_in
from scoring.static.modules import UnloadableError
from scoring.static.verifier import analyse
from scoring.strengthening.draft import Draft
from scoring.strengthening.errands import Survey
from scoring.strengthening.proof import Outcomes
from scoring.strengthening.proposals import requests
from scoring.strengthening.surveyed import Surveyed
from scoring.strengthening.workshop import Workshop
from scoring.values import is_storable


def workshop_key(test: Test) -> str:
    return test.behave_project.folder or test.record_key


def drafts_for(starts: Starts, inventory: Inventory, chosen: Sequence[Test], before: Outcomes) -> list[Draft]:
    keys, groups = frozenset(test.record_key for test in chosen), defaultdict(list)
    for test in inventory.tests:
        groups[workshop_key(test)].append(test)
    surveys = {
        key: Survey(
            record_key=key, mutant_ids=tuple(s.mutant.mutant_id for s in test.mutation.survivors if key in keys)
        )
        for key, test in before.tests.items()
        if test.mutation
    }
    starts.run("Looking at what they overlook", Inventory(**dict(inventory) | {"surveys": tuple(surveys.values())}))

    def draft_all(state: State) -> Iterator[Draft]:
        sources = {project: "\n".join(files.values()) for project, files in _sources(state).items()}
        for tests in groups.values():
            asker, surveyed = Asker(state), []
            for test in tests:
                runs = follow_survey(asker, surveys[test.record_key]) if test.record_key in surveys else None
                if runs and (analysis := next(_analyses([test]), None)):
                    surveyed.append(Surveyed(test, analysis, runs, sources[test.project_id]))
            if asker.pending:
                raise StoppedError(before, interrupted=False)
            yield Draft(_workshop(tests, surveyed, keys, before), tests, before)

    return looked_up(starts.folder, lambda state: list(draft_all(state)))


def with_proposals(
    starts: Starts, drafts: Sequence[Draft], chosen: Sequence[Test], taken: set[str], before: Outcomes
) -> list[Draft]:
    """Gives the model's proposals to the drafts. A new record needs a draft of its own, and those are returned."""
    wanted = list(requests(starts.origin.evaluation, chosen, looked_up(starts.folder, _sources), taken))
    if not wanted:
        return []
    inventory = Inventory(tests=tuple(chosen[:1]), commissions=tuple(request.commission for request in wanted))
    existing = {test.record_key: draft for draft in drafts for test in draft.originals}
    shared = next((draft for draft in drafts if not draft.workshop.prefix), None)
    new = []
    for request, answer in zip(wanted, starts.ask_model(inventory), strict=True):
        if (draft := existing.get(request.test.record_key) or shared) is None:
            new.append(draft := Draft(_workshop([request.test], [], frozenset(), before), [], before))
        draft.consider(request, answer)
    return new


def _workshop(
    tests: Sequence[Test], surveyed: Sequence[Surveyed], chosen: frozenset[str], before: Outcomes
) -> Workshop:
    files = {path: text for test in tests for path, text in test.behave_project.files.items()}
    if tests[0].behave_project.folder is None:
        return Workshop(files, surveyed, chosen, prefix=tests[0].record_key.replace("::", "/") + "/")
    runs = {test.record_key: before.tests[test.record_key].runtime for test in tests}
    failing = [test for test in tests if (run := runs[test.record_key]) and run.failure]
    known = {test.location for test in (*failing, *(each.test for each in surveyed))}
    unknown = (test for test in _all_scenarios(tests[0]) if test.location not in known)
    return Workshop(files, surveyed, chosen, list(_analyses(failing)), list(_analyses(unknown)))


def _all_scenarios(one: Test) -> Iterator[Test]:
    """Of its project, whatever the run selected."""
    project, root = one.behave_project, Path(one.behave_project.folder or "")
    code = {path: text for path, text in project.files.items() if path != one.feature_file}
    for path in (file for file in survey_project(root).files if file.endswith(".feature") and is_storable(file)):
        text = unix_lines(read_text(root / path))
        theirs = one.with_project(files={path: text, **code})
        with suppress(NoScenarioError):
            for scenario in scenarios_in(text, project.language):
                yield theirs.model_copy(update={"feature_file": path, "line": scenario.line})


def _analyses(tests: Iterable[Test]) -> Iterator[Analysis]:
    for test in tests:
        with suppress(NoScenarioError, UnloadableError, RecursionError):
            yield from filter(None, [analyse(test, read_scenario(test))])


def _sources(state: State) -> dict[str, dict[str, str]]:
    return {
        project_id: {path: content.decode(errors="replace") for path, content in project.files.items()}
        for project_id, project in projects(state).items()
    }
