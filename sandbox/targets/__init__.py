"""Finds mutants and switches them on. Each folder here is one target, and is listed in `TARGETS`."""

from typing import cast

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
    joined: dict[str, list[object]] = {}
    for target in TARGETS:
        for name, entries in target.switches(source, plan).items():
            assert isinstance(entries, list), "several targets may give the same field, so each must be a list"
            joined.setdefault(name, []).extend(entries)
    return cast(Watch, joined)
