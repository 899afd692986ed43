"""Jobs are the requests that the coordinator publishes. They are derived from the log, so they are not stored."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import ClassVar

from sandbox.protocol import Probes
from scoring.judging.briefs import Brief
from scoring.model.agents import Agent
from scoring.model.applications import Application, Mirror
from scoring.model.conversations import Conversation
from scoring.model.coverage import CoverageMethod
from scoring.model.experiments import Variation
from scoring.model.inventory import ScenarioPlace, Test
from scoring.model.mutants import MutationPlan, MutationPolicy
from scoring.model.observations import Difference
from scoring.model.pairs import Controls
from scoring.model.recording import Recording, Served
from scoring.model.runs import Engine
from scoring.model.sources import ProjectSources, SourcePolicy
from scoring.model.survey import Survey

# A run that is interrupted loses the bundles that are under way.
MOST_IN_A_BUNDLE = 60


class Lane(StrEnum):
    ANALYSIS = "analysis"
    MODEL = "model"
    BASELINES = "baselines"
    RERUNS = "reruns"
    COVERAGE = "coverage"
    CONTROLS = "controls"
    MUTANTS = "mutants"
    PICTURES = "pictures"


@dataclass(frozen=True)
class Job:
    key: str
    """The key is a hash of all that decides the answer, and of nothing else."""
    start: int

    rank: int = field(default=0, kw_only=True)
    """The job with the lowest rank goes first."""
    lane: ClassVar[Lane]
    leads_on: ClassVar[bool] = True
    """Says whether the job's answer can make other jobs ready."""


@dataclass(frozen=True)
class CheckStatically(Job):
    lane = Lane.ANALYSIS
    test: Test


@dataclass(frozen=True)
class ModelSource(Job):
    lane = Lane.ANALYSIS
    application: Application


@dataclass(frozen=True)
class MirrorSource(Job):
    lane = Lane.ANALYSIS
    application: Application
    served: tuple[Served, ...]


@dataclass(frozen=True)
class ReadSources(Job):
    lane = Lane.ANALYSIS
    application: Application
    mirror: Mirror
    policy: SourcePolicy


@dataclass(frozen=True)
class PlanMutants(Job):
    lane = Lane.ANALYSIS
    applications: dict[str, Application]
    policy: MutationPolicy
    survey: Survey | None = None
    folder: str | None = None
    """The surveyed sources lie here."""


@dataclass(frozen=True)
class Consult(Job):
    agent: Agent
    brief: Callable[[], Brief]
    """The brief is made only when the job runs, since planning sees each job many times."""


@dataclass(frozen=True)
class ApplyRules(Consult):
    lane = Lane.ANALYSIS


@dataclass(frozen=True)
class AskModel(Consult):
    lane = Lane.MODEL
    repeat: int
    """Says which of a review's runs this is."""


@dataclass(frozen=True)
class Trial:
    """Names a test, the application to run it on, and how to run it."""

    test: Test
    application: Application
    engine: Engine
    variation: Variation | None = None
    recording: Recording = ()
    place: ScenarioPlace | None = None
    """None stands for everything in the test's file."""
    after: tuple[ScenarioPlace, ...] = ()
    """These scenarios run first."""
    mirror: Application | None = None
    conversation: Conversation | None = None
    """It is the baseline's, by which a hurried run is checked."""
    sources: ProjectSources | None = None
    """Its coverage and its mutants are measured on a copy in which these are instrumented."""
    awaits_answers: bool = False
    """The test races its server, so each command first gives the page's requests a moment."""

    @property
    def source(self) -> Application:
        return self.mirror or self.application


@dataclass(frozen=True)
class RunSuite(Job):
    """Runs the scenarios in `trial.after`. The trial's test only lends its project."""

    lane = Lane.BASELINES
    trial: Trial


@dataclass(frozen=True)
class RunBaseline(Job):
    lane = Lane.BASELINES
    trial: Trial


@dataclass(frozen=True)
class RerunBaseline(RunBaseline):
    """Runs a confirmation, a repeat or an experiment. In its own lane, it does not wait for all other baselines."""

    lane = Lane.RERUNS


@dataclass(frozen=True)
class CoverageJob(Job):
    application: Application
    method: CoverageMethod


@dataclass(frozen=True)
class MapCoverage(CoverageJob):
    lane = Lane.ANALYSIS


@dataclass(frozen=True)
class RunCoverage(CoverageJob):
    lane = Lane.COVERAGE
    trial: Trial
    has_passed: bool = False
    """The test passes on the project as it is, so a failure may be the instrumented copy's."""


@dataclass(frozen=True)
class RunInstrumented(Job):
    trial: Trial
    plan: MutationPlan


@dataclass(frozen=True)
class RunControl(RunInstrumented):
    lane = Lane.CONTROLS
    clock_shift: float


@dataclass(frozen=True)
class RunInspection(RunControl):
    probes: Probes
    first_random: float | None


@dataclass(frozen=True)
class Bundle:
    """The mutants with these probes are replayed together. Their jobs are published at once, and share a slot."""

    key: str
    probes: tuple[int, ...]


@dataclass(frozen=True)
class RunMutant(RunInstrumented):
    lane = Lane.MUTANTS
    leads_on = False
    probe: int
    controls: Controls
    bundle: Bundle | None = None


@dataclass(frozen=True)
class RunMutantInTurn(RunMutant):
    """Tests of later turns wait for its answer."""

    leads_on = True


@dataclass(frozen=True)
class TakePictures(RunInstrumented):
    """Runs the test without the mutant and with it, to picture that difference."""

    lane = Lane.PICTURES
    leads_on = False
    probe: int
    controls: Controls
    difference: Difference
