"""`e2eval study prepare` writes what a test writer may see. A reference test that can be found will be copied."""

import json
import re
import shutil
from functools import partial
from pathlib import Path

from e2eval.errors import InputError
from e2eval.files.owned_folder import OWN_FOLDER, Content
from e2eval.inputs.e2edev import SOURCE_FOLDERS, TESTS_FILE
from e2eval.project.inventory import read_inventory
from e2eval.reports.files import folder_name
from e2eval.run.folder import owned
from e2eval.settings import Settings
from sandbox.applications.files import files_of
from scoring.model.inventory import Suite

HISTORY_OR_TESTS = re.compile(r"(^|/)(\.[^/]+|__pycache__)(/|$)|\.(feature|py|log|orig|bak|patch)$")
TEST_CODE = re.compile(rb'"step_code"|from behave import|^\s*Scenario( Outline)?:', re.M)


def write_task_folders(settings: Settings) -> list[Path]:
    """Returns the files that it leaves out. The output is an arm's folder once its `test_cases` are filled in."""
    inventory = read_inventory(settings)
    output = settings.output
    if not inventory.applications or not inventory.tests[0].is_record:
        raise InputError(
            "Tasks are made from projects in E2EDev's layout, with their applications. Give such a folder."
        )
    files: dict[str, Content] = {}
    left_out = []
    for project, application in inventory.applications.items():
        task = folder_name(project)
        source = Path(application.folder)
        for file in files_of(source):
            if HISTORY_OR_TESTS.search(file) or TEST_CODE.search((source / file).read_bytes()):
                left_out.append(source / file)
            else:
                files[f"{task}/{SOURCE_FOLDERS[0]}/{file}"] = partial(shutil.copyfile, source / file)
        suites = [suite for suite in inventory.suites if suite.tests[0].project_id == project]
        files[f"{task}/{TESTS_FILE}"] = json.dumps(_without_tests(suites), indent=2, ensure_ascii=False)
    folder = owned(output, settings.inputs)
    present = []
    if not folder.is_empty:
        present = [file for file in files_of(output) if not file.startswith(f"{OWN_FOLDER}/")]
    if set(present) - (files.keys() & folder.ledger().files.keys()):
        raise InputError(f"{output} is not empty, and may hold earlier tests. Choose another --output.")
    with folder.in_use():
        folder.foresee(files)
        folder.write(files.items())
    return left_out


def _without_tests(suites: list[Suite]) -> dict[str, object]:
    firsts = [suite.tests[0] for suite in suites]
    return {
        "summary": firsts[0].requirement_summary,
        "finegrained_rewith_test": {
            test.requirement_id: {"requirement": {"description": test.requirement}, "test_cases": []} for test in firsts
        },
    }
