"""Reads WebTestPilot's tasks, and the bug scripts beside them."""

from collections.abc import Sequence
from pathlib import Path

from e2eval.errors import InputError
from e2eval.files.names import well_named
from e2eval.inputs.faults import read_faults
from e2eval.runners.base import FoundTests, Reader
from e2eval.runners.webtestpilot.tasks import check_setup, find_task_files, read_task
from e2eval.settings import Settings
from sandbox.targets.seeded_faults import SEEDED_FAULT
from scoring.model.inventory import Test

BUGS_FOLDER = "bugs"


class TaskReader(Reader):
    noun = "WebTestPilot tasks"
    packages = ("playwright",)

    def find(self, path: Path, settings: Settings) -> FoundTests | None:
        files = find_task_files(path)
        if not files:
            return None
        files, warnings = well_named(files)
        return FoundTests([read_task(file, settings.setup, settings.project_name) for file in files], warnings)

    def check_runnable(self, tests: Sequence[Test], settings: Settings) -> None:
        for test in tests:
            check_setup(test)
        if not (settings.app_url or settings.app_command):
            raise InputError("Tasks do not say where their application is. Give --app-url or --app-command.")

    def faults(self, tests: Sequence[Test], settings: Settings) -> dict[str, str]:
        wanted = {f"{test.requirement_id}.js" for test in tests}
        if settings.faults:
            return read_faults(settings.faults, wanted)
        usual = Path(tests[0].project.folder or "", BUGS_FOLDER)
        if SEEDED_FAULT in settings.mutation_operators and any(usual.glob("*.js")):
            return read_faults(usual, wanted)
        return {}


READER = TaskReader()
