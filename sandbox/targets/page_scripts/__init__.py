"""Makes mutants of the JavaScript that the browser runs: script files, inline scripts and handler attributes."""

from collections.abc import Iterator
from functools import partial

from tree_sitter import Node

from sandbox.protocol import Watch
from sandbox.source.scripts import ApplicationSource, Script
from sandbox.source.syntax import is_logging
from sandbox.targets.base import Material, MutantCandidate, Target
from sandbox.targets.javascript.operators import OPERATORS, is_an_expression
from sandbox.targets.operators import Operator
from sandbox.targets.page_scripts.infection import shared_effect
from sandbox.targets.page_scripts.instrumenting import instrument
from sandbox.targets.sites import Site, find_sites
from scoring.model.mutants import Mutant, MutationPlan
from scoring.model.values import digest


class PageScripts(Target):
    operators = tuple(OPERATORS)

    def candidates(self, material: Material) -> Iterator[MutantCandidate]:
        source = material.source
        replaced = material.survey.replaced if material.survey else ()
        scripts = [script for script in source.scripts if script.file not in replaced]
        for site in find_sites(scripts, _operators_at, skip=is_logging):
            make = partial(_mutant_at, site, source)
            yield MutantCandidate(site.mutant_id, site.operator, site.place, make, site.last_line)

    def switches(self, source: ApplicationSource, plan: MutationPlan) -> Watch:
        return instrument(source, plan)


def _operators_at(node: Node, _script: Script) -> list[Operator]:
    return list(OPERATORS.values()) if is_an_expression(node) else []


def _mutant_at(site: Site, source: ApplicationSource) -> Mutant | None:
    if not site.parses():
        return None
    effect = shared_effect(site)
    return site.mutant(source.contents[site.script.file], shared_effect=digest(effect)[:12] if effect else None)
