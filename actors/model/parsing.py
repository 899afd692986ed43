"""Finds the answer in a model's text, which may wrap it in a code fence, in prose or in its thinking."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from pydantic import ValidationError

from actors.prompts.answers import FORMATS
from scoring.model.agents import Agent
from scoring.model.opinions import Opinion

THINKING = re.compile(r"\A\s*<(think|thinking|thought)>.*?(</\1>|\Z)", re.DOTALL)
OBJECT_START = re.compile(r'\{\s*"')


def opinion_in(text: str, agent: Agent, *, bound_strings: bool) -> Opinion | None:
    """Returns the text's one answer in the agent's format, or None. Of two, either might be a quotation."""
    found: list[Opinion] = []
    for candidate in _objects_in(THINKING.sub("", text)):
        with suppress(ValidationError):
            answer = FORMATS[agent].model_validate_json(candidate, context={"bound_strings": bound_strings})
            found.append(answer.opinion())
    if found and all(opinion == found[0] for opinion in found):
        return found[0]
    return None


def _objects_in(text: str) -> Iterator[bytes]:
    """Yields the outermost JSON objects."""
    decoder = json.JSONDecoder()
    end = 0
    for brace in OBJECT_START.finditer(text):
        if brace.start() < end:
            continue
        try:
            _, end = decoder.raw_decode(text, brace.start())
        except ValueError:
            continue
        except RecursionError:
            return
        yield text[brace.start() : end].encode(errors="replace")
