"""Hurries the runs of a served application, and repeats with care each one whose outcome haste may have changed.

A hurried run skips its sleeps, so the server gets less time than the test gives it. It may also find its server as the
run before left it. A test's baseline is never hurried, and its conversation with the server is the proof.
"""

from actors.jobs import RunControl, RunMutant, Trial
from actors.work.workers import Care, Workers
from sandbox.protocol import Report, Watch
from scoring.model.conversations import Conversation
from scoring.model.runs import Engine, Run

# However busy the machine, no one command takes longer than this, plus some multiple of the test's whole control.
LEAST_PATIENCE = 10
PATIENCE_IN_CONTROLS = 5
# A test that needs most of the timeout must not run out of it under a harmless mutant.
LEAST_TIMEOUT_IN_CONTROLS = 2


class HurriedRuns:
    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._need_a_new_server: set[str] = set()

    async def control(self, job: RunControl, watch: Watch) -> tuple[Run, Report, bool]:
        """Also returns whether the run was hurried."""
        baseline = _baseline_of(job.trial)
        if baseline:
            run, report = await self._workers.run(job.trial, watch, Care(skips_sleeps=True), job.clock_shift)
            conversation = _conversation_in(report)
            if run.passed and conversation.agrees_with(baseline):
                return run, report, True
        if not baseline or conversation.skipped:
            run, report = await self._workers.run(job.trial, watch, Care(), job.clock_shift)
        if run.failed and not job.clock_shift and report.get("preloaded"):
            run, report = await self._without_preloading(job.trial, watch) or (run, report)
        return run, report, False

    async def mutant(self, job: RunMutant, watch: Watch) -> tuple[Run, Report]:
        seconds = job.controls.first.run.seconds
        careful = Care(
            patience=LEAST_PATIENCE + PATIENCE_IN_CONTROLS * seconds, least_timeout=LEAST_TIMEOUT_IN_CONTROLS * seconds
        )
        baseline = _baseline_of(job.trial)
        if not (baseline and job.controls.allow_haste):
            return await self._workers.run(job.trial, watch, careful)
        record_key = job.trial.test.record_key
        hurried = careful._replace(skips_sleeps=True)
        may_keep_server = baseline.is_whole and record_key not in self._need_a_new_server
        run, report = await self._workers.run(job.trial, watch, hurried._replace(may_keep_server=may_keep_server))
        if report.get("kept_server") and not _is_proved(report, baseline):
            run, report = await self._workers.run(job.trial, watch, hurried)
            if _is_proved(report, baseline):  # so it was the server that differed, and not the mutant's requests
                self._need_a_new_server.add(record_key)
        if not run.passed and _conversation_in(report).skipped and not _is_proved(report, baseline):
            run, report = await self._workers.run(job.trial, watch, careful)
        return run, report

    async def _without_preloading(self, trial: Trial, watch: Watch) -> tuple[Run, Report] | None:
        """Returns a passing run if the test fails only where its libraries were imported ahead, and then stops that."""
        run, report = await self._workers.run(trial, watch, Care(may_preload=False))
        if not run.passed:
            return None
        again, _ = await self._workers.run(trial, watch)
        if again.passed and self._workers.preloads:  # the test is only flaky
            return None
        self._workers.preloads = False
        return run, report


def _baseline_of(trial: Trial) -> Conversation | None:
    return trial.conversation if trial.engine is Engine.FAST else None


def _conversation_in(report: Report) -> Conversation:
    return Conversation.model_validate(report.get("conversation", {}))


def _is_proved(report: Report, baseline: Conversation) -> bool:
    """Says whether the server was asked what the baseline asked it, and answered alike."""
    conversation = _conversation_in(report)
    return conversation.is_whole and conversation.follows(baseline)
