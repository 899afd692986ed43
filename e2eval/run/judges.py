"""Makes the actors of the judge that the settings name."""

import os
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from typing import Any

from actors.coordinator import Notice
from actors.log.events import Event
from actors.log.state import State
from actors.work.rules_judge import RulesJudge
from bus.actor import Actor
from bus.broker import Bus
from e2eval.project.model import tariff_of
from e2eval.settings import Settings
from scoring.model.agents import Agent


async def judge_actors(
    bus: Bus,
    settings: Settings,
    state: State,
    record: Callable[[Sequence[Event]], Awaitable[None]],
    stack: AsyncExitStack,
) -> list[Actor[Any]]:
    model = state.current.model
    if model is None:
        return [RulesJudge(bus)]
    # The SDK takes a second to import, which a run without a model should not pay.
    from actors.model.agent import ModelAgent
    from actors.model.cache import AnswerCache
    from actors.model.service import Service
    from actors.model.spending import COST, TOKENS, Spending
    from actors.model.usefulness import Usefulness

    service = Service(
        model,
        api_key=os.environ.get("OPENAI_API_KEY", "").strip() or "no-key-needed",
        timeout=settings.timeout,
        at_once=settings.model_concurrency,
        announce=lambda text: bus.publish(Notice(text)),
    )
    await stack.enter_async_context(service)
    caps = {COST: settings.max_cost, TOKENS: settings.max_model_tokens}
    given_caps = {name: cap for name, cap in caps.items() if cap is not None}
    spending = Spending(given_caps, tariff_of(settings), state, record)
    cache = AnswerCache(state, record, across_runs=settings.llm_cache)
    earlier = (ended.call for ended in state.calls_ended.values() if ended.call)
    usefulness = Usefulness(
        has_answered=any(call.model == model.name and call.result == "answered" for call in earlier)
    )
    return [
        ModelAgent(
            bus,
            agent,
            service,
            at_once=settings.model_concurrency,
            spending=spending,
            cache=cache,
            usefulness=usefulness,
        )
        for agent in Agent
    ]
