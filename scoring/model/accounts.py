"""The accounts add up what the model's answers cost."""

from collections.abc import Iterable, Sequence

from scoring.model.agents import Agent
from scoring.model.values import Value


class Usage(Value):
    input_tokens: int = 0
    cached_input_tokens: int = 0
    """These are counted in `input_tokens` too."""
    output_tokens: int = 0
    reasoning_tokens: int = 0
    """These are counted in `output_tokens` too."""
    cost_usd: float | None = None
    """It is None where the price is unknown."""


class Call(Usage):
    agent: Agent
    model: str
    seconds: float
    result: str
    """It is `answered`, or says why the answer was of no use."""


class Total(Usage):
    calls: int


class Accounts(Value):
    """Every call in the log, over all starts. An answer from the cache made none."""

    total: Total
    by_agent: dict[Agent, Total]
    calls: tuple[Call, ...]
    unanswered: Total
    """This is the most that the calls with no answer may have cost. It is not in the total, but counts against caps."""


def cost_of(costs: Iterable[float | None]) -> float | None:
    """Returns the sum, or None if any part is unknown."""
    parts = list(costs)
    if None in parts:
        return None
    return sum(filter(None, parts))


def accounts_of(calls: Sequence[Call], unanswered: Sequence[Usage]) -> Accounts:
    by_agent = {agent: [call for call in calls if call.agent is agent] for agent in Agent}
    return Accounts(
        total=_total(calls),
        by_agent={agent: _total(own) for agent, own in by_agent.items() if own},
        calls=tuple(calls),
        unanswered=_total(unanswered),
    )


def _total(calls: Sequence[Usage]) -> Total:
    tokens = {name: sum(getattr(call, name) for call in calls) for name in Usage.model_fields if "tokens" in name}
    return Total(calls=len(calls), cost_usd=cost_of(call.cost_usd for call in calls), **tokens)
