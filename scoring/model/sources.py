"""A served project's sources are the files that its team edits. They are instrumented in a copy, on disk."""

from collections.abc import Collection
from functools import cached_property

from scoring.model.coverage import Unit
from scoring.model.values import Value, digest


class SourcePolicy(Value):
    """It says how a project's sources are built, and what they may do once they are mutated."""

    build_command: str | None
    is_confined: bool
    may_reach: tuple[str, ...]
    """These are the hosts, ports and paths outside a worker that the user has named."""
    test_folders: tuple[str, ...]


class SourceFile(Value):
    target: str
    area: str
    """It is the folder of a package's root that holds the file, or the file itself if it lies in that root."""
    units: tuple[Unit, ...]
    reads_time: bool
    """It speaks of clocks, timers or expiry, so a run that skips sleeps proves nothing about its mutants."""


class ProjectSources(Value):
    policy: SourcePolicy
    files: dict[str, SourceFile] = {}
    left_alone: dict[str, str] = {}
    """It maps each source that cannot be instrumented to the reason."""
    generated: tuple[str, ...] = ()
    """These files of the mirror come from a build or a development server."""
    static_pages: tuple[str, ...] = ()
    """These pages of the mirror are files of the project, served as they are."""
    sends_data: bool = False
    has_a_bundle: bool = False
    """A script that it sends is a file which a build has made."""
    other_languages: tuple[str, ...] = ()
    other_templates: tuple[str, ...] = ()
    """Both list the suffixes of the project's files that we cannot instrument."""

    @cached_property
    def targets(self) -> list[str]:
        return sorted({file.target for file in self.files.values()})

    @cached_property
    def digest(self) -> str:
        return digest(list(self.files), self.policy.build_command, self.policy.may_reach)

    @cached_property
    def first_probes(self) -> dict[str, int]:
        """A file's first probe says that it was loaded. Its units have the numbers that follow."""
        probes = {}
        count = 0
        for path, file in self.files.items():
            probes[path] = count
            count += 1 + len(file.units)
        return probes

    def ran(self, probes: Collection[int]) -> dict[str, tuple[int, ...]]:
        """Maps each file that those probes show to be loaded to the positions of its units that ran."""
        heard = set(probes)
        found = {}
        for path, first in self.first_probes.items():
            positions = tuple(unit for unit in range(len(self.files[path].units)) if first + 1 + unit in heard)
            if positions or first in heard:
                found[path] = positions
        return found

    def with_a_function_among(self, ran: dict[str, tuple[int, ...]]) -> set[str]:
        """Returns the files in which a function ran. `ran` may name files that are no sources too."""
        return {
            path
            for path, file in self.files.items()
            if any(file.units[position].kind == "function" for position in ran.get(path, ()))
        }

    def without(self, targets: Collection[str]) -> "ProjectSources":
        files = {path: file for path, file in self.files.items() if file.target not in targets}
        return self.changed(files=files)
