"""The fold: what a log amounts to."""

from typing import Annotated, TypeVar

from pydantic import BaseModel, Field

from actors.events import Answer, AnyAnswer, Event, JobDeferred, Judged, RunEnded, RunStarted
from scoring.judging.accounts import Call

Stamped = TypeVar("Stamped", bound=Event)


class State(BaseModel):
    started: RunStarted | None = None
    ended: RunEnded | None = None
    answers: dict[str, Annotated[AnyAnswer, Field(discriminator="kind")]] = {}
    calls: dict[str, tuple[Call, ...]] = {}
    """By start and job. Money stays spent when an answer is replaced, or no longer wanted."""

    @property
    def current(self) -> RunStarted:
        assert self.started, "every log begins with a start"
        return self.started

    @property
    def is_unfinished(self) -> bool:
        if self.started is None:
            return False
        return not (self.ended and self.ended.start == self.started.start and self.ended.complete)

    def answer(self, key: str) -> Answer | None:
        answer = self.answers.get(key)
        return None if answer and answer.provisional and answer.start < self.current.start else answer


def fold(state: State, event: Event) -> State:
    """Events in any order, or twice, give the same state.

    The state is updated in place and returned, so that the millionth event costs what the first did.
    """
    if isinstance(event, RunStarted):
        state.started = _later(state.started, event)
    elif isinstance(event, RunEnded):
        state.ended = _later(state.ended, event)
    else:
        state.answers[event.key] = _later(state.answers.get(event.key), event)
    if isinstance(event, Judged | JobDeferred) and event.calls:
        state.calls[f"{event.start}:{event.key}"] = event.calls
    return state


def _later(known: Stamped | None, event: Stamped) -> Stamped:
    if known is None or known.start < event.start:
        return event
    if known.start > event.start:
        return known
    return max(known, event, key=lambda either: either.model_dump_json())  # content breaks a tie, as arrival must not
