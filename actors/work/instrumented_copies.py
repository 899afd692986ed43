"""Keeps the copies of a project whose sources are instrumented. Each is written and built once in a start."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from anyio import Lock, to_thread

from actors.jobs import Trial
from actors.work.workers import Workers
from sandbox.protocol import NO_PROBE, ServerOrder, Watch
from sandbox.targets.copies import put_in, write_copy
from scoring.model.mutants import MutationPlan
from scoring.model.runs import Cause, Failure, Outcome, Run
from scoring.model.sources import ProjectSources
from scoring.model.survey import SCRIPTS


@dataclass(frozen=True)
class InstrumentedCopy:
    folder: Path
    build_failure: str | None = None
    built: Sequence[str] = ()
    """The build has written or removed these files."""
    run_by_build: Sequence[int] = ()

    def in_place_of_project(self, trial: Trial) -> Trial:
        return replace(trial, application=trial.application.model_copy(update={"folder": str(self.folder)}))


class InstrumentedCopies:
    def __init__(self, workers: Workers, folder: Path) -> None:
        """The copies go into the folder, which workers must be able to read."""
        self._workers = workers
        self._folder = folder
        self._copies: dict[tuple[str, str, str | None], InstrumentedCopy] = {}
        self._count = 0
        self._making = Lock()

    async def copy_for(self, trial: Trial, plan: MutationPlan | None = None) -> InstrumentedCopy:
        """With no plan, the copy counts what runs. With one, it has the switches of that plan's mutants."""
        assert trial.sources
        key = trial.application.folder, trial.sources.digest, plan.digest if plan else None
        async with self._making:
            if key not in self._copies:
                self._copies[key] = await self._make(Path(trial.application.folder), trial.sources, plan)
        return self._copies[key]

    def order(self, sources: ProjectSources, active: int | None) -> ServerOrder:
        """With None, the servers note every probe that runs."""
        return ServerOrder(
            active=active,
            is_mutated=active not in (None, NO_PROBE),
            is_heard=active != NO_PROBE,
            targets=sources.targets,
            guard=self._workers.guarding(sources.policy.may_reach),
        )

    async def blame(self, failed: Run, trial: Trial, copy: InstrumentedCopy, watch: Watch) -> str | None:
        """Returns the failure if the test passes on the project as it is, and then fails on the copy once more."""
        if failed.passed or _is_our_outage(failed):
            return None
        unchanged = watch.copy()
        del unchanged["servers"]
        on_project, _ = await self._workers.run(trial, unchanged)
        if not on_project.passed:
            return None
        again, report = await self._workers.run(copy.in_place_of_project(trial), watch)
        if again.passed or _is_our_outage(again):
            return None
        last_lines = report.get("server_log", "").strip().splitlines()
        errors = [line.strip() for line in last_lines if "Error" in line]
        return " ".join([str(again.failure), *errors[-1:]])

    async def _make(self, project: Path, sources: ProjectSources, plan: MutationPlan | None) -> InstrumentedCopy:
        self._count += 1
        folder = self._folder / f"instrumented-{self._count}"
        await to_thread.run_sync(write_copy, project, folder, sources, plan)
        command = sources.policy.build_command
        if not command or SCRIPTS not in sources.targets:
            return InstrumentedCopy(folder)
        report = await self._workers.build(command, folder, self.order(sources, None))
        if failure := report.get("failure"):
            if failure["cause"] != Cause.APPLICATION:  # this sets the job aside, and the next one builds again
                raise RuntimeError(f"The build did not end. {failure['message']}")
            return InstrumentedCopy(folder, build_failure=f"{failure['message']} See --build-command.")
        await to_thread.run_sync(put_in, report["built"], folder)
        return InstrumentedCopy(folder, built=list(report["built"]), run_by_build=report["on_server"])


def _is_our_outage(run: Run) -> bool:
    return run.outage and run.cause is not Cause.APPLICATION


def broken_run(trial: Trial, reason: str) -> Run:
    """Returns a run that failed for that reason. It is no outage, so the next start does not try it again."""
    failure = Failure(cause=Cause.UNFINISHED, message=reason)
    return Run(engine=trial.engine, outcome=Outcome.FAIL, seconds=0, failure=failure)
