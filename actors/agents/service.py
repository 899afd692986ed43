"""The connection to a model service: when to try again, how long to wait, and when to give up."""

from collections.abc import Callable
from typing import Any, Self

import anyio
import openai
from openai.types.chat import ChatCompletion

from actors.agents.ledger import Tab
from actors.events import ModelConditions

MOST_FAILURES = 3
MOST_RATE_LIMITS = 8
FIRST_BACKOFF = 0.5
LONGEST_WAIT = 120
# So many requests given up in a row mean that the service is down, not that they were odd.
REQUESTS_BEFORE_GIVING_UP = 3
NO_CREDIT = (
    "insufficient_quota",
    "credit_balance_exhausted",
    "billing_not_active",
    "organization_usage_limit_exceeded",
)
TOO_LONG = ("context_length_exceeded", "exceed_context_size_error", "string_above_max_length")


class OutageError(Exception):
    """The job stays pending. The message has the cause and the cure."""


class PromptTooLongError(Exception):
    pass


class Service:
    def __init__(
        self, model: ModelConditions, *, api_key: str, timeout: float, at_once: int, announce: Callable[[str], None]
    ) -> None:
        self.model, self._timeout, self._announce = model, timeout, announce
        self._client = openai.AsyncOpenAI(api_key=api_key, base_url=model.base_url, max_retries=0, timeout=None)
        self._places = anyio.Semaphore(at_once)
        self._not_before = 0.0
        self._given_up_in_a_row = 0
        self._down: str | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        with anyio.CancelScope(shield=True):
            await self._client.close()

    async def complete(self, request: dict[str, Any], tab: Tab) -> ChatCompletion:
        """Once the service is known to be down, this raises OutageError without asking it. It leaves the tab open."""
        failures = rate_limits = 0
        async with self._places:
            while True:
                while (wait := self._not_before - anyio.current_time()) > 0 and not self._down:  # noqa: ASYNC110 - it can move
                    await anyio.sleep(wait)
                if self._down:
                    raise OutageError(self._down)
                await tab.open()
                try:
                    return await self._send(request)
                except openai.RateLimitError as error:
                    await tab.close(None)
                    rate_limits += 1
                    self._back_off(error, rate_limits)
                except (openai.APIError, TimeoutError, ValueError) as error:
                    if _was_not_taken(error):
                        await tab.close(None)
                    else:
                        tab.abandon()
                    failures += 1
                    self._raise_unless_worth_retrying(error, failures)
                    await anyio.sleep(FIRST_BACKOFF * 2 ** (failures - 1))

    async def _send(self, request: dict[str, Any]) -> ChatCompletion:
        with anyio.fail_after(self._timeout):  # the SDK's own timeout starts again with every byte
            completion = await self._client.chat.completions.create(model=self.model.name, **request)
        if not isinstance(completion, ChatCompletion) or not completion.choices:
            raise ValueError("not a chat completion")
        self._given_up_in_a_row = 0
        return completion

    def _back_off(self, error: openai.RateLimitError, attempt: int) -> None:
        """A rate limit is the account's, so every call waits."""
        if error.type in NO_CREDIT or error.code in NO_CREDIT or str(error.code).endswith("_spend_limit_exceeded"):
            raise self._give_up("The account's credit is spent. Add credit or raise its limit", for_all=True)
        wait = _asked_wait(error) or FIRST_BACKOFF * 2**attempt
        if attempt >= MOST_RATE_LIMITS or wait > LONGEST_WAIT:
            raise self._give_up("The service keeps limiting the rate. Wait, or lower --model-concurrency", for_all=True)
        self._not_before = max(self._not_before, anyio.current_time() + wait)

    def _raise_unless_worth_retrying(self, error: Exception, attempt: int) -> None:
        place = self._client.base_url
        if isinstance(error, openai.APIStatusError) and error.status_code < 500 and error.status_code not in (408, 409):
            if (
                error.code in TOO_LONG
                or error.type in TOO_LONG
                or error.status_code == 413
                or "context length" in error.message
            ):
                raise PromptTooLongError
            raise self._give_up(
                self._refusal(error), for_all=error.status_code in (401, 403, 404)
            )  # others may be one prompt's
        if attempt < MOST_FAILURES:
            return
        if isinstance(error, TimeoutError):
            raise self._give_up(f"{place} gave no answer in {self._timeout:g} s. Raise --timeout if it is only slow")
        if isinstance(error, openai.APIConnectionError):
            raise self._give_up(f"Cannot reach {place}. Check that it is running, and --base-url", for_all=True)
        if isinstance(error, openai.APIStatusError):
            raise self._give_up(f"{place} keeps failing with status {error.status_code}. Wait for it to recover")
        raise self._give_up(f"{place} does not answer as Chat Completions does. Check --base-url")

    def _refusal(self, error: openai.APIStatusError) -> str:
        if error.status_code in (401, 403):  # the body may repeat the key
            return f"The service rejects the API key (status {error.status_code}). Set OPENAI_API_KEY to a valid one"
        if error.status_code == 404 or error.code == "model_not_found":
            return f"{self._client.base_url} has no model {self.model.name!r}. Check --model and --base-url"
        said = error.body.get("message") if isinstance(error.body, dict) else error.message
        said = str(said).replace(self._client.api_key, "[key]")[:300]
        return f"The service refuses the request (status {error.status_code}: {said}). Change that setting"

    def _give_up(self, cause_and_cure: str, *, for_all: bool = False) -> OutageError:
        reason = f"{cause_and_cure}, then add --resume."
        self._given_up_in_a_row += 1
        if self._down is None and (for_all or self._given_up_in_a_row >= REQUESTS_BEFORE_GIVING_UP):
            self._down = reason
            self._announce(reason)
        return OutageError(reason)


def _was_not_taken(error: Exception) -> bool:
    """After a gateway's error or a lost connection, the model may have done the work all the same."""
    if isinstance(error, openai.APIStatusError):
        return error.status_code not in (408, 502, 504)
    return type(error.__cause__).__name__ in ("ConnectError", "ConnectTimeout")


def _asked_wait(error: openai.RateLimitError) -> float | None:
    for header, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        try:
            return float(error.response.headers[header]) / per_second
        except (KeyError, ValueError):
            continue
    return None
