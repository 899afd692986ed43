"""An agent asks the model, checks its quotes, and accounts for every call."""

import anyio
from pydantic_core import to_json

from actors.jobs import AskModel
from actors.log.events import JobDeferred, Judged
from actors.log.keys import prompt_key
from actors.model.cache import AnswerCache
from actors.model.dialect import Question
from actors.model.parsing import opinion_in
from actors.model.problems import Problem, ProblemKind
from actors.model.replies import Reply
from actors.model.service import OutageError, ProblemError, Service
from actors.model.spending import OpenCall, Spending
from actors.model.usefulness import Usefulness
from actors.prompts.messages import system_prompt, user_message
from bus.actor import Actor
from bus.broker import Bus
from bus.budget import BudgetSpentError
from scoring.judging.briefs import Brief
from scoring.judging.validation import validate
from scoring.model.accounts import Call, cost_of
from scoring.model.agents import Agent
from scoring.model.opinions import Opinion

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
# The results that other settings would cure for every prompt.
CURES = {"cut_off": "Raise --max-output-tokens", "malformed": "Choose a --model that can keep to a JSON schema"}
HARMLESS_PROMPT = "There is nothing to read this time. Give the shortest answer that fits the format."


class ModelAgent(Actor[AskModel]):
    def __init__(
        self,
        bus: Bus,
        agent: Agent,
        service: Service,
        *,
        at_once: int,
        spending: Spending,
        cache: AnswerCache,
        usefulness: Usefulness,
    ) -> None:
        super().__init__(bus, AskModel, at_once=at_once)
        self._agent = agent
        self._service = service
        self._spending = spending
        self._cache = cache
        self._model = service.model
        self._usefulness = usefulness

    def accepts(self, request: AskModel) -> bool:
        return request.agent is self._agent

    async def answer(self, request: AskModel) -> Judged | JobDeferred:
        brief = request.brief()
        calls: list[Call] = []
        key = prompt_key(self._model, self._agent, user_message(brief), request.repeat)
        known = self._cache.get(key)
        if known:
            self._usefulness.has_answered = True
            return Judged(key=request.key, start=request.start, result=known)
        try:
            opinion = await self._ask(brief, calls, request.rank)
        except OutageError as outage:
            return JobDeferred(key=request.key, start=request.start, reason=str(outage))
        except BudgetSpentError as cap:
            return JobDeferred(key=request.key, start=request.start, reason=f"{cap} is spent.", budget=str(cap))
        opinion = validate(opinion, brief).model_copy(update={"cost_usd": cost_of(call.cost_usd for call in calls)})
        if not opinion.no_answer:
            await self._cache.put(key, opinion)
        return Judged(key=request.key, start=request.start, result=opinion)

    async def _ask(self, brief: Brief, calls: list[Call], rank: int) -> Opinion:
        """Adds each call to `calls`."""
        question = Question(
            agent=self._agent,
            system=system_prompt(self._agent, self._model.prompts),
            user=user_message(brief),
            behaviors=len(brief.contract),
            most_tokens=self._model.max_output_tokens,
        )
        result = "malformed"
        for _ in range(ATTEMPTS):
            try:
                answer = await self._call(question, calls, rank)
            except ProblemError as refusal:
                return Opinion(no_answer=await self._why_refused(refusal.problem, question, calls, rank))
            if isinstance(answer, Opinion):
                self._usefulness.has_answered = True
                return answer
            result = answer
            if result == "prompt_too_long":
                break
            if result == "cut_off":
                question = question._replace(most_tokens=2 * question.most_tokens)
            if result == "malformed":
                question = question._replace(spells_out_format=True)
        if result in CURES:
            self._usefulness.failed_for.add(self._agent)
            if self._usefulness.is_hopeless:
                cause = "Every paid call has ended without a usable answer, so no more are made"
                raise self._service.give_up(f"{cause}. {CURES[result]}", for_all=True)
        return Opinion(no_answer=NO_ANSWER[result])

    async def _why_refused(self, problem: Problem, question: Question, calls: list[Call], rank: int) -> str:
        """Raises OutageError if the service would refuse any other prompt as well."""
        if problem.kind is ProblemKind.UNEXPLAINED:
            harmless = question._replace(user=HARMLESS_PROMPT, most_tokens=self._model.max_output_tokens)
            try:
                await self._call(harmless, calls, rank)
            except ProblemError as refusal:
                raise self._give_up_over(refusal.problem) from refusal
        if problem.kind is ProblemKind.UNSUPPORTED:
            raise self._give_up_over(problem)
        if problem.kind is ProblemKind.TOO_LONG and problem.status == 429:
            return "The request does not fit the account's rate limit. Raise that, or lower --max-output-tokens."
        if problem.kind is ProblemKind.TOO_LONG:
            return NO_ANSWER["prompt_too_long"]
        return f"The service refused this prompt ({problem}). Reword the test, or use another service."

    def _give_up_over(self, problem: Problem) -> OutageError:
        cure = "Check OPENAI_API_KEY, --model and --base-url"
        if "reasoning" in problem.words:
            cure = "Change --reasoning-effort"
        elif "_tokens" in problem.words:
            cure = "Change --max-output-tokens"
        return self._service.give_up(f"The service refuses every request ({problem}). {cure}", for_all=True)

    async def _call(self, question: Question, calls: list[Call], rank: int) -> Opinion | str:
        """Makes one paid call. Returns the opinion, or a key of NO_ANSWER."""
        started = anyio.current_time()
        reply, open_call = await self._send(question, rank)
        with open_call.abandoned_on_a_crash():
            answer = self._read(reply, question)
            usage = self._spending.tariff.priced(reply.tokens)
        if question.user == HARMLESS_PROMPT:
            result = "probe"
        elif isinstance(answer, str):
            result = answer
        else:
            result = "answered"
        if usage.output_tokens > question.most_tokens:
            self._spending.overrun = max(self._spending.overrun, usage.output_tokens - question.most_tokens)
            self._service.dialect = self._service.dialect.after_overrun()
        seconds = anyio.current_time() - started
        calls.append(Call(**dict(usage), agent=self._agent, model=self._model.name, seconds=seconds, result=result))
        await open_call.close(calls[-1])
        return answer

    async def _send(self, question: Question, rank: int) -> tuple[Reply, OpenCall]:
        """Tries one dialect after another, for as long as the service objects to the form of the request."""
        while True:
            dialect = self._service.dialect
            request = dialect.request(question)
            # No token is shorter than a byte.
            most_read = len(to_json(request)) + FRAMING_TOKENS
            worst = self._spending.tariff.worst(most_read, question.most_tokens + self._spending.overrun)
            open_call = OpenCall(self._spending, worst, rank=rank)
            try:
                with open_call.abandoned_on_a_crash():
                    return await self._service.complete(request, open_call), open_call
            except ProblemError as refusal:
                if refusal.problem.kind not in (ProblemKind.UNSUPPORTED, ProblemKind.UNEXPLAINED):
                    raise
                if self._service.dialect == dialect:  # otherwise another call has learnt better meanwhile
                    self._service.dialect = dialect.after_refusal(refusal.problem)
                if self._service.dialect == dialect:
                    raise

    def _read(self, reply: Reply, question: Question) -> Opinion | str:
        characters = len(" ".join(f"{question.system} {question.user}".split()))
        if reply.tokens and reply.tokens.read * MOST_CHARACTERS_PER_TOKEN < characters:
            return "prompt_too_long"
        if reply.is_refusal:
            return "refused"
        if reply.is_cut_off:
            return "cut_off"
        return opinion_in(reply.text, self._agent, bound_strings=self._service.dialect.bounds_strings) or "malformed"
