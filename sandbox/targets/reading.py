"""Reads a served project's own sources, and sets them beside what its server has sent."""

import re
from pathlib import Path, PurePosixPath

from sandbox.applications.files import PAGE_SUFFIXES
from sandbox.source.mirroring import TEMPLATES
from sandbox.source.project import OwnFile, OwnProject, is_built
from sandbox.source.scripts import ApplicationSource, read_source
from sandbox.targets import SOURCE_TARGETS
from sandbox.targets.servers import TIME
from scoring.model.applications import Application, Mirror
from scoring.model.sources import ProjectSources, SourceFile, SourcePolicy

OTHER_LANGUAGES = {".cs", ".ex", ".go", ".java", ".kt", ".php", ".rb", ".rs", ".scala"}
OTHER_TEMPLATES = {".astro", ".ejs", ".erb", ".handlebars", ".hbs", ".liquid", ".mako", ".njk", ".pug", ".tpl", ".twig"}


def read_project(
    application: Application, mirror: Mirror, policy: SourcePolicy
) -> tuple[ProjectSources, dict[str, bytes]]:
    """Returns the sources, and their contents. A script that is served as it is stays a page script."""
    project = OwnProject(Path(application.folder), policy.test_folders)
    sent = read_source(mirror)
    files = {}
    contents = {}
    left_alone = {}
    for path in project.files:
        target = next((target for target in SOURCE_TARGETS.values() if target.owns(path, project)), None)
        if target is None or (path in sent.contents and not path.endswith(PAGE_SUFFIXES)):
            continue
        file = OwnFile.at(project.folder, path)
        if reason := target.why_it_cannot_be_read(file):
            left_alone[path] = reason
            continue
        _, units = target.counted(file, 0)
        reads_time = bool(TIME.search(file.content))
        files[path] = SourceFile(target=target.name, area=project.area_of(path), units=units, reads_time=reads_time)
        contents[path] = file.content
    suffixes = {PurePosixPath(path).suffix for path in project.files}
    pages = [path for path in sent.contents if path.endswith(PAGE_SUFFIXES)]
    sources = ProjectSources(
        policy=policy,
        files=files,
        left_alone=left_alone,
        generated=_generated(sent, project, (Path(mirror.folder) / TEMPLATES).read_bytes()),
        static_pages=[path for path in pages if path in project.files and path not in files],
        sends_data=bool(mirror.requests),
        has_a_bundle=any(is_built(path) for path in sent.contents if path not in pages),
        other_languages=sorted(suffixes & OTHER_LANGUAGES),
        other_templates=sorted(suffixes & OTHER_TEMPLATES),
    )
    return sources, contents


def _generated(sent: ApplicationSource, project: OwnProject, templates: bytes) -> list[str]:
    """Returns the files that have scripts, but none that the team wrote just so."""
    written = _squeezed(templates)
    own = set()
    for script in sent.scripts:
        if script.file.endswith(PAGE_SUFFIXES):
            is_own = _squeezed(script.code)[:30] in written
        else:
            is_own = script.file in project.all_files and not is_built(script.file) and not script.source_map
        if is_own:
            own.add(script.file)
    left_alone = {file for file in sent.left_alone if file not in project.all_files or is_built(file)}
    return sorted(({script.file for script in sent.scripts} | left_alone) - own)


def _squeezed(code: bytes) -> bytes:
    return re.sub(rb"\s+", b"", code)
