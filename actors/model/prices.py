"""Works out what a call's tokens cost, in dollars."""

from dataclasses import dataclass
from typing import NamedTuple

from genai_prices import Usage as PricedUsage
from genai_prices import calc_price

from actors.model.replies import Tokens
from scoring.model.accounts import Usage


class Prices(NamedTuple):
    """Holds the user's own prices, in dollars for a million tokens."""

    input: float
    cached_input: float
    output: float


@dataclass(frozen=True)
class Tariff:
    model: str
    own: Prices | None

    def priced(self, tokens: Tokens | None) -> Usage:
        if tokens is None:
            return Usage()
        return Usage(
            input_tokens=tokens.read,
            cached_input_tokens=tokens.cached,
            output_tokens=tokens.written,
            reasoning_tokens=tokens.reasoning,
            cost_usd=self.cost(tokens.read, tokens.written, cached=tokens.cached, cache_writes=tokens.cache_writes),
        )

    def worst(self, read: int, written: int) -> Usage:
        """Returns the usage with all of the input at the dearest of its rates."""
        costs = (
            self.cost(read, written),
            self.cost(read, written, cached=read),
            self.cost(read, written, cache_writes=read),
        )
        dearest = None
        if None not in costs:
            dearest = max(cost or 0 for cost in costs)
        return Usage(input_tokens=read, output_tokens=written, cost_usd=dearest)

    def cost(self, read: int, written: int, *, cached: int = 0, cache_writes: int = 0) -> float | None:
        """Returns the cost in dollars, or None where the price is unknown."""
        if self.own:
            return ((read - cached) * self.own.input + cached * self.own.cached_input + written * self.own.output) / 1e6
        tokens = PricedUsage(
            input_tokens=read, cache_read_tokens=cached, cache_write_tokens=cache_writes, output_tokens=written
        )
        try:
            return float(calc_price(tokens, self.model).total_price)
        except LookupError:
            return None
