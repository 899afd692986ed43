"""Tells what a service's error means. Services agree on neither the status nor the code, so its words count too."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from enum import Enum, auto

from actors.model.replies import part_of

NO_CREDIT = re.compile(
    "insufficient_quota|credit.balance|billing_not_active|organization_usage_limit_exceeded|_spend_limit_exceeded"
)
TOO_LONG = re.compile(
    "context.(length|size|window)|string_above_max_length|request.too.large|(prompt|input) is too long"
)
FLAGGED = re.compile("content.(filter|policy|management)|moderation|flagged|invalid_prompt")
LONGEST_MESSAGE = 300


class ProblemKind(Enum):
    NO_CREDIT = auto()
    BAD_KEY = auto()
    NO_MODEL = auto()
    RATE_LIMIT = auto()
    SERVER_FAULT = auto()
    TOO_LONG = auto()
    FLAGGED = auto()
    UNSUPPORTED = auto()
    """The service refuses a parameter of the request, which all prompts share."""
    UNEXPLAINED = auto()
    """The refusal may be of this prompt, or of all."""


@dataclass(frozen=True)
class Problem:
    status: int
    code: str
    """Holds the error's code and type."""
    message: str
    wait: float | None
    """The service wants to be asked again after this many seconds."""

    @property
    def words(self) -> str:
        return f"{self.code} {self.message}".lower()

    @property
    def kind(self) -> ProblemKind:
        if self.status == 401 or "invalid_api_key" in self.code:
            return ProblemKind.BAD_KEY
        if self.status == 402 or NO_CREDIT.search(self.words):
            return ProblemKind.NO_CREDIT
        if self.status == 404 or "model_not_found" in self.code:
            return ProblemKind.NO_MODEL
        if self.status == 413 or TOO_LONG.search(self.words):
            return ProblemKind.TOO_LONG
        if self.status == 429:
            return ProblemKind.RATE_LIMIT
        if self.status >= 500 or self.status in (408, 409):
            return ProblemKind.SERVER_FAULT
        if FLAGGED.search(self.words):
            return ProblemKind.FLAGGED
        if "unsupported" in self.code:
            return ProblemKind.UNSUPPORTED
        return ProblemKind.UNEXPLAINED

    def __str__(self) -> str:
        return f"status {self.status}: {self.message[:LONGEST_MESSAGE]}"


def problem_of(status: int, error: object, headers: Mapping[str, str], *, api_key: str) -> Problem:
    """`error` is the reply's error object, or else its whole body. The key is taken out of what it says."""
    error = part_of(error, 0, "error") or error  # Gemini wraps it in a list
    # A router passes on what the model's own service said.
    said = [part_of(error, "message") or error, part_of(error, "metadata", "raw")]
    message = " ".join(str(part) for part in said if part)
    # Only as a word of its own, since the key for a local server may be a single letter.
    message = re.sub(rf"(?<!\w){re.escape(api_key)}(?!\w)", "[key]", message)
    return Problem(
        status=status,
        code=f"{part_of(error, 'code')} {part_of(error, 'type')}",
        message=" ".join(message.encode(errors="replace").decode().split()),
        wait=_asked_wait(headers),
    )


def _asked_wait(headers: Mapping[str, str]) -> float | None:
    for header, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            seconds = float(headers[header]) / per_second
            if 0 <= seconds < math.inf:
                return seconds
    with suppress(KeyError, ValueError, TypeError):
        return max(0, (parsedate_to_datetime(headers["retry-after"]) - datetime.now(UTC)).total_seconds())
    return None
