"""`e2eval replay` does one browser job of a run once more, with the run's own actors."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import anyio

from actors.jobs import RerunBaseline, RunMutant, Trial
from actors.log.state import State
from actors.log.store import Store
from actors.planning.lookup import AnswerLookup
from actors.planning.mutant_runs import mutant_job
from actors.planning.plan import evidence_of, trial_of
from actors.planning.projects import follow_project
from actors.work.baseline_runner import BaselineRunner
from actors.work.instrumented_copies import InstrumentedCopies
from actors.work.mutation_runner import MutationRunner
from actors.work.workers import Workers
from bus.broker import Bus
from e2eval.errors import InputError
from e2eval.project.machine import browser_conditions, find_machine
from e2eval.run.folder import read_state
from e2eval.run.reading import find_test, require_unchanged
from e2eval.settings import load_settings
from scoring.model.experiments import Factor, Variation
from scoring.model.mutants import Mutant
from scoring.model.pairs import MutantRun
from scoring.model.reviews import Artifact
from scoring.model.runs import Engine, Run
from scoring.scores.dynamic.survivors import explain
from scoring.scores.evidence import TestEvidence

PAUSE_TO_WATCH = Variation(factor=Factor.PAUSE, value="1")


class Replayed(NamedTuple):
    record_key: str
    run: Run
    notices: list[str]
    artifacts: tuple[Artifact, ...] = ()
    mutant: Mutant | None = None
    pair: MutantRun | None = None
    effects: tuple[str, ...] = ()


def replay(folder: Path, wanted: str, mutant_id: str | None, *, headless: bool, offline: bool) -> Replayed:
    async def run(scratch: Path) -> Replayed:
        async with read_state(folder) as state:
            known = evidence_of(state, find_test(state.current.inventory, wanted))
            trial = _trial(state, known, headless=headless)
            notices: list[str] = []
            job = None if mutant_id is None else _mutant_job(state, known, trial, mutant_id)
            changes = {"output": folder, "headless": headless}
            if offline:
                changes["offline"] = True
            settings = load_settings(changes, defaults=state.current.config)
            settings = settings.model_copy(update={"allow_read": (*settings.allow_read, scratch)})
            machine = find_machine(settings, state.current.inventory, notices)
        store = Store(folder)
        conditions = browser_conditions(settings, machine)
        async with Workers(machine, conditions, store, size=1, retries=settings.runtime_retries) as workers:
            if job is None:
                answer = await BaselineRunner(Bus(), workers, store).answer(RerunBaseline("", 0, trial))
                return Replayed(known.test.record_key, answer.result, notices, tuple(answer.result.trace.artifacts))
            pair = await MutationRunner(Bus(), workers, InstrumentedCopies(workers, scratch), store).run_mutant(job)
            mutant = job.plan.mutants[job.probe]
        checks = known.static.facts.data_flow.checks if known.static else ()
        effects = tuple(explain(mutant, difference, checks) for difference in pair.differences[:3])
        return Replayed(known.test.record_key, pair.run, notices, (), mutant, pair, effects)

    with TemporaryDirectory(prefix="e2eval") as scratch:
        return anyio.run(run, Path(scratch))


def _trial(state: State, known: TestEvidence, *, headless: bool) -> Trial:
    application = state.current.inventory.applications.get(known.test.project_id)
    if application is None:
        raise InputError(f"{known.test.record_key} was only read, not run. Run it in Full Mode first.")
    require_unchanged(application, [known.test], Path(state.current.config["output"]))
    trial = trial_of(state, known.test, application)
    if headless:
        return trial
    return replace(trial, engine=Engine.PLAIN, variation=PAUSE_TO_WATCH)


def _mutant_job(state: State, known: TestEvidence, trial: Trial, wanted: str) -> RunMutant:
    plan = follow_project(AnswerLookup(state), known.test.project_id).plan
    key = known.test.record_key
    if plan is None or known.row is None or not known.controls:
        raise InputError(f"{key} faced no mutants in that run. Leave out --mutant.")
    probes = [probe for probe, mutant in enumerate(plan.mutants) if mutant.mutant_id.startswith(wanted)]
    if len(probes) != 1:
        raise InputError(
            f"--mutant {wanted} fits {len(probes)} mutants. Take an id from `e2eval explain` or the report."
        )
    return mutant_job(state.derived.keys, trial, plan, probes[0], known.usable_controls)
