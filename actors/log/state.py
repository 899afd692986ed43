"""Folds a log's events into the state that they amount to."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol, TypeVar, runtime_checkable

from pydantic import BaseModel, Field

from actors.log.events import Answer, AnyAnswer, CallEnded, CallSent, Event, RunEnded, RunStarted
from actors.log.keys import Keys
from actors.log.older_logs import versions_of_format_1
from scoring.model.accounts import Usage
from scoring.model.applications import Application
from scoring.model.inventory import Test
from scoring.model.mutants import MutationPlan
from scoring.model.recording import Served
from scoring.scores.choosing import ReachedMutants
from scoring.scores.evidence import SourceEvidence

Stamped = TypeVar("Stamped", bound=RunStarted | RunEnded | AnyAnswer)


@runtime_checkable
class Answers(Protocol):
    """Holds answers by job key. It is a dictionary, or a log's `LoggedAnswers`."""

    def get(self, key: str, /) -> AnyAnswer | None: ...

    def __setitem__(self, key: str, answer: AnyAnswer, /) -> None: ...


@dataclass
class Derived:
    """Keeps what follows from a start and its answers, but is too slow to work out for each test."""

    keys: Keys
    mirror: tuple[str, tuple[Served, ...]] | None = None
    """Holds the key of the mirror's job, and all that the tests' first runs were served."""
    sources: SourceEvidence | None = None
    """It is kept once all of it is in."""
    reach: dict[str, ReachedMutants | None] = field(default_factory=dict)
    chosen_plans: dict[str, MutationPlan] = field(default_factory=dict)
    """Under a cap, these hold what each test's controls have shown, and the mutants chosen for each project."""
    turns: dict[str, list[list[Test]]] = field(default_factory=dict)
    kills: dict[str, frozenset[str]] = field(default_factory=dict)
    """With `--since`, these hold each project's turns, and the mutants that each finished test has killed."""

    @cached_property
    def keys_of_the_patched(self) -> Keys:
        """Returns the keys of a start that has the patched tests in place of its own."""
        started = self.keys.started
        assert started.patched
        inventory = started.inventory.changed(tests=started.patched.inventory.tests)
        scope = started.scope.changed(is_quick=False)
        return Keys(started.model_copy(update={"inventory": inventory, "scope": scope}), self.keys.versions)


class State(BaseModel, arbitrary_types_allowed=True):
    started: RunStarted | None = None
    ended: RunEnded | None = None
    answers: Answers = Field(default_factory=dict[str, AnyAnswer], exclude=True)
    calls_sent: dict[str, CallSent] = {}
    calls_ended: dict[str, CallEnded] = {}
    """Money stays spent when an answer is replaced, or no longer wanted."""
    snapshots: dict[str, Application] = Field(default_factory=dict, exclude=True)
    """While a start works, its jobs use these copies in place of the inventory's applications."""
    patched_snapshots: dict[str, Application] = Field(default_factory=dict, exclude=True)
    last_derived: Derived | None = Field(default=None, exclude=True)

    @property
    def derived(self) -> Derived:
        started = self.current
        if self.last_derived is None or self.last_derived.keys.started is not started:
            versions = started.versions or versions_of_format_1(started, self.answers.get)
            self.last_derived = Derived(Keys(started, versions))
        return self.last_derived

    @property
    def charges(self) -> list[Usage]:
        """Returns what each call counts against a cap."""
        charges = []
        for call_id, sent in self.calls_sent.items():
            if call_id in self.calls_ended:
                charges.append(self.calls_ended[call_id].charge(sent.worst))
            else:
                charges.append(sent.worst)
        return charges

    @property
    def budgets_spent(self) -> tuple[str, ...]:
        if self.ended and self.ended.start == self.current.start:
            return self.ended.budgets_spent
        return ()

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
        if answer and answer.provisional and answer.start < self.current.start:
            return None
        return answer


def fold(state: State, event: Event) -> State:
    """Events in any order, or twice, give the same state.

    The state is updated in place and returned, so that the millionth event costs what the first did.
    """
    if isinstance(event, RunStarted):
        state.started = _later(state.started, event)
    elif isinstance(event, RunEnded):
        state.ended = _later(state.ended, event)
    elif isinstance(event, CallSent):
        state.calls_sent[event.call_id] = event
    elif isinstance(event, CallEnded):
        state.calls_ended[event.call_id] = event
    else:
        state.answers[event.key] = _later(state.answers.get(event.key), event)
    return state


def _later(known: Stamped | None, event: Stamped) -> Stamped:
    if known is None or _recency(known) < _recency(event) or known == event:
        return event
    if _recency(known) > _recency(event):
        return known
    return max(known, event, key=lambda either: either.model_dump_json())  # content breaks a tie, as arrival must not


def _recency(event: RunStarted | RunEnded | AnyAnswer) -> tuple[int, int]:
    if isinstance(event, RunStarted):
        return event.start, event.revision
    return event.start, 0
