"""Estimates a run for `--dry-run`. It reads the inputs and the log, and sends and writes nothing."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field

import anyio

from actors.jobs import AskModel, Job, Lane, RunBaseline, RunCoverage, RunInstrumented, RunMutant, RunSuite
from actors.log.events import AnyAnswer, RunStarted
from actors.log.keys import prompt_key
from actors.log.state import Answers, State, fold
from actors.planning.bundles import suits_a_replay
from actors.planning.forecast import forecast
from actors.prompts.messages import system_prompt, user_message
from actors.work.rules_judge import RulesJudge
from bus.broker import Bus
from e2eval.project.model import own_prompts, tariff_of
from e2eval.run.folder import LOG_FILE, read_state
from e2eval.run.start import following, prepare
from e2eval.run.wiring import analysts
from e2eval.settings import Settings
from scoring.model.extra_work import ExtraWork
from scoring.model.inventory import Inventory
from scoring.model.runs import Engine

CHARACTERS_PER_TOKEN = 4
# Guesses, since they depend on the model.
TOKENS_PER_ANSWER = 800
SECONDS_PER_CALL = 10
# From the E2EDev benchmark; see docs/performance.md.
CORE_SECONDS = {Engine.FAST: 0.45, Engine.PLAIN: 5.5}
REPLAYED_CORE_SECONDS = 0.12
RERUNS_PER_TEST = 0.15


@dataclass
class RunEstimate:
    tests: int
    calls: int = 0
    tokens: Counter[str] = field(default_factory=Counter)
    cost: float | None = None
    most_cost: float | None = None
    """This is the cost if every answer used all of --max-output-tokens."""
    caps_in_the_way: list[str] = field(default_factory=list)
    browser_jobs: int = 0
    seconds: float = 0


def estimate(
    settings: Settings, inventory: Inventory | None = None, extra_work: Sequence[ExtraWork] = ()
) -> RunEstimate:
    return anyio.run(_estimate, settings, prepare(settings, inventory, extra_work).event)


async def _estimate(settings: Settings, started: RunStarted) -> RunEstimate:
    async with AsyncExitStack() as stack:
        state = State()
        if settings.resume and (settings.output / LOG_FILE).exists():
            state = await stack.enter_async_context(read_state(settings.output))
            state.answers = Overlay(state.answers)
        bus = Bus()
        jobs = await forecast(fold(state, following(started, state)), [*analysts(bus), RulesJudge(bus)])
        found = RunEstimate(len(started.inventory.tests))
        _add_calls(found, [job for job in jobs if isinstance(job, AskModel) and not _is_paid(job, state)], settings)
        _add_browser_jobs(found, jobs, settings)
    # A call is sent only if its longest answer fits under the cap.
    reserve = settings.max_output_tokens if found.calls else 0
    needs = {
        "--max-cost": (settings.max_cost, (found.cost or 0) + (found.most_cost or 0) / max(found.calls, 1)),
        "--max-model-tokens": (settings.max_model_tokens, found.tokens.total() + reserve),
        "--max-time": (settings.max_time, found.seconds),
    }
    found.caps_in_the_way = [flag for flag, (cap, need) in needs.items() if cap is not None and cap < need]
    return found


class Overlay(dict[str, AnyAnswer]):
    """Lays answers that exist only in this estimate over those of the log."""

    def __init__(self, logged: Answers) -> None:
        self._logged = logged

    def get(self, key: str, /) -> AnyAnswer | None:  # type: ignore[override]
        return super().get(key) or self._logged.get(key)


def _is_paid(job: AskModel, state: State) -> bool:
    assert state.current.model
    return bool(state.answer(prompt_key(state.current.model, job.agent, user_message(job.brief()), job.repeat)))


def _add_calls(found: RunEstimate, calls: list[AskModel], settings: Settings) -> None:
    if not calls:
        return
    tariff = tariff_of(settings)
    prompts = own_prompts(settings)
    characters = sum(len(system_prompt(job.agent, prompts) + user_message(job.brief())) for job in calls)
    read = characters // CHARACTERS_PER_TOKEN
    written = min(TOKENS_PER_ANSWER, settings.max_output_tokens)
    usual_cost = tariff.cost(read // len(calls), written)
    most_cost = tariff.cost(read // len(calls), settings.max_output_tokens)
    found.calls = len(calls)
    found.tokens = Counter(read=read, written=written * len(calls))
    found.cost = None if usual_cost is None else usual_cost * len(calls)
    found.most_cost = None if most_cost is None else most_cost * len(calls)
    found.seconds = SECONDS_PER_CALL * max(2, len(calls) / settings.model_concurrency)


def _add_browser_jobs(found: RunEstimate, jobs: list[Job], settings: Settings) -> None:
    runs = dict.fromkeys(Engine, 0.0)
    replayed = 0
    for job in jobs:
        if isinstance(job, RunMutant) and suits_a_replay(job.trial):
            replayed += 1
        elif isinstance(job, RunSuite):
            runs[job.trial.engine] += found.tests
        elif isinstance(job, RunBaseline | RunCoverage | RunInstrumented):
            runs[job.trial.engine] += 1
            if job.lane is Lane.BASELINES:  # the forecast takes every test to pass, but some need a second look
                runs[Engine.PLAIN] += RERUNS_PER_TEST
    work = replayed * REPLAYED_CORE_SECONDS + sum(count * CORE_SECONDS[engine] for engine, count in runs.items())
    found.browser_jobs = replayed + round(sum(runs.values()))
    found.seconds = max(found.seconds, work / min(os.cpu_count() or 1, settings.workers))
