"""Rewrites each script once, with all its mutants behind switches that ask the questions of `infection.py`."""

from collections import defaultdict

from sandbox.protocol import Watch
from sandbox.source.rewriting import rewritten
from sandbox.source.scripts import ApplicationSource
from sandbox.targets.javascript.operators import OPERATORS
from sandbox.targets.javascript.switches import PROBES, loop_guards, switch
from sandbox.targets.page_scripts.infection import unchanged_if
from sandbox.targets.page_scripts.purity import reading_is_harmless
from sandbox.targets.sites import site_of
from sandbox.targets.wrapping import wrapped
from scoring.model.mutants import MutationPlan


def instrument(source: ApplicationSource, plan: MutationPlan) -> Watch:
    switches = defaultdict(list)
    carried = defaultdict(list)
    may_ask = reading_is_harmless(source)
    for probe, mutant in enumerate(plan.mutants):
        if mutant.target or mutant.operator not in OPERATORS:
            continue
        site = site_of(mutant, OPERATORS[mutant.operator], source.scripts)
        if site:
            switches[site.script].append(switch(site, probe, unchanged_if(site, probe) if may_ask else None))
            carried[site.script].append(probe)

    wrappings = {script: [*loop_guards(script), *switches[script]] for script in source.scripts}
    codes = {script: wrapped(script.code, found) for script, found in wrappings.items() if found}
    for script in carried:
        if source.is_served and not script.in_attribute:
            codes[script] += b"\n;%sreport('delivered',%a);" % (PROBES, carried[script])  # it may yet be refused
    return rewritten(source, codes, carried)
