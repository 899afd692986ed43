"""The survey says which parts of a served application are measured and mutated in which way.

It follows from the runs of all passing tests on the copy that counts what runs.
"""

from collections.abc import Iterator, Sequence

from scoring.model.coverage import CoverageMap, CoverageRun
from scoring.model.naming import name_some
from scoring.model.sources import ProjectSources
from scoring.model.values import Value

PYTHON = "python"
SCRIPTS = "scripts"
TEMPLATES = ("jinja", "django")
PART_NAMES = {PYTHON: "Python", SCRIPTS: "JavaScript and TypeScript", "jinja": "templates", "django": "templates"}
RESPONSES_INSTEAD = "Only what it sends is mutated, which misses faults in its logic, its writes and its access checks."
NOT_STARTED_BY_US = (
    f"The server was already running, so its code is not mutated. {RESPONSES_INSTEAD} See --app-command."
)


class Survey(Value):
    sources: ProjectSources
    """These are the sources that are instrumented."""
    measured: tuple[str, ...]
    """These belong to the application that the tests drive."""
    mutable: tuple[str, ...]
    on_server: tuple[str, ...]
    """These of the measured files are the server's."""
    replaced: tuple[str, ...]
    """These files of the mirror are built from sources that are measured in their place."""
    has_server_code: bool
    """The server's code is mutated, so its data needs no response mutants."""
    has_page_code: bool
    """So is all that renders its pages."""
    left_alone: dict[str, str]
    notes: tuple[str, ...]
    """Each says what is not mutated in its source, and why."""

    def coverage_map(self, of_page_scripts: CoverageMap) -> CoverageMap:
        files = {path: units for path, units in of_page_scripts.files.items() if path not in self.replaced}
        files |= {path: self.sources.files[path].units for path in self.measured if self.sources.files[path].units}
        return CoverageMap(method=of_page_scripts.method, files=files)


def survey_of(
    found: ProjectSources, sources: ProjectSources, runs: Sequence[CoverageRun], problem: str | None
) -> Survey:
    """`sources` are those of `found` that could be instrumented, and `problem` says why the others could not."""
    on_server = {path for run in runs for path in run.on_server}
    in_pages = {path for run in runs for path in run.in_pages}
    loaded = {path for run in runs for path in run.covered if path in sources.files}
    contacts = _contacts_in(runs)
    prerendered = {path for run in runs for path in run.run_by_build}
    for run in runs:
        prerendered -= sources.with_a_function_among(run.covered)

    areas = {(sources.files[path].target, sources.files[path].area) for path in on_server | in_pages}
    server_areas = {(sources.files[path].target, sources.files[path].area) for path in on_server}
    was_not_built = found.has_a_bundle and not in_pages
    left_alone = dict(found.left_alone)
    measured = []
    mutable = []
    of_the_server = set()
    for path, file in sources.files.items():
        may_run_on_server = path in on_server or ((file.target, file.area) in server_areas and path not in in_pages)
        if may_run_on_server:
            of_the_server.add(path)
        # A server imports all its Python as it starts. A template or a script may wait for a page that no test opens.
        if (file.target, file.area) not in areas or (file.target == PYTHON and path not in loaded):
            left_alone[path] = "the application does not load it" if runs else "no test passes"
        elif path in prerendered:
            left_alone[path] = "it runs only in the build"
        elif file.target == SCRIPTS and was_not_built and path not in loaded:
            left_alone[path] = "it was not built anew"
        elif contacts and may_run_on_server:
            left_alone[path] = "its server reaches outside the worker"
            measured.append(path)
        else:
            measured.append(path)
            mutable.append(path)

    has_server_code = bool(on_server) and not contacts and not found.other_languages
    has_all_templates = not found.other_templates and not set(TEMPLATES) & (set(found.targets) - set(sources.targets))
    replaced = {*found.generated, *(path for run in runs for path in run.rebuilt)} if in_pages else set()
    return Survey(
        sources=sources,
        measured=tuple(measured),
        mutable=tuple(mutable),
        on_server=tuple(path for path in measured if path in of_the_server),
        replaced=tuple(sorted(replaced)),
        has_server_code=has_server_code,
        has_page_code=has_server_code and has_all_templates,
        left_alone=left_alone,
        notes=tuple(_notes(found, sources, runs, problem)),
    )


def _notes(
    found: ProjectSources, sources: ProjectSources, runs: Sequence[CoverageRun], problem: str | None
) -> Iterator[str]:
    contacts = _contacts_in(runs)
    has_run_server_code = any(run.on_server for run in runs)
    has_run_in_pages = any(run.in_pages for run in runs)
    is_only_a_front_end = has_run_in_pages and not found.sends_data
    is_only_files = bool(found.static_pages) and PYTHON not in found.targets
    if problem:
        parts = dict.fromkeys(PART_NAMES[target] for target in found.targets if target not in sources.targets)
        other_cause = ""
        if sources.policy.build_command and SCRIPTS not in sources.targets:
            other_cause = " A build that is older than the sources can cause that too, so build the project first."
        yield (
            f"Instrumenting its {' and '.join(parts)} broke the run, so there only what the browser receives is "
            f"mutated.{other_cause} {problem}"
        )
    if contacts:
        yield (
            f"The server reaches {name_some(contacts)}, outside the worker's copy, so its code is not mutated. "
            f"{RESPONSES_INSTEAD} If that data may be lost, add --mutants-may-reach {','.join(contacts)}."
        )
    elif found.other_languages:
        yield f"A server's code in {', '.join(found.other_languages)} files cannot be mutated. {RESPONSES_INSTEAD}"
    elif has_run_server_code and found.other_templates:
        yield f"Templates in {', '.join(found.other_templates)} files cannot be mutated, so their pages are."
    elif not (has_run_server_code or problem or is_only_a_front_end or is_only_files):
        yield f"The server ran no Python or JavaScript of the project's that can be mutated. {RESPONSES_INSTEAD}"
    if SCRIPTS in sources.targets and found.has_a_bundle and not has_run_in_pages:
        yield "The pages ran none of the instrumented sources, so their built scripts are mutated. See --build-command."
    for path, reason in found.left_alone.items():
        yield f"{path} is not mutated: {reason}."


def _contacts_in(runs: Sequence[CoverageRun]) -> list[str]:
    return sorted({contact for run in runs for contact in run.contacts})
