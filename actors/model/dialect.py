"""A dialect is the form of request that a service takes. It starts as a guess, and changes as the service objects."""

import json
import re
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any, NamedTuple, Self

from actors.log.events import ModelConditions
from actors.model.problems import Problem
from actors.prompts.answers import schema_of, without_limits
from scoring.model.agents import Agent

REASONING_MODELS = re.compile(r"gpt-([5-9]|\d\d)|o\d")
# OpenAI's reasoning models refuse the old name, Ollama ignores the new one, and Gemini refuses both together.
NEW_CAP = "max_completion_tokens"
OLD_CAP = "max_tokens"
NOT_KNOWN = re.compile("unsupported|not supported|unrecognized|unknown|not permitted|unexpected")
ABOUT_THE_SCHEMA = re.compile("maxitems|maxlength|schema|response_format")


class Schema(IntEnum):
    """Says how the answer's format is asked for, from the strictest way down."""

    WITH_LIMITS = 0
    WITHOUT_LIMITS = 1
    IN_WORDS = 2


class Question(NamedTuple):
    agent: Agent
    system: str
    user: str
    behaviors: int
    """This is the length of the contract."""
    most_tokens: int
    """The answer may take this many tokens at most."""
    spells_out_format: bool = False
    """Says whether the prompt holds the schema too, for a service that takes one and then ignores it."""


@dataclass(frozen=True)
class Dialect:
    model: ModelConditions
    caps: tuple[str, ...]
    """These are the names for the limit on an answer's tokens that the service has not refused. The first is used."""
    schema: Schema = Schema.WITH_LIMITS

    @classmethod
    def usual_for(cls, model: ModelConditions) -> Self:
        if _is_openai(model) or REASONING_MODELS.match(model.name):
            return cls(model, (NEW_CAP, OLD_CAP))
        return cls(model, (OLD_CAP, NEW_CAP))

    @property
    def bounds_strings(self) -> bool:
        return not _is_openai(self.model)

    def request(self, question: Question) -> dict[str, Any]:
        schema = schema_of(question.agent, behaviors=question.behaviors, bound_strings=self.bounds_strings)
        system = question.system
        if question.spells_out_format or self.schema is Schema.IN_WORDS:
            system += f"\nAnswer with nothing but one JSON object that fits this JSON Schema:\n{json.dumps(schema)}"
        request: dict[str, Any] = {
            "messages": [{"role": "system", "content": system}, {"role": "user", "content": question.user}],
            self.caps[0]: question.most_tokens,
        }
        if self.schema is Schema.WITHOUT_LIMITS:
            schema = without_limits(schema)
        if self.schema is not Schema.IN_WORDS:
            wanted = {"name": question.agent, "schema": schema, "strict": True}
            request["response_format"] = {"type": "json_schema", "json_schema": wanted}
        if self.model.reasoning_effort:
            request["reasoning_effort"] = self.model.reasoning_effort
        return request

    def after_refusal(self, problem: Problem) -> Self:
        """Returns the next dialect to try, or this one if the refusal names nothing that could be said another way."""
        if self.caps[0] in problem.words and NOT_KNOWN.search(problem.words) and len(self.caps) > 1:
            return replace(self, caps=self.caps[1:])
        if ABOUT_THE_SCHEMA.search(problem.words) and self.schema is not Schema.IN_WORDS:
            return replace(self, schema=Schema(self.schema + 1))
        return self

    def after_overrun(self) -> Self:
        """Returns the next dialect to try once an answer was longer than its limit."""
        if self.caps == (NEW_CAP, OLD_CAP):
            return replace(self, caps=(OLD_CAP, NEW_CAP))
        return self


def _is_openai(model: ModelConditions) -> bool:
    return model.base_url is None or "//api.openai.com" in model.base_url
