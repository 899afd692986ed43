"""Reads E2EDev's own layout. Each project has a folder, with a JSON file of tests and the application's source."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ValidationError

from e2eval.errors import InputError, first_problem
from e2eval.files.text import read_text
from e2eval.inputs.records import Record

# The benchmark spells them so.
TESTS_FILE = "requirment_with_tests.json"
SOURCE_FOLDERS = ("source_projcet", "source_project", "source_code")
DATA_FOLDER = "E2EDev_data"


def _first_if_list(value: object) -> object:
    if isinstance(value, list) and value:
        return value[0]
    return value


class WrittenCase(BaseModel):
    test_case: Annotated[str, BeforeValidator(_first_if_list)]
    step_code: str


class WrittenRequirement(BaseModel):
    description: str


class WrittenSuite(BaseModel):
    requirement: WrittenRequirement
    test_cases: list[WrittenCase]


class TestsFile(BaseModel):
    summary: dict[str, object] | str | None = None
    finegrained_rewith_test: dict[str, WrittenSuite]


def find_tests_files(folder: Path) -> list[Path]:
    """The folder may be a checkout, its data folder or one project."""
    if (folder / TESTS_FILE).is_file():
        return [folder / TESTS_FILE]
    root = folder / DATA_FOLDER if (folder / DATA_FOLDER).is_dir() else folder
    return sorted(root.glob(f"*/{TESTS_FILE}"), key=project_id)


def project_id(file: Path) -> str:
    folder = file.parent
    if folder.name in ("", ".."):
        folder = folder.resolve()
    return folder.name


def source_folder(file: Path) -> Path | None:
    for name in SOURCE_FOLDERS:
        folder = file.parent / name
        if folder.is_dir():
            return folder
    return None


def read_tests_file(file: Path) -> Iterator[Record]:
    try:
        content = TestsFile.model_validate(json.loads(read_text(file)))
    except ValidationError as error:
        location, problem = first_problem(error)
        raise InputError(f"{_place(file, location)}: {problem}. Give it the shape of E2EDev's {TESTS_FILE}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file}: not valid JSON ({error}). Give it the shape of E2EDev's {TESTS_FILE}.") from error
    summary = content.summary
    if isinstance(summary, dict):
        summary = " ".join(map(str, summary.values()))
    for requirement_id, suite in content.finegrained_rewith_test.items():
        for number, case in enumerate(suite.test_cases, 1):
            yield Record(
                place=f"{file}, requirement {requirement_id}, test {number}",
                project_id=project_id(file),
                requirement_id=requirement_id.strip(),
                test_id=str(number),
                summary=summary or "",
                requirement=suite.requirement.description,
                gherkin=case.test_case,
                step_code=case.step_code,
            )


def _place(file: Path, location: tuple[int | str, ...]) -> str:
    match location:
        case (_, requirement, "test_cases", int(index), *rest):
            return ", ".join([str(file), f"requirement {requirement}", f"test {index + 1}", *map(str, rest)])
        case ("finegrained_rewith_test", requirement, *rest):
            return ", ".join([str(file), f"requirement {requirement}", *map(str, rest)])
    return ", ".join(map(str, [file, *location]))
