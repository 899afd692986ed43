"""Connects to a model service, and decides when to try again, how long to wait, and when to give up."""

import json
from collections.abc import Callable
from typing import Any, Self

import anyio
import openai

from actors.log.events import ModelConditions
from actors.model.deadlines import Deadlines
from actors.model.dialect import Dialect
from actors.model.problems import Problem, ProblemKind, problem_of
from actors.model.replies import Reply, part_of, read_reply
from actors.model.spending import OpenCall

MOST_FAILURES = 3
MOST_RATE_LIMITS = 8
FIRST_BACKOFF = 0.5
LONGEST_WAIT = 120
# So many requests given up in a row mean that the service is down, not that they were odd.
REQUESTS_BEFORE_GIVING_UP = 3
# After a gateway's error, the model may have done the work all the same.
MAY_BE_BILLED = (408, 502, 504)


class OutageError(Exception):
    """The job stays pending. The message has the cause and the cure."""


class ProblemError(Exception):
    """The service answered with an error."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(str(problem))
        self.problem = problem


class Service:
    def __init__(
        self, model: ModelConditions, *, api_key: str, timeout: float, at_once: int, announce: Callable[[str], None]
    ) -> None:
        self.model = model
        self._timeout = timeout
        self._announce = announce
        self.dialect = Dialect.usual_for(model)
        self._client = openai.AsyncOpenAI(api_key=api_key, base_url=model.base_url, max_retries=0, timeout=None)
        self._slots = anyio.Semaphore(at_once)
        self._deadlines = Deadlines(timeout, at_once=at_once)
        self._not_before = 0.0
        self._given_up_in_a_row = 0
        self._why_down: str | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        with anyio.CancelScope(shield=True):
            await self._client.close()

    async def complete(self, request: dict[str, Any], open_call: OpenCall) -> Reply:
        """Leaves the call open. Raises ProblemError if this request is refused and another might be taken.

        Once the service is known to be down, this raises OutageError without asking it.
        """
        failures = 0
        waits = 0
        async with self._slots:
            while True:
                await self._wait_for_backoff()
                await open_call.open()
                try:
                    return await self._send(request)
                except ProblemError as error:
                    problem = error.problem
                    await _end_unanswered(open_call, may_be_billed=problem.status in MAY_BE_BILLED)
                    self._raise_if_all_are_refused(problem)
                    if problem.kind not in (ProblemKind.RATE_LIMIT, ProblemKind.SERVER_FAULT):
                        raise
                    if problem.kind is ProblemKind.RATE_LIMIT or problem.wait is not None:
                        waits += 1
                        self._back_off(problem, waits)
                        continue
                    failure: Exception = error
                except (openai.APIError, TimeoutError, ValueError, RecursionError) as error:
                    was_sent = type(error.__cause__).__name__ not in ("ConnectError", "ConnectTimeout")
                    await _end_unanswered(open_call, may_be_billed=was_sent)
                    failure = error
                failures += 1
                if failures == MOST_FAILURES:
                    raise self._outage_after(failure)
                await anyio.sleep(FIRST_BACKOFF * 2 ** (failures - 1))

    def give_up(self, cause_and_cure: str, *, for_all: bool = False) -> OutageError:
        """Returns the error to raise. With `for_all`, or after several in a row, no more calls are made."""
        reason = f"{cause_and_cure}, then add --resume."
        self._given_up_in_a_row += 1
        if self._why_down is None and (for_all or self._given_up_in_a_row >= REQUESTS_BEFORE_GIVING_UP):
            self._why_down = reason
            self._announce(reason)
        return OutageError(reason)

    async def _wait_for_backoff(self) -> None:
        while self._not_before > anyio.current_time() and not self._why_down:  # noqa: ASYNC110 - it can move
            await anyio.sleep_until(self._not_before)
        if self._why_down:
            raise OutageError(self._why_down)

    async def _send(self, request: dict[str, Any]) -> Reply:
        key = self._client.api_key
        try:
            with self._deadlines.timed():  # the SDK's own timeout starts again with every byte
                raw = await self._client.chat.completions.with_raw_response.create(model=self.model.name, **request)
        except openai.APIStatusError as error:
            raise ProblemError(
                problem_of(error.status_code, error.body, error.response.headers, api_key=key)
            ) from error
        body = json.loads(raw.text)
        # A router has sent its 200 by the time that the model's own service fails.
        late_error = part_of(body, "error") or part_of(body, "choices", 0, "error")
        if late_error:
            status = part_of(late_error, "code")
            if not isinstance(status, int) or not 400 <= status < 600:
                status = 502
            raise ProblemError(problem_of(status, late_error, raw.headers, api_key=key))
        reply = read_reply(body)
        self._given_up_in_a_row = 0
        return reply

    def _raise_if_all_are_refused(self, problem: Problem) -> None:
        causes = {
            ProblemKind.NO_CREDIT: "The account's credit is spent. Add credit or raise its limit",
            # The service's own words may repeat part of the key.
            ProblemKind.BAD_KEY: "The service rejects the API key. Set OPENAI_API_KEY to a valid one",
            ProblemKind.NO_MODEL: (
                f"{self._client.base_url} has no model {self.model.name!r}. Check --model and --base-url"
            ),
        }
        if problem.kind in causes:
            raise self.give_up(causes[problem.kind], for_all=True)

    def _back_off(self, problem: Problem, attempt: int) -> None:
        """A rate limit is the account's and an overload the service's, so every call waits."""
        wait = problem.wait or FIRST_BACKOFF * 2**attempt
        if attempt < MOST_RATE_LIMITS and wait <= LONGEST_WAIT:
            self._not_before = max(self._not_before, anyio.current_time() + wait)
        elif problem.kind is ProblemKind.RATE_LIMIT:
            raise self.give_up("The service keeps limiting the rate. Wait, or lower --model-concurrency", for_all=True)
        else:
            raise self.give_up(f"The service is unavailable ({problem}). Wait for it to recover", for_all=True)

    def _outage_after(self, error: Exception) -> OutageError:
        place = self._client.base_url
        if isinstance(error, TimeoutError):
            cure = "Raise --timeout or lower --model-concurrency if it is only slow"
            return self.give_up(f"{place} gave no answer in {self._timeout:g} s. {cure}")
        if isinstance(error, openai.APIConnectionError):
            return self.give_up(f"Cannot reach {place}. Check that it is running, and --base-url", for_all=True)
        if isinstance(error, ProblemError):
            return self.give_up(f"{place} keeps failing with status {error.problem.status}. Wait for it to recover")
        return self.give_up(f"{place} does not answer as Chat Completions does. Check --base-url")


async def _end_unanswered(open_call: OpenCall, *, may_be_billed: bool) -> None:
    if may_be_billed:
        open_call.abandon()
    else:
        await open_call.close(None)
