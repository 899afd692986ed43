"""From settings to a judge: which one, with which model, and its actors."""

import os
import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING, Any

from actors.agents.dialect import REASONING_MODELS
from actors.agents.messages import PROMPTS
from actors.coordinator import Notice
from actors.events import Event, ModelConditions
from actors.rules_judge import RulesJudge
from actors.state import State
from bus.actor import Actor
from bus.broker import Bus
from e2eval.errors import InputError
from e2eval.inputs.text import read_text
from e2eval.settings import URL, Settings
from scoring.judging.briefs import Agent, Judge

if TYPE_CHECKING:
    from actors.agents.prices import Tariff


def model_conditions(settings: Settings) -> ModelConditions | None:
    if settings.judge is not Judge.MODEL:
        return None
    base_url = settings.base_url or os.environ.get("OPENAI_BASE_URL") or None
    if base_url and not re.fullmatch(URL, base_url):
        raise InputError("OPENAI_BASE_URL must look like http://127.0.0.1:8080/v1, with no password or query in it.")
    if not base_url and not os.environ.get("OPENAI_API_KEY"):
        raise InputError(
            "OPENAI_API_KEY is not set. Set it, give --base-url for a local server, or go without a model."
        )
    if settings.max_cost is not None and tariff_of(settings).cost(1, 1) is None:
        raise InputError(
            f"--max-cost needs the price of {settings.model}. Give --prices, or cap --max-model-tokens instead."
        )
    usual_effort = "low" if REASONING_MODELS.match(settings.model) else None
    return ModelConditions(
        name=settings.model,
        base_url=base_url and base_url.rstrip("/"),
        max_output_tokens=settings.max_output_tokens,
        reasoning_effort=settings.reasoning_effort or usual_effort,
        prompts=own_prompts(settings),
    )


def own_prompts(settings: Settings) -> dict[str, str]:
    if settings.prompts is None:
        return {}
    if not settings.prompts.is_dir():
        raise InputError(f"--prompts {settings.prompts}: no such folder. Correct the path.")
    ours, found = sorted(file.name for file in PROMPTS.glob("*.md")), sorted(settings.prompts.glob("*.md"))
    if strays := [file for file in found if file.name not in ours] if found else [settings.prompts]:
        raise InputError(f"{strays[0]}: --prompts takes a folder with one or more of {', '.join(ours)}.")
    return {file.stem: "\n".join(read_text(file).splitlines()) for file in found}


def tariff_of(settings: Settings) -> "Tariff":
    from actors.agents.prices import Prices, Tariff

    return Tariff(settings.model, Prices(*map(float, settings.prices.split(","))) if settings.prices else None)


async def judge_actors(
    bus: Bus,
    settings: Settings,
    state: State,
    record: Callable[[Sequence[Event]], Awaitable[None]],
    stack: AsyncExitStack,
) -> list[Actor[Any]]:
    if (model := state.current.model) is None:
        return [RulesJudge(bus)]
    # The SDK takes a second to import, which a run without a model should not pay.
    from actors.agents.agent import ModelAgent
    from actors.agents.cache import AnswerCache
    from actors.agents.ledger import COST, TOKENS, Ledger
    from actors.agents.service import Service
    from actors.agents.usefulness import Usefulness

    service = Service(
        model,
        api_key=os.environ.get("OPENAI_API_KEY", "").strip() or "no-key-needed",
        timeout=settings.timeout,
        at_once=settings.model_concurrency,
        announce=lambda text: bus.publish(Notice(text)),
    )
    await stack.enter_async_context(service)
    caps = {COST: settings.max_cost, TOKENS: settings.max_model_tokens}
    ledger = Ledger({name: cap for name, cap in caps.items() if cap is not None}, tariff_of(settings), state, record)
    cache = AnswerCache(state, record, across_runs=settings.llm_cache)
    earlier = (ended.call for ended in state.calls_ended.values() if ended.call)
    usefulness = Usefulness(
        has_answered=any(call.model == model.name and call.result == "answered" for call in earlier)
    )
    return [
        ModelAgent(
            bus, agent, service, at_once=settings.model_concurrency, ledger=ledger, cache=cache, usefulness=usefulness
        )
        for agent in Agent
    ]
