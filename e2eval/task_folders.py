"""`e2eval study prepare`: what a test writer may see. A reference test that can be found will be copied."""

import json
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from e2eval.errors import InputError
from e2eval.inputs.e2edev import SOURCE_FOLDERS, TESTS_FILE
from e2eval.inputs.inventory import read_inventory
from e2eval.reports.files import folder_name
from e2eval.settings import Settings
from sandbox.application import files_of
from scoring.inventory import Suite

HISTORY_OR_TESTS = re.compile(r"(^|/)(\.[^/]+|__pycache__)(/|$)|\.(feature|py|log|orig|bak|patch)$")
TEST_CODE = re.compile(rb'"step_code"|from behave import|^\s*Scenario( Outline)?:', re.M)


def write_task_folders(settings: Settings) -> Iterator[Path]:
    """Gives the files that it leaves out. Each is an arm's folder once its `test_cases` are filled in."""
    inventory, output = read_inventory(settings), settings.output
    if not inventory.applications or inventory.tests[0].behave_project.folder:
        raise InputError(
            "Tasks are made from projects in E2EDev's layout, with their applications. Give such a folder."
        )
    if output.exists() and (output.is_file() or any(output.iterdir())):
        raise InputError(f"{output} is not empty, and may hold earlier tests. Choose another --output.")
    for project, application in inventory.applications.items():
        task, source = output / folder_name(project), Path(application.folder)
        for file in files_of(source):
            if not HISTORY_OR_TESTS.search(file) and not TEST_CODE.search((source / file).read_bytes()):
                (copy := task / SOURCE_FOLDERS[0] / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source / file, copy)
            else:
                yield source / file
        task.mkdir(parents=True, exist_ok=True)
        suites = [suite for suite in inventory.suites if suite.tests[0].project_id == project]
        (task / TESTS_FILE).write_text(
            json.dumps(_without_tests(suites), indent=2, ensure_ascii=False), encoding="utf-8"
        )


def _without_tests(suites: list[Suite]) -> dict[str, object]:
    firsts = [suite.tests[0] for suite in suites]
    return {
        "summary": firsts[0].requirement_summary,
        "finegrained_rewith_test": {
            test.requirement_id: {"requirement": {"description": test.requirement}, "test_cases": []} for test in firsts
        },
    }
