"""Finds mutants and switches them on. Each folder here is one target, and is listed in `TARGETS`."""

from sandbox.protocol import Watch
from sandbox.source.scripts import read_source
from sandbox.targets.base import Target
from sandbox.targets.page_scripts import PageScripts
from sandbox.targets.responses import ServerResponses
from sandbox.targets.seeded_faults import SeededFaults
from scoring.model.applications import Application
from scoring.model.mutants import Mutant, MutationPlan

TARGETS: tuple[Target, ...] = (PageScripts(), ServerResponses(), SeededFaults())
BY_OPERATOR = {operator: target for target in TARGETS for operator in target.operators}
ALL_OPERATORS = tuple(BY_OPERATOR)


def target_of(mutant: Mutant) -> Target:
    return BY_OPERATOR[mutant.operator]


def all_switches(application: Application, plan: MutationPlan) -> Watch:
    """Returns what a worker needs to put every mutant of the plan in place, switched off."""
    source = read_source(application)
    watch = Watch()
    for target in TARGETS:
        watch |= target.switches(source, plan)
    return watch
