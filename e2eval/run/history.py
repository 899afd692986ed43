"""Gives a start what an earlier run has shown: the mutants to run again, and the tests that passed."""

from collections.abc import Collection, Mapping
from pathlib import Path

from actors.log.events import RunStarted
from e2eval.run.since.files import WITHOUT_EFFECT, belongs_to_the_tests
from e2eval.settings import Settings
from sandbox.applications.content import files_in
from sandbox.applications.files import digest_of_files
from scoring.comparing.baseline import Snapshot
from scoring.model.inventory import Inventory


def application_versions(inventory: Inventory, settings: Settings) -> dict[str, str]:
    """Hashes each application without its tests. A server that is already running may be of any version."""
    served = inventory.served_application
    if served is None:
        return {project_id: application.digest for project_id, application in inventory.applications.items()}
    if not (served.kind.runs_from_its_folder and inventory.tests):
        return {}
    test = inventory.tests[0]
    folder = Path(served.folder)
    inputs = {path.resolve() for path in (settings.baseline, settings.requirements_file) if path}
    own = []
    for file in files_in(served, settings.output).files:
        is_of_the_tests = belongs_to_the_tests(file, test, is_read=file in test.project.files)
        if not (is_of_the_tests or WITHOUT_EFFECT.search(file) or folder / file in inputs):
            own.append(file)
    return {test.project_id: digest_of_files(folder, own)}


def with_history(event: RunStarted, baseline: Snapshot) -> RunStarted:
    now = event.scope.application_versions
    changed = {project for project, then in baseline.application_versions.items() if now.get(project, then) != then}
    passed = {
        test.record_key: test.content_digest
        for test in baseline.tests
        if test.project_id in changed and test.attempts and test.passes == test.attempts
    }
    scope = event.scope.model_copy(update={"passed_before": passed})
    counted = baseline.caught
    for test in baseline.tests:  # with only what it caught, a test would look better than it is
        counted[test.project_id].update(test.missed.split())
    return requiring(event.model_copy(update={"scope": scope}), counted)


def requiring(event: RunStarted, mutant_ids: Mapping[str, Collection[str]]) -> RunStarted:
    """Returns the start with those mutants of each project among its own."""
    if event.mutation is None:
        return event
    required = {project: tuple(sorted(found)) for project, found in mutant_ids.items() if found}
    return event.model_copy(update={"mutation": event.mutation.model_copy(update={"required": required})})
