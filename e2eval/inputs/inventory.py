"""Works out what a path is, and reads the selected tests and their applications from it."""

from pathlib import Path

from e2eval.errors import InputError
from e2eval.inputs import e2edev
from e2eval.inputs.records import tests_of
from e2eval.inputs.selection import partial_suites, select
from e2eval.inputs.tables import read_csv, read_jsonl
from e2eval.settings import Settings
from sandbox.application import read_application
from scoring.inventory import Application, Inventory
from scoring.report.scope import Mode

READERS = {
    ".csv": read_csv,
    ".tsv": read_csv,
    ".jsonl": read_jsonl,
    ".ndjson": read_jsonl,
    ".json": e2edev.read_tests_file,
}
KINDS = f"Give a .csv or .jsonl file, a {e2edev.TESTS_FILE}, or an E2EDev folder."
NO_SOURCE = f"Put each application, with an HTML page, in {e2edev.SOURCE_FOLDERS[1]}/ beside its {e2edev.TESTS_FILE}"


def read_inventory(settings: Settings) -> Inventory:
    """It has applications just when the run is in Full Mode."""
    path = settings.e2edev_root or settings.input
    if path is None:
        raise InputError(f"Nothing to evaluate. {KINDS}")
    files = _input_files(path)
    tests = tests_of(record for file in files for record in READERS[file.suffix.lower()](file))
    if not tests:
        raise InputError(f"{path}: there is no test in it. Add one, or give another path.")
    chosen = select(tests, settings)

    projects = dict.fromkeys(test.project_id for test in chosen)
    with_source = [file for file in files if file.suffix.lower() == ".json" and e2edev.project_id(file) in projects]
    applications = {} if settings.mode is Mode.BASIC else _applications(with_source, settings.output)
    if settings.mode is Mode.FULL and not applications:
        raise InputError(f"{path}: Full Mode needs application source. {NO_SOURCE}, or use --mode basic.")
    lacking = [project for project in projects if applications and project not in applications]
    return Inventory(
        tests=tuple(chosen),
        applications=applications,
        partial_suites=partial_suites(tests, chosen),
        warnings=tuple(f"{project}: not run, as it has no application. {NO_SOURCE}." for project in lacking),
    )


def _input_files(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder. {KINDS}")
    if not path.is_dir() and path.suffix.lower() not in READERS:
        raise InputError(f"{path}: not a kind of file that e2eval reads. {KINDS}")
    files = e2edev.find_tests_files(path) if path.is_dir() else [path]
    if not files:
        raise InputError(f"{path}: no {e2edev.TESTS_FILE} here or in the folders just below. {KINDS}")
    return files


def _applications(tests_files: list[Path], output: Path) -> dict[str, Application]:
    found = {}
    for file in tests_files:
        if (folder := e2edev.source_folder(file)) is None:
            continue
        if output.resolve().is_relative_to(folder.resolve()):
            raise InputError(f"--output {output} lies inside the application {folder}. Choose a folder outside it.")
        try:
            if application := read_application(folder):
                found[e2edev.project_id(file)] = application
        except OSError as error:
            raise InputError(
                f"{error.filename}: {error.strerror}. Keep only readable files that its pages need."
            ) from error
    return found
