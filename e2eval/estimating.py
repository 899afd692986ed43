"""`--dry-run`: what a run would take. It reads the inputs and the log, and sends and writes nothing."""

import os
from collections import Counter
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from typing import cast

import anyio

from actors.agents.messages import system_prompt, user_message
from actors.events import AnyAnswer, Judged, RunStarted
from actors.jobs import AskModel, Job, Lane, RunBaseline, RunSuite
from actors.keys import prompt_key
from actors.planning import plan, projects, subjects
from actors.rules_judge import RulesJudge
from actors.state import Answers, State, fold
from bus.broker import Bus
from e2eval.judging import own_prompts, tariff_of
from e2eval.run_folder import LOG_FILE, read_state
from e2eval.running import analysts
from e2eval.settings import Settings
from e2eval.starting import following, prepare
from scoring.inventory import Inventory
from scoring.judging.opinions import Opinion
from scoring.runs import Engine

CHARACTERS_PER_TOKEN = 4
# Guesses, since they depend on the model.
TOKENS_PER_ANSWER = 800
SECONDS_PER_CALL = 10
# From the E2EDev benchmark; see docs/performance.md.
CORE_SECONDS = {Engine.FAST: 0.45, Engine.PLAIN: 5.5}
RERUNS_PER_TEST = 0.15
PAIRS_RUN_PER_TEST_AND_MUTANT = 0.32
# Those of a served application are not known before its tests have run.
USUAL_MUTANTS = 100


@dataclass
class Estimate:
    tests: int
    calls: int = 0
    tokens: Counter[str] = field(default_factory=Counter)
    cost: float | None = None
    most_cost: float | None = None
    """If every answer used all of --max-output-tokens."""
    caps_in_the_way: list[str] = field(default_factory=list)
    browser_jobs: int = 0
    seconds: float = 0


def estimate(settings: Settings, inventory: Inventory | None = None) -> Estimate:
    return anyio.run(_estimate, settings, prepare(settings, inventory).event)


async def _estimate(settings: Settings, started: RunStarted) -> Estimate:
    async with AsyncExitStack() as stack:
        state = State()
        if settings.resume and (settings.output / LOG_FILE).exists():
            state = await stack.enter_async_context(read_state(settings.output))
            state.answers = Overlay(state.answers)
        jobs = await _jobs_in_sight(fold(state, following(started, state)))
        found = Estimate(len(started.inventory.tests))
        _add_calls(found, [job for job in jobs if isinstance(job, AskModel) and not _is_paid(job, state)], settings)
        _add_browser_jobs(found, jobs, state, settings)
    # A call is sent only if its longest answer fits under the cap.
    reserve = settings.max_output_tokens * bool(found.calls)
    needs = {
        "--max-cost": (settings.max_cost, (found.cost or 0) + (found.most_cost or 0) / max(found.calls, 1)),
        "--max-model-tokens": (settings.max_model_tokens, found.tokens.total() + reserve),
        "--max-time": (settings.max_time, found.seconds),
    }
    found.caps_in_the_way = [flag for flag, (cap, need) in needs.items() if cap is not None and cap < need]
    return found


class Overlay(dict[str, AnyAnswer]):
    """Answers that exist only in this estimate, over those of the log."""

    def __init__(self, logged: Answers) -> None:
        self._logged = logged

    def get(self, key: str, /) -> AnyAnswer | None:  # type: ignore[override]
        return super().get(key) or self._logged.get(key)


async def _jobs_in_sight(state: State) -> list[Job]:
    """Analysis is done for real, and the model is taken to answer, since other jobs wait for those."""
    bus, jobs = Bus(), dict[str, Job]()
    actors = [*analysts(bus), RulesJudge(bus)]
    while news := {job.key: job for subject in subjects(state) for job in plan(state, subject) if job.key not in jobs}:
        jobs |= news
        for job in news.values():
            if isinstance(job, AskModel):
                fold(state, Judged(key=job.key, start=job.start, result=Opinion()))
            for actor in (actor for actor in actors if isinstance(job, actor.kind)):
                fold(state, cast(AnyAnswer, await actor.answer(job)))
    return list(jobs.values())


def _is_paid(job: AskModel, state: State) -> bool:
    assert state.current.model
    return bool(state.answer(prompt_key(state.current.model, job.agent, user_message(job.brief()), job.repeat)))


def _add_calls(found: Estimate, calls: list[AskModel], settings: Settings) -> None:
    if not calls:
        return
    tariff, prompts = tariff_of(settings), own_prompts(settings)
    read = (
        sum(len(system_prompt(job.agent, prompts) + user_message(job.brief())) for job in calls) // CHARACTERS_PER_TOKEN
    )
    written = min(TOKENS_PER_ANSWER, settings.max_output_tokens)
    usual, most = (tariff.cost(read // len(calls), tokens) for tokens in (written, settings.max_output_tokens))
    found.calls, found.tokens = len(calls), Counter(read=read, written=written * len(calls))
    found.cost, found.most_cost = (None if cost is None else cost * len(calls) for cost in (usual, most))
    found.seconds = SECONDS_PER_CALL * max(2, len(calls) / settings.model_concurrency)


def _add_browser_jobs(found: Estimate, jobs: list[Job], state: State, settings: Settings) -> None:
    """What a baseline will lead to is not known before it has run, so the benchmark's averages stand in."""
    plans = {project: len(known.plan.mutants) for project, known in projects(state).items() if known.plan}
    usual = arbiter = 0.0
    for job in jobs:
        if isinstance(job, RunBaseline) and job.lane is Lane.BASELINES:
            mutants = plans.get(
                job.trial.test.project_id, USUAL_MUTANTS * (job.trial.application.is_served and settings.mutation)
            )
            usual += 1 + settings.coverage + 2 * bool(mutants) + PAIRS_RUN_PER_TEST_AND_MUTANT * mutants
            arbiter += RERUNS_PER_TEST + settings.stability_runs - 1
        elif isinstance(job, RunSuite):
            usual += found.tests
        elif job.lane not in (Lane.ANALYSIS, Lane.MODEL):
            usual, arbiter = usual + (job.lane is not Lane.RERUNS), arbiter + (job.lane is Lane.RERUNS)
    work = usual * CORE_SECONDS[state.current.engine] + arbiter * CORE_SECONDS[Engine.PLAIN]
    found.browser_jobs = round(usual + arbiter)
    found.seconds = max(found.seconds, work / min(os.cpu_count() or 1, settings.workers))
