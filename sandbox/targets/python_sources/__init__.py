"""Measures and mutates a server's Python."""

from collections.abc import Iterator, Mapping

from sandbox.source.project import IMPORTED, OwnFile, OwnProject
from sandbox.targets.base import Material, MutantCandidate
from sandbox.targets.python_sources.instrumenting import with_counters, with_switches
from sandbox.targets.python_sources.operators import OPERATORS
from sandbox.targets.python_sources.sites import constant_of, may_do_harm, python_sites
from sandbox.targets.python_sources.syntax import script_of
from sandbox.targets.sources import SourceTarget
from scoring.model.coverage import Unit
from scoring.model.survey import PYTHON

# A page object or a helper of the tests imports one of these.
TEST_PACKAGES = {b"behave", b"playwright", b"pytest", b"selenium", b"splinter", b"unittest"}


class PythonSources(SourceTarget):
    name = PYTHON
    operators = tuple(operator.name for operator in OPERATORS)

    def owns(self, path: str, project: OwnProject) -> bool:
        return path.endswith(".py") and TEST_PACKAGES.isdisjoint(IMPORTED.findall(project.content_of(path)))

    def why_it_cannot_be_read(self, file: OwnFile) -> str | None:
        return "it does not parse" if script_of(file).tree.has_error else None

    def counted(self, file: OwnFile, first: int) -> tuple[bytes, list[Unit]]:
        return with_counters(script_of(file), first)

    def candidates_in(self, file: OwnFile, material: Material) -> Iterator[MutantCandidate]:
        sites = python_sites(script_of(file))
        return self.candidates_at(sites, file, material, constant_of=constant_of, may_do_harm=may_do_harm)

    def switched(self, file: OwnFile, probes: Mapping[str, int]) -> bytes:
        script = script_of(file)
        sites = python_sites(script) if probes else ()
        return with_switches(script, [(site, probes[site.mutant_id]) for site in sites if site.mutant_id in probes])
