"""Makes mutants of the JavaScript that the browser runs: script files, inline scripts and handler attributes."""

from collections.abc import Iterator
from functools import partial

from sandbox.protocol import Watch
from sandbox.source.scripts import ApplicationSource
from sandbox.targets.base import MutantCandidate, Target
from sandbox.targets.page_scripts.infection import shared_effect
from sandbox.targets.page_scripts.instrumenting import instrument
from sandbox.targets.page_scripts.operators import OPERATORS
from sandbox.targets.page_scripts.sites import Site, find_sites
from scoring.model.applications import Application
from scoring.model.mutants import Mutant, MutationPlan, MutationPolicy
from scoring.model.values import digest


class PageScripts(Target):
    operators = tuple(OPERATORS)

    def candidates(
        self, application: Application, source: ApplicationSource, policy: MutationPolicy
    ) -> Iterator[MutantCandidate]:
        for site in find_sites(source.scripts):
            file = site.origin.file if site.origin else site.script.file
            yield MutantCandidate(site.mutant_id, site.operator, file, partial(_mutant_at, site, source))

    def switches(self, source: ApplicationSource, plan: MutationPlan) -> Watch:
        return instrument(source, plan)


def _mutant_at(site: Site, source: ApplicationSource) -> Mutant | None:
    if not site.parses():
        return None
    effect = shared_effect(site)
    return site.mutant(source.contents[site.script.file], digest(effect)[:12] if effect else None)
