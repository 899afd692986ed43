"""Writes a copy of a project with its sources instrumented: with counters, or with the switches of a plan."""

import base64
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from sandbox.applications.project import list_project
from sandbox.source.project import OwnFile
from sandbox.system.copies import copy_application
from sandbox.targets import SOURCE_TARGETS
from scoring.model.mutants import MutationPlan
from scoring.model.sources import ProjectSources


def write_copy(project: Path, copy: Path, sources: ProjectSources, plan: MutationPlan | None) -> None:
    """With no plan, the copy counts what runs."""
    listed = list_project(project)
    copy_application(str(project), copy, linked=listed.linked, left_out=listed.left_out)
    probes: dict[str, dict[str, int]] = defaultdict(dict)
    for probe, mutant in enumerate(plan.mutants if plan else ()):
        probes[mutant.file][mutant.mutant_id] = probe
    for path, source in sources.files.items():
        target = SOURCE_TARGETS[source.target]
        file = OwnFile.at(project, path)
        if plan:
            content = target.switched(file, probes[path])
        else:
            content, _ = target.counted(file, sources.first_probes[path])
        (copy / path).write_bytes(content)


def put_in(built: Mapping[str, str | None], copy: Path) -> None:
    """Gives the copy what a build has changed. A worker has named the files, so none may lead out of the copy."""
    for name, content in built.items():
        file = (copy / name).resolve()
        if not file.is_relative_to(copy.resolve()):
            continue
        if content is None:
            file.unlink(missing_ok=True)
        else:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(base64.b64decode(content))
