"""From settings to a judge: which one, with which model, and its actors."""

import os
import re
from contextlib import AsyncExitStack
from typing import Any

from actors.coordinator import Notice
from actors.events import ModelConditions
from actors.rules_judge import RulesJudge
from bus.actor import Actor
from bus.broker import Bus
from e2eval.errors import InputError
from e2eval.settings import URL, Settings
from scoring.judging.briefs import Agent, Judge

REASONING_MODELS = re.compile(r"gpt-([5-9]|\d\d)|o\d")


def model_conditions(settings: Settings) -> ModelConditions | None:
    if settings.judge is not Judge.MODEL:
        return None
    base_url = settings.base_url or os.environ.get("OPENAI_BASE_URL") or None
    if base_url and not re.fullmatch(URL, base_url):
        raise InputError("OPENAI_BASE_URL must look like http://127.0.0.1:8080/v1, with no password or query in it.")
    if not base_url and not os.environ.get("OPENAI_API_KEY"):
        raise InputError("OPENAI_API_KEY is not set. Set it, give --base-url for a local server, or use --judge rules.")
    usual_effort = "low" if REASONING_MODELS.match(settings.model) else None
    return ModelConditions(
        name=settings.model,
        base_url=base_url and base_url.rstrip("/"),
        max_output_tokens=settings.max_output_tokens,
        reasoning_effort=settings.reasoning_effort or usual_effort,
    )


async def judge_actors(
    bus: Bus, settings: Settings, model: ModelConditions | None, stack: AsyncExitStack
) -> list[Actor[Any]]:
    if model is None:
        return [RulesJudge(bus)]
    # The SDK takes a second to import, which a run without a model should not pay.
    from actors.agents.agent import ModelAgent
    from actors.agents.cache import AnswerCache
    from actors.agents.prices import Prices
    from actors.agents.service import Service

    service = Service(
        model,
        api_key=os.environ.get("OPENAI_API_KEY", "").strip() or "no-key-needed",
        timeout=settings.timeout,
        at_once=settings.model_concurrency,
        announce=lambda text: bus.publish(Notice(text)),
    )
    await stack.enter_async_context(service)
    prices = Prices(*map(float, settings.prices.split(","))) if settings.prices else None
    cache = AnswerCache() if settings.llm_cache else None
    return [
        ModelAgent(bus, agent, service, at_once=settings.model_concurrency, prices=prices, cache=cache)
        for agent in Agent
    ]
