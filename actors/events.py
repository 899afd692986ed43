"""What the event log holds. Users keep these logs: change a field only with a new format and a migration."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from scoring.inventory import Inventory
from scoring.mutation.mutants import MutationPlan, MutationPolicy
from scoring.mutation.pairs import ControlRun, MutantRun
from scoring.report.scope import Scope
from scoring.runs import Engine, Run
from scoring.static.facts import StaticResult
from scoring.values import Value

LOG_FORMAT = 1


class BrowserConditions(Value):
    """All that decides a browser job's result besides the test, the application, the engine and the interpreter."""

    chrome_version: str
    headless_shell: bool
    variables: dict[str, str]
    """Those of the environment that step code and pages can tell, such as the time zone."""
    locale: str
    viewport: tuple[int, int]
    offline: bool
    timeout: float
    seed: int


class RunStarted(Value):
    """Each start says in full what is wanted now. Whatever the log already answers is not done again."""

    kind: Literal["run_started"] = "run_started"
    start: int
    run_id: str
    at: datetime
    inventory: Inventory
    scope: Scope
    engine: Engine
    interpreter: str
    """The versions of Python, Behave and Selenium."""
    browser: BrowserConditions | None
    mutation: MutationPolicy | None
    config: dict[str, Any]
    """For the reader; nothing depends on it."""


class RunEnded(Value):
    kind: Literal["run_ended"] = "run_ended"
    start: int
    at: datetime
    complete: bool


class Answer(Value):
    key: str
    """Of the job."""
    start: int

    @property
    def run(self) -> Run | None:
        """The browser run behind the answer, if there was one."""
        return None


class StaticChecked(Answer):
    kind: Literal["static_checked"] = "static_checked"
    result: StaticResult


class MutantsPlanned(Answer):
    kind: Literal["mutants_planned"] = "mutants_planned"
    result: dict[str, MutationPlan]


class BaselineRan(Answer):
    kind: Literal["baseline_ran"] = "baseline_ran"
    result: Run

    @property
    def run(self) -> Run:
        return self.result


class ControlRan(Answer):
    kind: Literal["control_ran"] = "control_ran"
    result: ControlRun

    @property
    def run(self) -> Run:
        return self.result.run


class MutantRan(Answer):
    kind: Literal["mutant_ran"] = "mutant_ran"
    result: MutantRun

    @property
    def run(self) -> Run:
        return self.result.run


AnyAnswer = StaticChecked | MutantsPlanned | BaselineRan | ControlRan | MutantRan
Event = RunStarted | RunEnded | AnyAnswer
EVENTS: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="kind")])
