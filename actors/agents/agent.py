"""One agent: asks the model, checks its quotes, and accounts for every call."""

import anyio
from openai.types.chat import ChatCompletion
from pydantic import ValidationError
from pydantic_core import to_json

from actors.agents.answers import FORMATS, schema_of
from actors.agents.cache import AnswerCache
from actors.agents.ledger import Ledger, Tab
from actors.agents.messages import system_prompt, user_message
from actors.agents.service import OutageError, PromptTooLongError, Service
from actors.events import JobDeferred, Judged
from actors.jobs import AskModel
from bus.actor import Actor
from bus.broker import Bus
from bus.budget import BudgetSpentError
from scoring.judging.accounts import Call, cost_of
from scoring.judging.briefs import Agent, Brief
from scoring.judging.opinions import Opinion
from scoring.judging.validation import validate

ATTEMPTS = 3
# What a chat template may add to the messages.
FRAMING_TOKENS = 200
# Text has about four characters to a token. Far more than that, and the server dropped part of the prompt.
MOST_CHARACTERS_PER_TOKEN = 8
NO_ANSWER = {
    "refused": "The model refused to answer.",
    "cut_off": "The model's answer was cut off. Raise --max-output-tokens.",
    "malformed": "The model's answer was not in the required format.",
    "prompt_too_long": "The prompt does not fit the model's context. Use a model with a larger one.",
}


class ModelAgent(Actor[AskModel]):
    def __init__(
        self,
        bus: Bus,
        agent: Agent,
        service: Service,
        *,
        at_once: int,
        ledger: Ledger,
        cache: AnswerCache | None,
    ) -> None:
        super().__init__(bus, AskModel, at_once=at_once)
        self._agent, self._service, self._ledger, self._cache = agent, service, ledger, cache
        self._model = service.model

    def accepts(self, request: AskModel) -> bool:
        return request.agent is self._agent

    async def answer(self, request: AskModel) -> Judged | JobDeferred:
        if self._cache and (cached := self._cache.get(request.key)):
            return Judged(key=request.key, start=request.start, result=cached)
        brief, calls = request.brief(), list[Call]()
        try:
            opinion = await self._ask(brief, calls, request.rank)
        except OutageError as outage:
            return JobDeferred(key=request.key, start=request.start, reason=str(outage))
        except BudgetSpentError as cap:
            return JobDeferred(key=request.key, start=request.start, reason=f"{cap} is spent.", budget=str(cap))
        opinion = validate(opinion, brief).model_copy(update={"cost_usd": cost_of(call.cost_usd for call in calls)})
        if self._cache and not opinion.no_answer:
            self._cache.put(request.key, opinion)
        return Judged(key=request.key, start=request.start, result=opinion)

    async def _ask(self, brief: Brief, calls: list[Call], rank: int) -> Opinion:
        """Adds each call to `calls`."""
        messages = {"system": system_prompt(self._agent, self._model.prompts), "user": user_message(brief)}
        room, result = self._model.max_output_tokens, "malformed"
        for _ in range(ATTEMPTS):
            started, request = anyio.current_time(), self._request(brief, messages, room)
            # No token is shorter than a byte.
            worst = self._ledger.tariff.worst(len(to_json(request)) + FRAMING_TOKENS, room)
            tab = Tab(self._ledger, worst, rank=rank)
            try:
                completion = await self._service.complete(request, tab)
            except PromptTooLongError:
                return Opinion(no_answer=NO_ANSWER["prompt_too_long"])
            usage = self._ledger.tariff.priced(completion.usage)
            was_cut = (
                0 < usage.input_tokens * MOST_CHARACTERS_PER_TOKEN < len(" ".join(" ".join(messages.values()).split()))
            )
            answer = "prompt_too_long" if was_cut else self._read(completion)
            result = answer if isinstance(answer, str) else "answered"
            seconds = anyio.current_time() - started
            calls.append(Call(**dict(usage), agent=self._agent, model=self._model.name, seconds=seconds, result=result))
            await tab.close(calls[-1])
            if isinstance(answer, Opinion):
                return answer
            if was_cut:
                break
            room *= 2 if result == "cut_off" else 1
        return Opinion(no_answer=NO_ANSWER[result])

    def _request(self, brief: Brief, messages: dict[str, str], room: int) -> dict[str, object]:
        is_elsewhere = "//api.openai.com" not in (self._model.base_url or "//api.openai.com")
        schema = schema_of(self._agent, behaviors=len(brief.contract), bound_strings=is_elsewhere)
        effort = {"reasoning_effort": self._model.reasoning_effort} if self._model.reasoning_effort else {}
        return {
            "messages": [{"role": role, "content": content} for role, content in messages.items()],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": self._agent, "schema": schema, "strict": True},
            },
            "max_completion_tokens": room,
            **effort,
        }

    def _read(self, completion: ChatCompletion) -> Opinion | str:
        """The opinion, or a key of NO_ANSWER."""
        choice = completion.choices[0]
        if getattr(choice.message, "refusal", None) or choice.finish_reason == "content_filter":
            return "refused"
        if choice.finish_reason == "length":
            return "cut_off"
        try:
            return FORMATS[self._agent].model_validate_json(getattr(choice.message, "content", None) or "").opinion()
        except ValidationError:
            return "malformed"
