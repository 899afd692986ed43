"""`e2eval grade`: the benchmark's tests against folders of generated applications, as a series."""

import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from e2eval.api import load_evaluation
from e2eval.errors import InputError
from e2eval.inputs.e2edev import SOURCE_FOLDERS
from e2eval.inputs.inventory import read_inventory
from e2eval.reports.files import folder_name
from e2eval.running import Ending
from e2eval.series import Part, run_in_turn, write_result
from e2eval.settings import PRESETS, Settings, read_config
from sandbox.application import PAGE_SUFFIXES, files_of, read_application
from sandbox.source.scripts import SCRIPT_SUFFIXES
from scoring.inventory import Application, BehaveProject, Inventory, Test
from scoring.studies.grades import Grade, grade_of, trustworthy_tests

STAGED = ".applications"
NEVER_SUPPLIED = (*PAGE_SUFFIXES, *SCRIPT_SUFFIXES, ".css")
LITERAL_SLEEP = re.compile(r"time\.sleep\s*\(\s*\d+(\.\d+)?\s*\)")


def grading_parts(folders: Mapping[str, Path], settings: Settings, *, official: bool) -> dict[str, Part]:
    benchmark = read_inventory(settings)
    if not benchmark.applications or benchmark.tests[0].behave_project.folder:
        raise InputError("--e2edev-root must hold the benchmark's tests with their reference applications.")
    tests, projects = (
        _as_official(benchmark.tests) if official else benchmark.tests,
        dict.fromkeys(t.project_id for t in benchmark.tests),
    )
    parts = {}
    for name, folder in folders.items():
        if settings.output.resolve().is_relative_to(folder.resolve()):
            raise InputError(f"--output {settings.output} lies inside {folder}. Choose a folder outside it.")
        given = {found.name: found for found in folder.glob("*/") if found.name in projects}
        if not given:
            raise InputError(
                f"{folder}: it has no selected project's folder, such as {next(iter(projects))}. Name each so."
            )
        stage = settings.output / STAGED / name
        staged = {
            p: _staged(found, benchmark.applications.get(p), stage / folder_name(p)) for p, found in given.items()
        }
        applications = {project: found for project, found in staged.items() if found}
        parts[name] = Part(
            settings, Inventory(tests=tests, applications=applications, partial_suites=benchmark.partial_suites)
        )
    return parts


def grade(parts: Mapping[str, Part], reference: Path | None, *, official: bool) -> tuple[Grade, list[Ending]]:
    trusted = _trusted(reference) if reference else None
    endings = run_in_turn(parts)
    runs = {name: ending.evaluation for name, ending in endings.items()}
    found = grade_of(
        runs,
        trusted,
        official=official,
        complete=len(runs) == len(parts) and all(run.complete for run in runs.values()),
    )
    write_result(next(iter(parts.values())).settings.output, "grade", found)
    return found, list(endings.values())


def _trusted(reference: Path) -> set[str]:
    evaluation = load_evaluation(reference)
    if not (evaluation.complete and evaluation.mutation_results):
        raise InputError(
            f"--reference {reference} does not show which tests catch faults. Give a finished run with mutants."
        )
    return trustworthy_tests(evaluation)


def _as_official(tests: tuple[Test, ...]) -> tuple[Test, ...]:
    preset = read_config(PRESETS / "grading/official.toml")

    def shortened(test: Test) -> Test:
        sleep, files = f"time.sleep({preset['sleep_seconds']})", test.behave_project.files
        edited = {
            path: LITERAL_SLEEP.sub(sleep, text) if path.endswith(".py") else text for path, text in files.items()
        }
        return test.model_copy(update={"behave_project": BehaveProject(files=edited)})

    return tuple(test if test.project_id in preset["keep_their_sleeps"] else shortened(test) for test in tests)


def _staged(given: Path, reference: Application | None, stage: Path) -> Application | None:
    """A copy, with the reference's assets that it lacks. None if it has no page."""
    folder = next((given / name for name in SOURCE_FOLDERS if (given / name).is_dir()), given)
    assets = Path(reference.folder) if reference else folder
    shutil.rmtree(stage, ignore_errors=True)
    try:
        files = {file: assets / file for file in files_of(assets) if not file.lower().endswith(NEVER_SUPPLIED)}
        # Generated code gets no file of this machine by linking to it.
        files |= {f: folder / f for f in files_of(folder) if (folder / f).resolve().is_relative_to(folder.resolve())}
        for file, source in files.items():
            (stage / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, stage / file)
        return read_application(stage)
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}. Keep only readable files in {given}.") from error
