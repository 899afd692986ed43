"""`e2eval grade` runs the benchmark's tests against folders of generated applications, as a series."""

import re
import shutil
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path, PurePosixPath

from e2eval.errors import InputError
from e2eval.files.owned_folder import OwnedFolder
from e2eval.inputs.e2edev import TESTS_FILE, find_tests_files, project_id, source_folder
from e2eval.inputs.evaluation import load_evaluation
from e2eval.project.inventory import read_inventory
from e2eval.run.folder import owned, refuse_folder_of_a_run
from e2eval.run.series import Part, is_complete, run_in_turn, series_folder, write_result
from e2eval.run.wiring import Ending
from e2eval.settings import PRESETS, Settings, read_config
from sandbox.applications.files import PAGE_SUFFIXES, files_of, read_application
from sandbox.source.scripts import SCRIPT_SUFFIXES
from scoring.model.applications import Application
from scoring.model.inventory import Inventory, Test
from scoring.studies.grades import Grade, grade_of, trustworthy_tests

STAGED = ".applications"
NEVER_SUPPLIED = (*PAGE_SUFFIXES, *SCRIPT_SUFFIXES, ".css")
LITERAL_SLEEP = re.compile(r"time\.sleep\s*\(\s*\d+(\.\d+)?\s*\)")


def grading_parts(
    folders: Mapping[str, Path], settings: Settings, reference: Path | None, *, official: bool
) -> tuple[dict[str, Part], set[str] | None]:
    """Returns a part for each folder, and the keys of the trustworthy tests if there is a reference."""
    refuse_folder_of_a_run(settings.output)  # before applications are staged in it
    benchmark = read_inventory(settings)
    if not benchmark.applications or not benchmark.tests[0].is_record:
        raise InputError("--e2edev-root must hold the benchmark's tests with their reference applications.")
    trusted = _trusted(reference, benchmark) if reference else None
    known = [project_id(file) for file in find_tests_files(settings.e2edev_root or Path())]
    for folder in folders.values():
        if settings.output.resolve().is_relative_to(folder.resolve()):
            raise InputError(f"--output {settings.output} lies inside {folder}. Choose a folder outside it.")
        if not any((folder / project).is_dir() for project in known):
            raise InputError(
                f"{folder}: it has no project's folder, such as {benchmark.tests[0].project_id}. Name each so."
            )
    tests = _as_official(benchmark.tests) if official else benchmark.tests
    parts = {}
    output = None if settings.dry_run else owned(settings.output)
    with output.in_use() if output else nullcontext():
        for name, folder in folders.items():
            applications = {}
            for project, own in benchmark.applications.items():
                if supplied := _supplied(folder / project, own, output):
                    applications[project] = supplied
            parts[name] = Part(
                settings, Inventory(tests=tests, applications=applications, partial_suites=benchmark.partial_suites)
            )
    return parts, trusted


def grade(parts: Mapping[str, Part], trusted: set[str] | None, *, official: bool) -> tuple[Grade, list[Ending]]:
    with series_folder("grade", parts) as folder:
        endings = run_in_turn(parts)
        runs = {name: ending.evaluation for name, ending in endings.items()}
        found = grade_of(runs, trusted, official=official, complete=is_complete(parts, endings))
        write_result(folder, "grade", found)
    return found, list(endings.values())


def _trusted(reference: Path, benchmark: Inventory) -> set[str]:
    evaluation = load_evaluation(reference)
    if not (evaluation.complete and evaluation.mutation_results):
        raise InputError(
            f"--reference {reference} does not show which tests catch faults. Give a finished run with mutants."
        )
    evaluated = {test.record_key for test in evaluation.tests}
    for test in benchmark.tests:
        if test.record_key not in evaluated:
            raise InputError(
                f"--reference {reference} lacks {test.record_key}. Give a run of all the tests that are graded."
            )
    return trustworthy_tests(evaluation)


def _as_official(tests: tuple[Test, ...]) -> tuple[Test, ...]:
    preset = read_config(PRESETS / "grading/official.toml")

    def shortened(test: Test) -> Test:
        sleep = f"time.sleep({preset['sleep_seconds']})"
        files = test.project.files
        edited = {
            path: LITERAL_SLEEP.sub(sleep, text) if path.endswith(".py") else text for path, text in files.items()
        }
        return test.with_project(files=edited)

    return tuple(test if test.project_id in preset["keep_their_sleeps"] else shortened(test) for test in tests)


def _supplied(given: Path, reference: Application, output: OwnedFolder | None) -> Application | None:
    """Returns a copy in `output`, with the reference's assets that it lacks, or None if there is no page."""
    folder = source_folder(given / TESTS_FILE) or given
    try:
        generated = read_application(folder)
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}. Keep only readable files in {given}.") from error
    if generated is None or output is None:
        return generated
    return _staged(_files(generated, reference), output)


def _files(generated: Application, reference: Application) -> dict[str, Path]:
    folder = Path(generated.folder)
    assets = Path(reference.folder)
    reference_page_folder = PurePosixPath(reference.entry_page or "").parent
    page_folder = PurePosixPath(generated.entry_page or "").parent
    files = {file: assets / file for file in files_of(assets) if not file.lower().endswith(NEVER_SUPPLIED)}
    beside_the_page = (file for file in map(PurePosixPath, files) if file.is_relative_to(reference_page_folder))
    files |= {str(page_folder / file.relative_to(reference_page_folder)): assets / file for file in beside_the_page}
    # Generated code gets no file of this machine by linking to it.
    return files | {
        file: folder / file for file in files_of(folder) if (folder / file).resolve().is_relative_to(folder)
    }


def _staged(files: Mapping[str, Path], output: OwnedFolder) -> Application | None:
    """Keeps the files under their content's hash, so that nothing there is ever replaced."""
    output.make_folders([STAGED])
    draft = output.scratch()
    for file, source in files.items():
        (draft / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, draft / file)
    found = read_application(draft)
    if found is None:
        return None
    final = output.path.resolve() / STAGED / found.digest
    if final.exists():
        shutil.rmtree(draft)
    else:
        draft.rename(final)
    return found.model_copy(update={"folder": str(final)})
