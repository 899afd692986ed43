"""Evidence is all that is known about one test or suite, and what follows from it directly."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from scoring.causes.attribution.case import Case
from scoring.model.agents import Agent, Contract
from scoring.model.applications import Application
from scoring.model.coverage import CoverageMap, CoverageRun
from scoring.model.experiments import Experiment
from scoring.model.inventory import Suite, Test
from scoring.model.mutants import MutationPlan
from scoring.model.opinions import Opinion
from scoring.model.pairs import ControlRun, Controls, MutantRun
from scoring.model.runs import Failure, Outcome
from scoring.model.source import SourceModel
from scoring.model.sources import ProjectSources
from scoring.model.static_facts import StaticResult
from scoring.model.survey import Survey
from scoring.model.trace import TracedRun
from scoring.scores.dynamic.checked_text import CheckedText
from scoring.scores.matrix import Row


class Dependence(NamedTuple):
    alone: TracedRun
    names: tuple[str, ...]
    """It was run after these scenarios. Each is named by its record key, or by its place if it is not selected."""


@dataclass
class TestEvidence:
    test: Test
    static: StaticResult | None = None
    source: SourceModel | None = None
    is_served: bool = False
    baseline: TracedRun | None = None
    """Where the plain engine was asked to confirm a failure, this is its answer."""
    overruled: TracedRun | None = None
    """This is the fast engine's run, if the plain engine found otherwise."""
    races_its_server: bool = False
    """It passes on the fast engine too, once its commands wait a moment for the page's requests."""
    dependence: Dependence | None = None
    """It is set if the test ends otherwise alone than after other scenarios. Its other runs then come after those."""
    unwatched: str | None = None
    """It says why the test's browser cannot be watched, where a cause, coverage or mutants would need that."""
    unrepeated: TracedRun | None = None
    """This is its ending in the suite's own run, if no other run has ended so."""
    suite_stopped: Failure | None = None
    """It says why the suite's own run did not come to the test."""
    repeats: list[TracedRun] = field(default_factory=list)
    experiments: list[Experiment] = field(default_factory=list)
    awaits_experiments: bool = False
    coverage: CoverageRun | None = None
    controls: list[ControlRun] = field(default_factory=list)
    """The first is the reference; what differs in the others is noise."""
    pairs: dict[str, MutantRun | None] | None = None
    """They are keyed by mutant id, and set once the controls have shown which mutants the test reaches."""
    not_run: frozenset[str] = frozenset()
    """It reaches these mutants too, but `--quick` has left them out."""
    is_to_face_mutants: bool = False
    opinions: dict[Agent, list[Opinion]] = field(default_factory=dict)
    pending: Counter[str] = field(default_factory=Counter)
    """It counts, by kind, the jobs known to be still to do. Others may follow from them."""
    outages: list[str] = field(default_factory=list)
    """They say why some pending jobs could not be done."""

    def set_aside(self, reason: str) -> None:
        self.outages.append(reason)
        self.pending["set_aside"] += 1

    @property
    def own_test(self) -> Test:
        """Returns the test with no line that only other scenarios use."""
        return self.static.narrowed(self.test) if self.static else self.test

    def case(self, run: TracedRun | None) -> Case | None:
        """Returns None until all that attribution reads is in."""
        if run is None or self.static is None or self.source is None:
            return None
        return Case(
            self.test,
            run,
            self.static.facts,
            self.source,
            self.experiments,
            self.awaits_experiments,
            self.repeats,
            is_served=self.is_served,
        )

    @property
    def attempts(self) -> list[TracedRun]:
        """Returns the unmutated runs, including those that the suite itself repeated."""
        if self.baseline is None:
            return []
        attempts = []
        for run in filter(None, [self.baseline, *self.repeats, self.unrepeated]):
            for failure in run.retried:
                attempts.append(TracedRun(engine=run.engine, outcome=Outcome.FAIL, seconds=0, failure=failure))
            attempts.append(run)
        return attempts

    @property
    def traced_runs(self) -> list[TracedRun]:
        return [*self.attempts, *(experiment.run for experiment in self.experiments)]

    @property
    def flaky(self) -> bool:
        return any(run.passed for run in self.attempts) and any(run.failed for run in self.attempts)

    @property
    def why_mutants_do_not_count(self) -> str | None:
        """Returns the reason, for a test whose baseline passed."""
        if self.unwatched:
            return f"e2eval cannot watch its browser, so it has no coverage and no trace. {self.unwatched}"
        if self.controls and not self.controls[0].run.passed:
            return (
                "It does not pass with no mutant on, when e2eval delivers the instrumented source and unchanged "
                f"responses in the way that mutants arrive. {self.controls[0].run.failure}"
            )
        failed_again = any(
            (control.run.failed or control.run.retried) and not control.may_blame_the_date for control in self.controls
        )
        pairs = (self.pairs or {}).values()
        if self.flaky or failed_again or any(pair and pair.failed_unmutated for pair in pairs):
            return "It is flaky: it also failed on the unchanged application."
        return None

    @property
    def usable_controls(self) -> Controls:
        """Ask this only once the controls are in."""
        return Controls(self.controls[0], tuple(self.controls[1:]))

    @property
    def row(self) -> Row | None:
        if self.pairs is None or self.why_mutants_do_not_count:
            return None
        if self.static is None or self.baseline is None:
            return Row(self.test.requirement, self.pairs, not_run=self.not_run)
        facts = self.static.facts
        brief = "\n".join([self.test.requirement, *facts.gherkin_steps])
        return Row(brief, self.pairs, CheckedText(facts.data_flow, self.baseline.trace), self.not_run)


@dataclass
class SourceEvidence:
    """It holds what is known of a served project's own sources."""

    instrumented: ProjectSources | None = None
    """Until the survey is there, other sources may yet take the place of these."""
    survey: Survey | None = None
    plan: MutationPlan | None = None
    files: dict[str, bytes] = field(default_factory=dict)


@dataclass
class ProjectEvidence:
    application: Application | None = None
    """This is the application whose source is read. For a served one, it is the mirror."""
    source: SourceModel | None = None
    files: dict[str, bytes] = field(default_factory=dict)
    plan: MutationPlan | None = None
    """Jobs have all of its mutants in place, although a cap may let only some of them be run."""
    coverage_map: CoverageMap | None = None
    sources: SourceEvidence | None = None

    @property
    def survey(self) -> Survey | None:
        return self.sources.survey if self.sources else None


@dataclass
class SuiteEvidence:
    suite: Suite
    contract: Contract
    opinions: list[Opinion]
    pending: Counter[str]
    outages: list[str]
