"""Finds mutants and switches them on. Every target is listed here."""

from typing import cast

from sandbox.protocol import Watch
from sandbox.source.scripts import read_source
from sandbox.targets.base import Target
from sandbox.targets.page_scripts import PageScripts
from sandbox.targets.python_sources import PythonSources
from sandbox.targets.responses import ServerResponses
from sandbox.targets.script_sources import ScriptSources
from sandbox.targets.seeded_faults import SeededFaults
from sandbox.targets.sources import SourceTarget
from sandbox.targets.templates import DjangoTemplates, JinjaTemplates
from scoring.model.applications import Application
from scoring.model.mutants import Mutant, MutationPlan

IN_THE_BROWSER: tuple[Target, ...] = (PageScripts(), ServerResponses(), SeededFaults())
"""The mutants of these go in on the way to the browser. Each of their operators belongs to one of them."""
SOURCE_TARGETS: dict[str, SourceTarget] = {
    target.name: target for target in (PythonSources(), ScriptSources(), JinjaTemplates(), DjangoTemplates())
}
TARGETS: tuple[Target, ...] = (*IN_THE_BROWSER, *SOURCE_TARGETS.values())
BY_OPERATOR = {operator: target for target in IN_THE_BROWSER for operator in target.operators}
ALL_OPERATORS = tuple(dict.fromkeys(operator for target in TARGETS for operator in target.operators))


def target_of(mutant: Mutant) -> Target:
    if mutant.target:
        return SOURCE_TARGETS[mutant.target]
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
