"""Dollars for a call's tokens."""

from typing import NamedTuple

from genai_prices import Usage as PricedUsage
from genai_prices import calc_price
from openai.types import CompletionUsage

from scoring.judging.accounts import Usage


class Prices(NamedTuple):
    """The user's own, in dollars for a million tokens."""

    input: float
    cached_input: float
    output: float


def priced_usage(reported: CompletionUsage | None, model: str, own: Prices | None) -> Usage:
    """A server may leave out any part of its usage, whatever the SDK's types say."""
    if reported is None:
        return Usage()
    details = reported.prompt_tokens_details
    read, written = reported.prompt_tokens or 0, reported.completion_tokens or 0
    cached = min(read, getattr(details, "cached_tokens", None) or 0)
    cost: float | None
    if own:
        cost = ((read - cached) * own.input + cached * own.cached_input + written * own.output) / 1e6
    else:
        cache_writes = min(read - cached, getattr(details, "cache_write_tokens", None) or 0)
        tokens = PricedUsage(
            input_tokens=read, cache_read_tokens=cached, cache_write_tokens=cache_writes, output_tokens=written
        )
        cost = _listed_price(tokens, model)
    return Usage(
        input_tokens=read,
        cached_input_tokens=cached,
        output_tokens=written,
        reasoning_tokens=getattr(reported.completion_tokens_details, "reasoning_tokens", None) or 0,
        cost_usd=cost,
    )


def _listed_price(tokens: PricedUsage, model: str) -> float | None:
    try:
        return float(calc_price(tokens, model).total_price)
    except LookupError:
        return None
