"""Keeps a model's answers by prompt: in the run's log, and across runs in the user's cache folder."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from platformdirs import user_cache_path
from pydantic import ValidationError

from actors.log.events import Event, Judged
from actors.log.state import State
from bus.files import write_atomically
from scoring.model.opinions import Opinion


class AnswerCache:
    """Losing the cache folder only costs money."""

    def __init__(
        self, state: State, record: Callable[[Sequence[Event]], Awaitable[None]], *, across_runs: bool
    ) -> None:
        self._state = state
        self._record = record
        self._folder = user_cache_path("e2eval") / "answers" if across_runs else None

    def get(self, key: str) -> Opinion | None:
        logged = self._state.answer(key)
        if isinstance(logged, Judged):
            return logged.result
        if self._folder:
            with suppress(OSError, ValidationError):
                return Opinion.model_validate_json((self._folder / f"{key}.json").read_bytes())
        return None

    async def put(self, key: str, opinion: Opinion) -> None:
        await self._record([Judged(key=key, start=self._state.current.start, result=opinion)])
        if self._folder:
            with suppress(OSError):
                write_atomically(self._folder / f"{key}.json", opinion.model_dump_json())
