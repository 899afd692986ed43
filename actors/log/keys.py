"""Makes every job's key. A key hashes what decides the job's answer, and never worker counts or retries.

A log finds its answers only while its keys come out the same. So a start records the versions that it used, and a
key hashes named fields, never a whole model. A new field joins a key only where it has a value that older logs lack.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache

from pydantic import BaseModel

from actors.jobs import Trial
from actors.log.events import ModelConditions, RunStarted, Versions
from actors.prompts.messages import prompt_digest
from scoring.model.agents import Agent, Contract
from scoring.model.applications import Application
from scoring.model.coverage import CoverageMethod
from scoring.model.extra_work import WritingRequest
from scoring.model.inventory import ScenarioPlace, Suite, Test
from scoring.model.mutants import Mutant, MutationPlan
from scoring.model.observations import Difference
from scoring.model.recording import Served
from scoring.model.survey import Survey
from scoring.model.values import Value, digest
from scoring.runners import analyser_of
from scoring.runners.base import SuiteOrder

# Raise one when a change of ours can alter the answers of its jobs.
CURRENT = Versions(
    layout=3, static=15, rules=12, model=1, engine=17, source=3, operators=10, coverage=3, inspection=2, scores=6
)

BROWSER_FIELDS = (
    "chrome_version",
    "headless_shell",
    "variables",
    "locale",
    "viewport",
    "offline",
    "timeout",
    "seed",
    "stubs",
    "headless",
    "confined",
    "allowed_ports",
    "host",
)
EXCHANGE_FIELDS = ("method", "url", "sent", "exact", "status", "headers", "body")
POLICY_FIELDS = ("operators", "most", "most_per_project", "seed", "include", "exclude", "faults")
SOURCE_POLICY_FIELDS = ("build_command", "is_confined", "may_reach", "test_folders")
SURVEY_FIELDS = ("mutable", "replaced", "has_server_code", "has_page_code", "left_alone")
MODEL_FIELDS = ("name", "base_url", "max_output_tokens", "reasoning_effort")


def current_versions(model: ModelConditions | None) -> Versions:
    """Returns the versions that a new start records."""
    if model is None:
        return CURRENT
    prompts = {agent.value: prompt_digest(agent, model.prompts) for agent in Agent}
    return CURRENT.model_copy(update={"prompts": prompts})


def prompt_key(model: ModelConditions, agent: Agent, message: str, repeat: int) -> str:
    """Jobs that would send the very same prompt share this key, and so pay for one answer."""
    conditions = prompt_digest(agent, model.prompts), _named(model, MODEL_FIELDS)
    return digest("prompt", CURRENT.model, conditions, message, repeat)


class Keys:
    """Makes the keys of one start's jobs."""

    def __init__(self, started: RunStarted, versions: Versions) -> None:
        self.started = started
        self.versions = versions

    def static(self, test: Test) -> str:
        written = (test.project.digest, *_place_of(test))
        return digest("static", self.versions.static, self.started.interpreter, *written)

    def rules(self, agent: Agent, shown: Sequence[object]) -> str:
        """`shown` is all that the brief is made from, as the `shown_` functions give it."""
        return digest("rules", self.versions.rules, agent, shown)

    def model(self, agent: Agent, shown: Sequence[object], repeat: int) -> str:
        model = self.started.model
        assert model
        prompt = self.versions.prompts.get(agent) or prompt_digest(agent, model.prompts)
        return digest("model", self.versions.model, (prompt, _named(model, MODEL_FIELDS)), shown, repeat)

    def shown_gherkin(self, test: Test) -> object:
        """A feature file that many scenarios share is hashed once."""
        text = test.project.files[test.file]
        if self.versions.layout >= 3 and not test.is_record:
            text = _digest_of_text(text)
        return text, *_place_of(test)

    def mirror(self, application: Application, served: Sequence[Served]) -> str:
        responses = [_named(response, ("kind", "request", "body")) for response in served]
        return digest("mirror", application.digest, responses)

    def source(self, application: Application) -> str:
        return digest("source", self.versions.source, application.digest)

    def sources(self, application: Application, mirror: Application) -> str:
        policy = _named(self.started.sources, SOURCE_POLICY_FIELDS)
        return digest(
            "sources", self.versions.source, self.versions.coverage, application.digest, mirror.digest, policy
        )

    def coverage_map(self, application: Application, method: CoverageMethod) -> str:
        return digest("coverage", self.versions.coverage, application.digest, method)

    def mutation_plans(self, mirrors: Mapping[str, Application], survey: Survey | None = None) -> str:
        """Without mirrors, the plans are those of the inventory's own applications."""
        content: object = self.started.inventory.applications_digest
        if mirrors:
            content = {project_id: mirror.digest for project_id, mirror in mirrors.items()}
        if survey:
            sources = self.started.inventory.applications_digest, _named(self.started.sources, SOURCE_POLICY_FIELDS)
            content = content, sources, _named(survey, SURVEY_FIELDS)
        return digest("plan", self.versions.operators, content, self._policy)

    @cached_property
    def suite_run(self) -> str:
        started = self.started
        files = sorted({test.project.digest for test in started.inventory.whole.tests})
        contents = [application.version(started.epoch) for application in started.inventory.applications.values()]
        run = _places(self.order.chosen), started.engine, self._conditions
        return digest("suite", self.versions.engine, files, contents, run)

    @cached_property
    def order(self) -> SuiteOrder:
        tests = self.started.inventory.whole.tests
        if not tests:
            return SuiteOrder()
        return analyser_of(tests[0]).order(tests)

    def baseline(self, trial: Trial, repeat: int) -> str:
        return digest("baseline", self._trial(trial, needs_source=False), repeat)

    def coverage(self, trial: Trial, method: CoverageMethod) -> str:
        return digest("covered", self.versions.coverage, self._trial(trial), method)

    def control(self, trial: Trial, plan: MutationPlan, clock_shift: float, repeat: int) -> str:
        return digest("control", self._trial(trial), plan.digest, clock_shift, repeat)

    def mutant(self, trial: Trial, mutant: Mutant) -> str:
        return digest("mutant", self._trial(trial, needs_source=False), mutant.shared_effect or mutant.mutant_id)

    def pictures(self, trial: Trial, mutant: Mutant, difference: Difference) -> str:
        shown = _named(difference, ("fact", "original", "mutated"))
        return digest("pictures", self.mutant(trial, mutant), difference.step.line, shown)

    def inspection(self, trial: Trial, plan: MutationPlan, clock_shift: float, probe_or_random: float | None) -> str:
        return digest("survey", self.versions.inspection, self._trial(trial), plan.digest, clock_shift, probe_or_random)

    def settled(self, subject: Test | Suite | Value) -> str:
        """A subject that was once settled is planned last. That is only a hint, so this key may change freely."""
        if not isinstance(subject, Test | Suite):
            return digest("settled", subject)
        tests = subject.tests if isinstance(subject, Suite) else (subject,)
        application = self.started.inventory.applications.get(tests[0].project_id)
        contents = [(test.record_key, test.project.digest) for test in tests]
        application_digest = application.digest if application else None
        return digest("settled", type(subject).__name__, contents, application_digest)

    def _trial(self, trial: Trial, *, needs_source: bool = True) -> str:
        """A served application's mirror grows with the selection, so it stays out of the keys that can do without."""
        source = trial.application
        if needs_source or self.versions.layout == 1:
            source = trial.source
        earlier: Sequence[object] = _places(trial.after)
        if trial.after and self.versions.layout == 1:
            earlier = trial.test.earlier_lines
        return digest(
            self.versions.engine,
            trial.test.project.digest,
            *_place_of(trial.test),
            earlier,
            trial.application.version(self.started.epoch),
            source.digest,
            trial.engine,
            _named(trial.variation, ("factor", "value")),
            self._conditions,
            *([trial.sources.digest] if trial.sources else []),
            *(["awaits answers"] if trial.awaits_answers else []),
        )

    @cached_property
    def _conditions(self) -> tuple[object, ...]:
        started = self.started
        recordings = {
            record_key: [_named(exchange, EXCHANGE_FIELDS) for exchange in recording]
            for record_key, recording in started.recordings.items()
        }
        conditions = started.interpreter, _named(started.browser, BROWSER_FIELDS), digest(recordings)
        if started.browser and started.browser.outside_files:
            return *conditions, started.browser.outside_files
        return conditions

    @cached_property
    def _policy(self) -> str:
        policy = self.started.mutation
        parts: list[object] = [_named(policy, POLICY_FIELDS)]
        if policy and policy.lines is not None:
            parts.append(policy.lines)
        if policy and (policy.required or policy.follows_reach):
            parts += [policy.required, policy.follows_reach]
        return digest(*parts)


def shown_contract(contract: Contract) -> object:
    return [_named(behavior, ("behavior_id", "statement", "quote")) for behavior in contract]


def shown_writing_request(writing_request: WritingRequest) -> object:
    return _named(writing_request, ("task", "requirement", "files", "application"))


@lru_cache(maxsize=64)
def _digest_of_text(text: str) -> str:
    return digest(text)


def _place_of(test: Test) -> tuple[object, ...]:
    if test.row is None:
        return (test.location,)
    return test.location, test.row.number, test.row.values


def _places(places: Sequence[ScenarioPlace]) -> list[object]:
    return [place.node or (place.file, place.line, place.row) for place in places]


def _named(value: BaseModel | None, fields: Sequence[str]) -> dict[str, object] | None:
    if value is None:
        return None
    return {name: getattr(value, name) for name in fields}
