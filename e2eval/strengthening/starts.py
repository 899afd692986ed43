"""Reads the run that is strengthened, and starts it again. The further starts go on in a copy of its log."""

import sys
import time
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from actors.log.state import State
from actors.planning.lookup import AnswerLookup
from actors.planning.plan import score, score_retrials
from actors.planning.retrials import failures_in_order
from actors.planning.reviews import follow_writing_request
from e2eval.errors import InputError
from e2eval.project.model import model_conditions
from e2eval.run.folder import LOG_FILE, SHARED_RUN, is_running, log_files, owned
from e2eval.run.reading import read_from_log
from e2eval.run.series import time_left
from e2eval.run.wiring import Ending, run
from e2eval.runners import reader_of
from e2eval.settings import Settings, load_settings
from scoring.model.agents import Judge
from scoring.model.extra_work import ExtraWork, PatchedTests, Proposal, Retrial, WritingRequest
from scoring.model.inventory import Inventory
from scoring.report.evaluation import Evaluation
from scoring.strengthening.proof import Outcomes

USUAL_OUTPUT = Path("reports/strengthened")
MODEL_RUN = ".proposals"
# What the run was told about these does not carry over.
NOT_INHERITED = (
    *("output", "fail_under", "judge", "live", "contracts", "review_runs", "dry_run", "quiet", "log_format", "shard"),
    *("max_time", "runtime_budget", "mutation_budget", "stability_runs", "baseline"),
    *("projects", "max_projects", "requirements", "tests", "max_tests_per_project", "limit"),
)
# Scores before and after are by the rules, which cost nothing and do not waver.
OF_EVERY_START = {"resume": True, "judge": Judge.RULES, "experiments": False}


class OriginalRun(NamedTuple):
    folder: Path
    inventory: Inventory
    evaluation: Evaluation
    settings: Settings
    required_mutants: Mapping[str, Collection[str]]

    @property
    def asks_the_model(self) -> bool:
        return self.settings.judge is Judge.MODEL


class StoppedError(Exception):
    """A budget, an outage or a signal stopped the work. The same command goes on from there."""

    def __init__(self, so_far: Outcomes, *, interrupted: bool) -> None:
        self.so_far = so_far
        self.interrupted = interrupted


def read_original_run(folder: Path, flags: dict[str, Any]) -> OriginalRun:
    started, evaluation = read_from_log(folder, lambda state: (state.current, score(state)))
    if is_running(folder) or not evaluation.complete:
        raise InputError(f"The run in {folder} has work left. Let it end, or run it again with --resume.")
    if started.mutation is None:
        raise InputError(f"The run in {folder} tried no mutants. Run it in Full Mode, with --mutation, first.")
    if started.scope.since:
        raise InputError(f"The run in {folder} tried only some tests and mutants. Run it without --since first.")
    reader = reader_of(started.inventory.tests[0])
    if not reader.can_be_strengthened:
        raise InputError(f"The run in {folder} is of {reader.noun}. Give one of Behave, pytest or Playwright Test.")
    inherited = {name: value for name, value in started.config.items() if name not in NOT_INHERITED}
    given = {name: value for name, value in flags.items() if name != "config"}
    settings = load_settings(given, config=flags.get("config"), defaults=inherited | {"output": USUAL_OUTPUT})
    model_conditions(settings)  # a missing key is better found now
    return OriginalRun(folder, started.inventory, evaluation, settings, started.mutation.required)


class Starts:
    def __init__(self, origin: OriginalRun) -> None:
        self.origin = origin
        self._began = time.monotonic()
        self.folder = origin.settings.output / SHARED_RUN
        self.model_cost_usd: float | None = 0
        self.asked_all = True
        """This is False if a cap or an outage kept the model from some writing request."""
        if not (self.folder / LOG_FILE).exists():
            shared = owned(self.folder)
            with shared.in_use():
                shared.write(log_files(origin.folder))

    def run(
        self, purpose: str, inventory: Inventory, extra_work: Sequence[ExtraWork] = (), **changes: object
    ) -> Outcomes:
        """Raises StoppedError unless all tests get done."""
        ending = self._start(purpose, inventory, extra_work, None, changes)
        if ending.interrupted or not ending.evaluation.complete:
            raise StoppedError(Outcomes(ending.evaluation), interrupted=ending.interrupted)
        return Outcomes(ending.evaluation)

    def retry(self, purpose: str, inventory: Inventory, patched: PatchedTests, retrials: Sequence[Retrial]) -> Outcomes:
        """Raises StoppedError unless all retrials get done."""

        def outcomes(state: State) -> Outcomes:
            return Outcomes(score_retrials(state), failures_in_order(AnswerLookup(state)))

        ending = self._start(purpose, inventory, retrials, patched, {})
        after = read_from_log(self.folder, outcomes)
        if ending.interrupted or not after.run.complete:
            raise StoppedError(after, interrupted=ending.interrupted)
        return after

    def _start(
        self,
        purpose: str,
        inventory: Inventory,
        extra_work: Sequence[ExtraWork],
        patched: PatchedTests | None,
        changes: Mapping[str, object],
    ) -> Ending:
        settings = self.origin.settings
        if not settings.quiet and settings.log_format != "json" and sys.stderr.isatty():
            print(f"{purpose}.", file=sys.stderr)
        own = {"output": self.folder, "max_time": time_left(settings, self._began)}
        settings = settings.model_copy(update={**OF_EVERY_START, **own, **changes})
        return run(settings, inventory, extra_work, required_mutants=self.origin.required_mutants, patched=patched)

    def ask_model(self, requests: Sequence[WritingRequest]) -> list[Proposal | str]:
        """Returns each request's proposal, or why there is none. It has its own log, so the caps count only this."""
        folder = self.origin.settings.output / MODEL_RUN
        asked = self.run("Asking the model", Inventory(tests=()), requests, output=folder, judge=Judge.MODEL)
        self.model_cost_usd = asked.run.accounts.total.cost_usd
        return read_from_log(folder, lambda state: [self._answer(AnswerLookup(state), each) for each in requests])

    def _answer(self, lookup: AnswerLookup, writing_request: WritingRequest) -> Proposal | str:
        if opinion := follow_writing_request(lookup, writing_request):
            return opinion.proposal or str(opinion.no_answer)
        self.asked_all = False
        return next(iter(lookup.outages), "The budget was spent before the model was asked.")
