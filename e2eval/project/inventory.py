"""Works out what a path is, and reads the selected tests and their applications from it."""

from pathlib import Path

from e2eval.errors import InputError
from e2eval.files.journal import finish_changing
from e2eval.files.names import about_names, well_named
from e2eval.inputs import e2edev
from e2eval.inputs.records import tests_of
from e2eval.inputs.selection import partial_suites, select
from e2eval.inputs.tables import read_csv, read_jsonl
from e2eval.runners import reader_of
from e2eval.runners.choice import find_tests, what_to_give
from e2eval.settings import Settings
from sandbox.applications.content import application_in
from sandbox.applications.files import files_of, read_application
from scoring.model.applications import Application
from scoring.model.inventory import Inventory, Test
from scoring.model.naming import name_some
from scoring.model.scope import Mode
from scoring.model.values import is_storable, storable

READERS = {
    ".csv": read_csv,
    ".tsv": read_csv,
    ".jsonl": read_jsonl,
    ".ndjson": read_jsonl,
    ".json": e2edev.read_tests_file,
}
NO_ROWS = "the Outline's Examples have no rows. If a hook fills them, run in Full Mode to have its rows scored."
NOT_ANALYSED = "the browser gets the file, but it is not analysed or mutated"
NO_SOURCE = f"Put each application, with an HTML page, in {e2edev.SOURCE_FOLDERS[1]}/ beside its {e2edev.TESTS_FILE}"


def read_inventory(settings: Settings) -> Inventory:
    """The inventory has applications exactly when the run is in Full Mode."""
    path = settings.e2edev_root or settings.input
    if path is None:
        raise InputError(f"Nothing to evaluate. {what_to_give()}")
    if not path.exists():
        raise InputError(f"{path}: no such file or folder. {what_to_give()}")
    if not is_storable(str(path.resolve())):
        raise InputError(f"{storable(str(path.resolve()))}: the path is not UTF-8. Rename it.")
    for folder in (path.resolve(), *path.resolve().parents):
        finish_changing(folder)
    files = _files_of_records(path)
    try:
        if files:
            return _of_records(path, files, settings)
        return _in_place(path, settings)
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}. Keep only readable files that it needs.") from error


def _files_of_records(path: Path) -> list[Path]:
    if path.is_dir():
        return e2edev.find_tests_files(path)
    if path.suffix.lower() in READERS:
        return [path]
    return []


def _of_records(path: Path, files: list[Path], settings: Settings) -> Inventory:
    if settings.names_an_application:
        raise InputError(f"{path}: these tests bring their own application. Drop the flags that name another.")
    files, warnings = well_named(files)
    tests = tests_of(record for file in files for record in READERS[file.suffix.lower()](file))
    chosen = _chosen(path, tests, settings)
    projects = dict.fromkeys(test.project_id for test in chosen)
    with_source = [file for file in files if file.suffix.lower() == ".json" and e2edev.project_id(file) in projects]
    applications = {} if settings.mode is Mode.BASIC else _applications(with_source, settings.output)
    if settings.mode is Mode.FULL and not applications:
        raise InputError(f"{path}: Full Mode needs application source. {NO_SOURCE}, or use --mode basic.")
    lacking = [project for project in projects if applications and project not in applications]
    warnings += [f"{project}: not run, as it has no application. {NO_SOURCE}." for project in lacking]
    for application in applications.values():
        folder = Path(application.folder)
        warnings += about_names([folder / file for file in files_of(folder)], NOT_ANALYSED)
    return Inventory(
        tests=tuple(chosen),
        applications=applications,
        partial_suites=partial_suites(tests, chosen),
        is_a_selection=len(chosen) < sum(test.project_id in projects for test in tests),
        warnings=tuple(warnings),
    )


def _in_place(path: Path, settings: Settings) -> Inventory:
    reader, found = find_tests(path, settings)
    tests = found.tests
    warnings = found.warnings
    can_run = settings.names_an_application or found.starts_its_server
    is_full = settings.mode is Mode.FULL or (settings.mode is None and can_run)
    without_rows = [test.record_key for test in tests if test.has_no_rows]
    if without_rows and not is_full:
        warnings.append(f"{name_some(without_rows)}: {NO_ROWS}")
        tests = [test for test in tests if not test.has_no_rows]
    chosen = _chosen(path, tests, settings)
    output = settings.output.resolve()
    root = Path(chosen[0].project.folder or "")
    if output.is_relative_to(root) and (root / chosen[0].file).is_relative_to(output):
        raise InputError(f"--output {settings.output} holds the tests themselves. Choose a folder of its own.")
    without_requirement = list(
        dict.fromkeys(test.suite_key for test in chosen if test.has_gherkin and not test.requirement)
    )
    if without_requirement and reader.about_no_requirement:
        warnings.append(f"{name_some(without_requirement)}: {reader.about_no_requirement}")
    if settings.mode is None and not is_full:
        warnings.append(
            f"The tests were only read. To run them, give --app-command or --app-url{reader.about_own_server}."
        )
    return Inventory(
        tests=tuple(chosen),
        applications=_served_application(chosen, settings) if is_full else {},
        partial_suites=partial_suites(tests, chosen),
        is_a_selection=found.is_a_selection or len(chosen) < len(tests),
        warnings=tuple(warnings),
    )


def _chosen(path: Path, tests: list[Test], settings: Settings) -> list[Test]:
    if not tests:
        if settings.tags:
            raise InputError(f"{path}: there is no test in it with those tags. Change --tags.")
        raise InputError(f"{path}: there is no test in it. Add one, or give another path.")
    return select(tests, settings)


def _served_application(tests: list[Test], settings: Settings) -> dict[str, Application]:
    folders = {test.project.folder or "": test.project_id for test in tests}
    if len(folders) > 1:
        raise InputError(
            f"The tasks are for {len(folders)} applications. Choose one, as in --projects {tests[0].project_id}."
        )
    reader_of(tests[0]).check_runnable(tests, settings)
    ((folder, project_id),) = folders.items()
    application = Application(kind=settings.application_kind, folder=folder)
    return {project_id: application_in(Path(folder), application, settings.output)}


def _applications(tests_files: list[Path], output: Path) -> dict[str, Application]:
    found = {}
    for file in tests_files:
        folder = e2edev.source_folder(file)
        if folder is None:
            continue
        if output.resolve().is_relative_to(folder.resolve()):
            raise InputError(f"--output {output} lies inside the application {folder}. Choose a folder outside it.")
        if application := read_application(folder):
            found[e2edev.project_id(file)] = application
    return found
