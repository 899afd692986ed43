"""Measures and mutates sources in JavaScript and TypeScript: a Node.js server's, and a front end's before its build."""

import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from sandbox.source.project import OwnFile, OwnProject
from sandbox.source.scripts import DEEPEST_SCRIPT, is_a_library_among_sources
from sandbox.source.syntax import depth_of
from sandbox.targets.base import Material, MutantCandidate
from sandbox.targets.script_sources.files import COMPONENTS, GRAMMARS, scripts_of, with_codes
from sandbox.targets.script_sources.instrumenting import with_counters, with_switches
from sandbox.targets.script_sources.operators import OPERATORS
from sandbox.targets.script_sources.sites import constant_of, may_do_harm, source_sites
from sandbox.targets.sources import SourceTarget
from scoring.model.coverage import Unit
from scoring.model.survey import SCRIPTS

# A worker of the browser's has no probes, and the others are the tests' own.
NOT_OURS = re.compile(
    rb"""\bself\.(onmessage|addEventListener|skipWaiting)\b|["'](@playwright/test|vitest|cypress)["']"""
)
COMPILED = re.compile(rb"^//# sourceMappingURL=", re.MULTILINE)


class ScriptSources(SourceTarget):
    name = SCRIPTS
    operators = tuple(OPERATORS)

    def owns(self, path: str, project: OwnProject) -> bool:
        file = PurePosixPath(path)
        if file.suffix not in (*GRAMMARS, *COMPONENTS):
            return False
        if file.suffix == ".js" and str(file.with_suffix(".ts")) in project.all_files:
            return False
        content = project.content_of(path)
        return not (NOT_OURS.search(content) or COMPILED.search(content) or is_a_library_among_sources(content))

    def why_it_cannot_be_read(self, file: OwnFile) -> str | None:
        for script in scripts_of(file):
            if script.tree.has_error:
                return "it does not parse"
            if depth_of(script.tree) > DEEPEST_SCRIPT:
                return "it is too deeply nested"
        return None

    def counted(self, file: OwnFile, first: int) -> tuple[bytes, list[Unit]]:
        units: list[Unit] = []
        codes = []
        for script in scripts_of(file):
            code, found = with_counters(script, first, first + 1 + len(units))
            codes.append((script, code))
            units += found
        return with_codes(file, codes), units

    def candidates_in(self, file: OwnFile, material: Material) -> Iterator[MutantCandidate]:
        sites = source_sites(scripts_of(file))
        return self.candidates_at(sites, file, material, constant_of=constant_of, may_do_harm=may_do_harm)

    def switched(self, file: OwnFile, probes: Mapping[str, int]) -> bytes:
        scripts = scripts_of(file)
        sites = [site for site in source_sites(scripts) if site.mutant_id in probes] if probes else []
        codes = []
        for script in scripts:
            own = [(site, probes[site.mutant_id]) for site in sites if site.script is script]
            codes.append((script, with_switches(script, own)))
        return with_codes(file, codes)
