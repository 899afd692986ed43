"""Reads a service's reply. Any part of it may be missing or oddly shaped, whatever the SDK's types say."""

import math
from typing import NamedTuple


class Tokens(NamedTuple):
    read: int
    cached: int
    cache_writes: int
    written: int
    """Counts all output that is billed, reasoning included."""
    reasoning: int


class Reply(NamedTuple):
    text: str
    is_refusal: bool
    is_cut_off: bool
    tokens: Tokens | None
    """This is None if the service did not count them."""


def part_of(value: object, *path: str | int) -> object:
    """Returns what parsed JSON holds at that path, or None."""
    for step in path:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and step < len(value):
            value = value[step]
        else:
            return None
    return value


def read_reply(body: object) -> Reply:
    """Raises ValueError if it is no chat completion at all. One without a usable choice has no text."""
    if not isinstance(body, dict) or not body.keys() & {"choices", "usage"}:
        raise ValueError("not a chat completion")
    message = part_of(body, "choices", 0, "message")
    ending = str(part_of(body, "choices", 0, "finish_reason"))
    return Reply(
        text=_text(part_of(message, "content")),
        is_refusal=bool(part_of(message, "refusal")) or ending.startswith(("content_filter", "refusal")),
        is_cut_off=ending == "length",
        tokens=_tokens(body.get("usage")),
    )


def _text(content: object) -> str:
    if isinstance(content, str):
        return content
    if isinstance(content, list):  # some services send the thinking and the answer as parts
        texts = (part_of(part, "text") for part in content)
        return "".join(text for text in texts if isinstance(text, str))
    return ""


def _tokens(usage: object) -> Tokens | None:
    read = _count(usage, "prompt_tokens")
    shown = _count(usage, "completion_tokens")
    total = _count(usage, "total_tokens")
    if not read or not (shown or total):
        return None
    # Gemini bills its thinking, but counts it only in the total.
    written = max(shown, total - read)
    reasoning = max(_count(usage, "completion_tokens_details", "reasoning_tokens"), written - shown)
    cached = min(read, _count(usage, "prompt_tokens_details", "cached_tokens"))
    cache_writes = min(read - cached, _count(usage, "prompt_tokens_details", "cache_write_tokens"))
    return Tokens(read, cached, cache_writes, written, min(written, reasoning))


def _count(usage: object, *path: str) -> int:
    """Returns the count at that path, or 0 for anything that is no count."""
    try:
        number = float(str(part_of(usage, *path)))
    except ValueError:
        return 0
    if not math.isfinite(number) or number < 0:
        return 0
    return int(number)
