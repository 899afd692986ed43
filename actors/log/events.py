"""Defines the log's events. Users keep these logs: change a field only with a new format and a migration."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter, model_validator

from actors.log.migrations import upgraded_start
from bus.log import LogFormat
from scoring.model.accounts import Call, Usage
from scoring.model.agents import Contract
from scoring.model.applications import Mirror
from scoring.model.changes import Checkout, Reach
from scoring.model.coverage import CoverageMap, CoverageRun
from scoring.model.experiments import Stub
from scoring.model.extra_work import ExtraWork, PatchedTests
from scoring.model.inventory import Inventory
from scoring.model.mutants import MutationPlan, MutationPolicy
from scoring.model.opinions import Opinion
from scoring.model.pairs import ControlRun, MutantRun
from scoring.model.pictures import PicturePair
from scoring.model.recording import Recording
from scoring.model.runs import Engine, Outcome, Run
from scoring.model.scope import Scope
from scoring.model.source import SourceModel
from scoring.model.sources import ProjectSources, SourcePolicy
from scoring.model.static_facts import StaticResult
from scoring.model.suite_run import SuiteRun
from scoring.model.trace import TracedRun
from scoring.model.values import Value


class BrowserConditions(Value):
    """Holds all that decides a browser job's result, besides the test, application, engine and interpreter."""

    chrome_version: str
    headless_shell: bool
    variables: dict[str, str]
    """These are the environment variables that step code and pages can notice, such as the time zone."""
    locale: str
    viewport: tuple[int, int]
    offline: bool
    timeout: float
    seed: int
    stubs: tuple[Stub, ...]
    headless: bool
    confined: bool
    allowed_ports: tuple[int, ...]
    host: str | None = None
    """This is a hash of how the user's own project is run."""
    outside_files: str | None = None
    """This is a hash of the files outside the application that the settings name."""


class ModelConditions(Value):
    """Holds all that decides a model's answer besides the prompt."""

    name: str
    base_url: str | None
    max_output_tokens: int
    reasoning_effort: str | None
    prompts: dict[str, str] = {}
    """These are the user's own prompts, by name. They take the place of ours."""


class Versions(Value):
    """Holds the version of each part of e2eval that decides answers. See `keys.py`."""

    layout: int
    """This covers what the keys hash, and which jobs a test goes through."""
    static: int
    rules: int
    model: int
    """This covers the message's layout and the validator."""
    engine: int
    source: int
    operators: int
    coverage: int
    inspection: int
    scores: int
    """This covers the way from answers to the report. No key holds it."""
    prompts: dict[str, str] = {}
    """Holds a hash of each agent's prompt and schema."""


class RunStarted(Value):
    """Each start says in full what is wanted now. Whatever the log already answers is not done again."""

    kind: Literal["run_started"] = "run_started"
    start: int
    epoch: int = 1
    """This is the last start that found no unfinished run. A server that is not ours may have changed by then."""
    revision: int = 0
    """A start is recorded again when the suite's own run shows other tests than the files do."""
    versions: Versions | None = None
    """This is None in a start from a log of format 1."""
    run_id: str
    at: datetime
    inventory: Inventory
    extra_work: tuple[ExtraWork, ...] = ()
    patched: PatchedTests | None = None
    """The retrials among the extra work are of these tests."""
    scope: Scope
    engine: Engine
    interpreter: str
    """Names the versions of Python, Behave and Selenium."""
    browser: BrowserConditions | None
    mutation: MutationPolicy | None
    sources: SourcePolicy | None = None
    """It is there where a served project's own sources are instrumented."""
    checkout: Checkout | None = None
    reach: Reach | None = None
    """Both are only for later runs with `--since`. A start with it has the second, and any other the first."""
    model: ModelConditions | None
    contracts: dict[str, Contract]
    """These are the user's own contracts, by suite key."""
    recordings: dict[str, Recording]
    """These are the user's own recordings, by record key."""
    config: dict[str, Any]
    """The settings are kept for the reader; nothing depends on them."""

    @model_validator(mode="before")
    @classmethod
    def _upgraded(cls, content: Any) -> Any:
        return upgraded_start(content)


class RunEnded(Value):
    kind: Literal["run_ended"] = "run_ended"
    start: int
    at: datetime
    complete: bool
    budgets_spent: tuple[str, ...] = ()
    jobs_run: int = 0


class CallSent(Value):
    kind: Literal["call_sent"] = "call_sent"
    call_id: str
    worst: Usage


class CallEnded(Value):
    """A call that was sent and never ended counts at its worst case."""

    kind: Literal["call_ended"] = "call_ended"
    call_id: str
    call: Call | None
    """This is None if the service did not take the request."""

    def charge(self, worst: Usage) -> Usage:
        if self.call is None:
            return Usage(cost_usd=0)
        if not self.call.input_tokens:  # the service did not count them
            return worst
        return self.call


class Answer(Value):
    key: str
    """This is the key of the job that is answered."""
    start: int

    @property
    def run(self) -> Run | None:
        """Returns the browser run behind the answer, if there was one."""
        return None

    @property
    def provisional(self) -> bool:
        """Says whether the answer stands only until the next start, which tries the job again."""
        return self.run is not None and self.run.outcome is Outcome.ENV_ERROR


class Judged(Answer):
    kind: Literal["judged"] = "judged"
    result: Opinion

    @property
    def provisional(self) -> bool:
        return self.result.no_answer is not None


class JobDeferred(Answer):
    """Ends a job for this start without answering it, so the job stays pending."""

    kind: Literal["job_deferred"] = "job_deferred"
    reason: str
    budget: str | None = None
    """This is the flag of the cap that stopped the job. It is None after an outage."""

    @property
    def provisional(self) -> bool:
        return True


class Settled(Answer):
    """A test or a suite had no job left."""

    kind: Literal["settled"] = "settled"


class StaticChecked(Answer):
    kind: Literal["static_checked"] = "static_checked"
    result: StaticResult


class MutantsPlanned(Answer):
    kind: Literal["mutants_planned"] = "mutants_planned"
    result: dict[str, MutationPlan]


class SourceModelled(Answer, ser_json_bytes="base64", val_json_bytes="base64"):
    kind: Literal["source_modelled"] = "source_modelled"
    result: SourceModel
    files: dict[str, bytes] = {}
    """Holds the files with scripts of the application's own, so that reports can show them as they were."""


class SourcesRead(Answer, ser_json_bytes="base64", val_json_bytes="base64"):
    kind: Literal["sources_read"] = "sources_read"
    result: ProjectSources
    files: dict[str, bytes]


class SourceMirrored(Answer):
    kind: Literal["source_mirrored"] = "source_mirrored"
    result: Mirror

    @property
    def provisional(self) -> bool:
        """The run's folder may have moved."""
        return True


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


class SuiteRan(Answer):
    kind: Literal["suite_ran"] = "suite_ran"
    result: SuiteRun

    @property
    def run(self) -> Run:
        return self.result.run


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


class PicturesTaken(Answer):
    kind: Literal["pictures_taken"] = "pictures_taken"
    result: PicturePair | None
    """It is None where the difference did not come about again, or could not be seen."""


Analysed = StaticChecked | SourceMirrored | SourceModelled | SourcesRead | MutantsPlanned | CoverageMapped
Ran = SuiteRan | BaselineRan | CoverageRan | ControlRan | MutantRan
AnyAnswer = Settled | Judged | JobDeferred | Analysed | Ran | PicturesTaken
Event = RunStarted | RunEnded | CallSent | CallEnded | AnyAnswer
EVENTS: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="kind")])


def _key_of(event: Event) -> str | None:
    return event.key if isinstance(event, Answer) else None


# Starts and static results of formats 1 and 2 are upgraded as they are read. Other events are read as they are.
LOG = LogFormat[Event](3, EVENTS, key_of=_key_of)
