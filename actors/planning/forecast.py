"""Finds the jobs that a run would do, by asking the plan and assuming a usual answer to each costly job."""

from collections.abc import Sequence
from typing import Any, cast

from actors.jobs import (
    AskModel,
    Job,
    MapCoverage,
    MirrorSource,
    ModelSource,
    PlanMutants,
    ReadSources,
    RunBaseline,
    RunControl,
    RunCoverage,
    RunMutantInTurn,
    RunSuite,
)
from actors.log.events import (
    AnyAnswer,
    BaselineRan,
    ControlRan,
    CoverageMapped,
    CoverageRan,
    Judged,
    MutantRan,
    MutantsPlanned,
    SourceMirrored,
    SourceModelled,
    SourcesRead,
    SuiteRan,
)
from actors.log.state import State, fold
from actors.planning.plan import plan, revised_start, subjects
from bus.actor import Actor
from sandbox.targets import ALL_OPERATORS
from scoring.model.applications import Mirror
from scoring.model.coverage import CoverageMap, CoverageRun
from scoring.model.mutants import Mutant, MutationPlan, MutationPolicy
from scoring.model.opinions import Opinion
from scoring.model.pairs import ControlRun, MutantRun
from scoring.model.runs import Outcome, Run, Step
from scoring.model.source import SourceModel
from scoring.model.sources import ProjectSources
from scoring.model.suite_run import SuiteRun
from scoring.model.trace import Trace, TracedRun

# From the E2EDev benchmark; see docs/performance.md.
SHARE_OF_MUTANTS_RUN = 0.32
# A served application's source is not known before its tests have run.
UNKNOWN_SOURCE = Mirror(folder="", digest="unknown")
USUAL_MUTANTS = 100
SOME_STEPS = Trace(steps=(Step(type="when", text="", line=1),))


async def forecast(state: State, analysts: Sequence[Actor[Any]]) -> list[Job]:
    """The analysts answer their own jobs for real. All answers go into the state, which must not be a run's own."""
    jobs: dict[str, Job] = {}
    while True:
        new: dict[str, Job] = {}
        for subject in subjects(state):
            new |= {job.key: job for job in plan(state, subject) if job.key not in jobs}
        jobs |= new
        for job in new.values():
            answer = _assumed_source(job, state) or _assumed_run(job) or await _analysed(job, analysts)
            if answer:
                fold(state, answer)
        if not new:
            revised = revised_start(state)
            if revised is None:
                return list(jobs.values())
            fold(state, revised)


async def _analysed(job: Job, analysts: Sequence[Actor[Any]]) -> AnyAnswer | None:
    for analyst in analysts:
        if isinstance(job, analyst.kind):
            return cast(AnyAnswer, await analyst.answer(job))
    return None


def _assumed_source(job: Job, state: State) -> AnyAnswer | None:
    key = job.key
    start = job.start
    match job:
        case MirrorSource():
            earlier = state.answers.get(key)  # each start makes it again, but from the same responses
            mirror = earlier.result if isinstance(earlier, SourceMirrored) else UNKNOWN_SOURCE
            return SourceMirrored(key=key, start=start, result=mirror)
        case ModelSource() if job.application == UNKNOWN_SOURCE:
            return SourceModelled(key=key, start=start, result=SourceModel())
        case ReadSources() if job.mirror == UNKNOWN_SOURCE:
            return SourcesRead(key=key, start=start, result=ProjectSources(policy=job.policy), files={})
        case PlanMutants() if UNKNOWN_SOURCE in job.applications.values():
            return MutantsPlanned(key=key, start=start, result=dict.fromkeys(job.applications, _usual_plan(job.policy)))
        case MapCoverage():
            return CoverageMapped(key=key, start=start, result=CoverageMap(method=job.method, files={}))
    return None


def _assumed_run(job: Job) -> AnyAnswer | None:
    """Every test is taken to pass. A job that leads to no other needs no answer."""
    key = job.key
    start = job.start
    match job:
        case AskModel():
            return Judged(key=key, start=start, result=Opinion())
        case RunSuite():
            return SuiteRan(key=key, start=start, result=SuiteRun(run=_passed(job)))
        case RunBaseline():
            return BaselineRan(key=key, start=start, result=TracedRun(**dict(_passed(job)), trace=SOME_STEPS))
        case RunCoverage():
            return CoverageRan(key=key, start=start, result=CoverageRun(run=_passed(job), covered={}))
        case RunControl():
            count = round(SHARE_OF_MUTANTS_RUN * len(job.plan.mutants))
            reached = tuple(mutant.mutant_id for mutant in job.plan.mutants[:count])
            control = ControlRun(run=_passed(job), reached=reached, infected=reached)
            return ControlRan(key=key, start=start, result=control)
        case RunMutantInTurn():
            return MutantRan(key=key, start=start, result=MutantRun(run=_passed(job), mutant_ran=True))
    return None


def _passed(job: RunSuite | RunBaseline | RunCoverage | RunControl | RunMutantInTurn) -> Run:
    return Run(engine=job.trial.engine, outcome=Outcome.PASS, seconds=0)


def usual_mutant_count(policy: MutationPolicy) -> int:
    return min(cap for cap in (USUAL_MUTANTS, policy.most, policy.most_per_project) if cap is not None)


def _usual_plan(policy: MutationPolicy) -> MutationPlan:
    mutants = tuple(
        Mutant(
            mutant_id=str(number),
            operator=ALL_OPERATORS[0],
            file="",
            start=0,
            end=0,
            line=1,
            original="",
            replacement="",
        )
        for number in range(usual_mutant_count(policy))
    )
    return MutationPlan(mutants=mutants)
