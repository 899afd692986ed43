"""A source target is a language of a project's own files. It rewrites them, and they run from a copy on disk."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from tree_sitter import Node

from sandbox.source.project import OwnFile, OwnProject
from sandbox.targets.base import Material, MutantCandidate, Target
from sandbox.targets.sites import Site
from scoring.model.coverage import Unit


class SourceTarget(Target):
    name: str
    """A mutant and a source file carry it."""

    @abstractmethod
    def owns(self, path: str, project: OwnProject) -> bool:
        """Says whether the file is an application's source in this language."""

    def why_it_cannot_be_read(self, file: OwnFile) -> str | None:
        return None

    @abstractmethod
    def counted(self, file: OwnFile, first: int) -> tuple[bytes, list[Unit]]:
        """Returns the file with the probe `first` at its start and the next ones at its units, and those units."""

    @abstractmethod
    def candidates_in(self, file: OwnFile, material: Material) -> Iterable[MutantCandidate]:
        """Gives every mutant that could be made of the file."""

    @abstractmethod
    def switched(self, file: OwnFile, probes: Mapping[str, int]) -> bytes:
        """Returns the file with a switch for each of its mutants in `probes`, which has their numbers by id."""

    def candidates(self, material: Material) -> Iterator[MutantCandidate]:
        if material.survey is None or material.project is None:
            return
        for path in material.survey.mutable:
            if material.survey.sources.files[path].target == self.name:
                yield from self.candidates_in(OwnFile.at(Path(material.project.folder), path), material)

    def candidates_at(
        self,
        sites: Iterable[Site],
        file: OwnFile,
        material: Material,
        *,
        constant_of: Callable[[Node], str | None],
        may_do_harm: Callable[[Site], bool],
    ) -> Iterator[MutantCandidate]:
        """Unconfined, no constant is mutated, since any module may take it for a path to delete or a command."""
        for site in sites:
            constant = constant_of(site.expression)
            if material.is_unused(constant):
                continue
            if material.is_confined or not (constant or may_do_harm(site)):
                yield MutantCandidate.at(site, file.content, self.name)
