"""What the event log holds. Users keep these logs: change a field only with a new format and a migration."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from scoring.coverage import CoverageMap, CoverageRun
from scoring.experiments import Stub
from scoring.inventory import Inventory
from scoring.judging.accounts import Call
from scoring.judging.briefs import Contract
from scoring.judging.opinions import Opinion
from scoring.mutation.mutants import MutationPlan, MutationPolicy
from scoring.mutation.pairs import ControlRun, MutantRun
from scoring.report.scope import Scope
from scoring.runs import Engine, Outcome, Run
from scoring.source import SourceModel
from scoring.static.facts import StaticResult
from scoring.trace import TracedRun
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
    stubs: tuple[Stub, ...]
    headless: bool


class ModelConditions(Value):
    """All that decides a model's answer besides the prompt."""

    name: str
    base_url: str | None
    max_output_tokens: int
    reasoning_effort: str | None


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
    model: ModelConditions | None
    contracts: dict[str, Contract]
    """The user's own, by suite key."""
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

    @property
    def provisional(self) -> bool:
        """It stands only until the next start, which tries the job again."""
        return self.run is not None and self.run.outcome is Outcome.ENV_ERROR


class Judged(Answer):
    kind: Literal["judged"] = "judged"
    result: Opinion
    calls: tuple[Call, ...] = ()

    @property
    def provisional(self) -> bool:
        return self.result.no_answer is not None


class JobDeferred(Answer):
    """Not an answer to the job, which stays pending, but the end of it for this start."""

    kind: Literal["job_deferred"] = "job_deferred"
    reason: str
    calls: tuple[Call, ...] = ()

    @property
    def provisional(self) -> bool:
        return True


class StaticChecked(Answer):
    kind: Literal["static_checked"] = "static_checked"
    result: StaticResult


class MutantsPlanned(Answer):
    kind: Literal["mutants_planned"] = "mutants_planned"
    result: dict[str, MutationPlan]


class SourceModelled(Answer):
    kind: Literal["source_modelled"] = "source_modelled"
    result: SourceModel


class CoverageMapped(Answer):
    kind: Literal["coverage_mapped"] = "coverage_mapped"
    result: CoverageMap


class CoverageRan(Answer):
    kind: Literal["coverage_ran"] = "coverage_ran"
    result: CoverageRun

    @property
    def run(self) -> Run:
        return self.result.run


class BaselineRan(Answer):
    kind: Literal["baseline_ran"] = "baseline_ran"
    result: TracedRun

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


Analysed = StaticChecked | SourceModelled | MutantsPlanned | CoverageMapped
AnyAnswer = Judged | JobDeferred | Analysed | BaselineRan | CoverageRan | ControlRan | MutantRan
Event = RunStarted | RunEnded | AnyAnswer
EVENTS: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="kind")])
