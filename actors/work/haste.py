"""Hurries the runs of a served application, and repeats each one whose outcome haste may have changed.

A hurried run skips its sleeps, so the server gets less time than the test gives it. It may also find its server as the
run before left it. A test's baseline is never hurried, and its conversation with the server is the proof.
"""

from typing import NamedTuple

from actors.jobs import RunControl, RunMutant, Trial
from actors.work.workers import RunOptions, Workers
from sandbox.protocol import Report, Watch
from scoring.model.conversations import Conversation
from scoring.model.runs import Engine, Run

# However busy the machine, no one command takes longer than this, plus some multiple of the test's whole control.
LEAST_PATIENCE = 10
PATIENCE_IN_CONTROLS = 5
# A test that needs most of the timeout must not run out of it under a harmless mutant.
LEAST_TIMEOUT_IN_CONTROLS = 2
# A test may pass its controls, and only then be seen to fail with no mutant on.
REPEATS_OF_A_FLAKY_KILL = 2


class ControlResult(NamedTuple):
    run: Run
    report: Report
    was_hurried: bool = False
    answers_vary: bool = False
    awaited_answers: bool = False


class HurriedRuns:
    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._need_a_new_server: set[str] = set()
        self._flaky: set[str] = set()

    async def control(self, job: RunControl, watch: Watch) -> ControlResult:
        baseline = _baseline_of(job.trial)
        awaits_answers = False
        stands = False
        if baseline:
            hurried = RunOptions(skips_sleeps=True, awaits_answers=True)
            run, report = await self._workers.run(job.trial, watch, hurried, job.clock_shift)
            awaits_answers = run.passed
            conversation = _conversation_in(report)
            if run.passed and conversation.agrees_with(baseline) and (conversation.is_whole or not conversation.slept):
                return ControlResult(run, report, was_hurried=True, awaited_answers=True)
            stands = report.get("is_flaky", False) or (run.passed and not conversation.skipped)
        if not stands:
            in_real_time = RunOptions(awaits_answers=awaits_answers)
            run, report = await self._workers.run(job.trial, watch, in_real_time, job.clock_shift)
        if run.failed and not job.clock_shift and report.get("preloaded"):
            run, report = await self._without_preloading(job.trial, watch) or (run, report)
        answers_vary = baseline is not None and not _conversation_in(report).agrees_with(baseline)
        return ControlResult(
            run, report, answers_vary=answers_vary and not job.clock_shift, awaited_answers=awaits_answers
        )

    async def mutant(self, job: RunMutant, watch: Watch) -> tuple[Run, Report]:
        first = job.controls.first
        in_real_time = time_limits(job)._replace(awaits_answers=first.awaited_answers or first.was_hurried)
        baseline = _baseline_of(job.trial)
        if baseline and job.controls.allow_haste:
            run, report = await self._hurried(job.trial, watch, in_real_time._replace(skips_sleeps=True), baseline)
            if _may_have_needed_time(run, report) and (_may_change_timing(job) or not _is_proved(report, baseline)):
                run, report = await self._workers.run(job.trial, watch, in_real_time)
        else:
            run, report = await self._workers.run(job.trial, watch, in_real_time)
        if run.failed and report.get("preloaded") and not first.was_preloaded:
            return await self._without_preloading(job.trial, watch) or (run, report)
        if report.get("is_flaky"):
            self._flaky.add(job.trial.test.record_key)
        for _ in range(REPEATS_OF_A_FLAKY_KILL):
            if run.failed and job.trial.test.record_key in self._flaky:
                run, report = await self._workers.run(job.trial, watch, in_real_time)
        return run, report

    async def _hurried(
        self, trial: Trial, watch: Watch, hurried: RunOptions, baseline: Conversation
    ) -> tuple[Run, Report]:
        """A run on a kept server stands only if it passes with the baseline's conversation."""
        record_key = trial.test.record_key
        may_keep_server = baseline.is_whole and record_key not in self._need_a_new_server
        kept, kept_report = await self._workers.run(trial, watch, hurried._replace(may_keep_server=may_keep_server))
        if not kept_report.get("kept_server") or (kept.passed and _is_proved(kept_report, baseline)):
            return kept, kept_report
        run, report = await self._workers.run(trial, watch, hurried)
        if run.outcome is not kept.outcome or not _conversation_in(report).agrees_with(_conversation_in(kept_report)):
            self._need_a_new_server.add(record_key)
        return run, report

    async def _without_preloading(self, trial: Trial, watch: Watch) -> tuple[Run, Report] | None:
        """Returns a passing run if the test fails only where its libraries were imported ahead, and then stops that."""
        run, report = await self._workers.run(trial, watch, RunOptions(may_preload=False))
        if not run.passed:
            return None
        again, _ = await self._workers.run(trial, watch)
        if again.passed and self._workers.preloads:  # the test is only flaky
            return None
        self._workers.preloads = False
        return run, report


def time_limits(job: RunMutant) -> RunOptions:
    seconds = job.controls.first.run.seconds
    return RunOptions(
        patience=LEAST_PATIENCE + PATIENCE_IN_CONTROLS * seconds, least_timeout=LEAST_TIMEOUT_IN_CONTROLS * seconds
    )


def _baseline_of(trial: Trial) -> Conversation | None:
    return trial.conversation if trial.engine is Engine.FAST else None


def _conversation_in(report: Report) -> Conversation:
    return Conversation.model_validate(report.get("conversation", {}))


def _may_have_needed_time(run: Run, report: Report) -> bool:
    """A wait that succeeds might have done so at once in real time too, so its pauses cannot make a test pass."""
    conversation = _conversation_in(report)
    if run.passed:
        return conversation.slept > 0
    return conversation.skipped > 0


def _may_change_timing(job: RunMutant) -> bool:
    """The baseline shows only that the unchanged server does not need the time."""
    mutant = job.plan.mutants[job.probe]
    if job.trial.sources is None or mutant.mutant_id not in job.controls.on_server:
        return False
    return job.trial.sources.files[mutant.file].reads_time


def _is_proved(report: Report, baseline: Conversation) -> bool:
    """Says whether the server was asked what the baseline asked it, and answered alike."""
    conversation = _conversation_in(report)
    return conversation.is_whole and conversation.follows(baseline)
