"""A model's answers by job key, kept across runs in the user's cache folder. Losing it only costs money."""

from contextlib import suppress

from platformdirs import user_cache_path
from pydantic import ValidationError

from bus.files import write_atomically
from scoring.judging.opinions import Opinion


class AnswerCache:
    def __init__(self) -> None:
        self._folder = user_cache_path("e2eval") / "answers"

    def get(self, key: str) -> Opinion | None:
        with suppress(OSError, ValidationError):
            return Opinion.model_validate_json((self._folder / f"{key}.json").read_bytes())
        return None

    def put(self, key: str, opinion: Opinion) -> None:
        with suppress(OSError):
            write_atomically(self._folder / f"{key}.json", opinion.model_dump_json())
