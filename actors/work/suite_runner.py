"""Runs all selected scenarios once, as the team does."""

from actors.jobs import RunSuite
from actors.log.events import SuiteRan
from actors.work.workers import Workers
from bus.actor import Actor
from bus.broker import Bus
from scoring.model.suite_run import SuiteRun


class SuiteRunner(Actor[RunSuite]):
    def __init__(self, bus: Bus, workers: Workers) -> None:
        super().__init__(bus, RunSuite, at_once=1)
        self._workers = workers

    async def answer(self, request: RunSuite) -> SuiteRan:
        run, report = await self._workers.run_suite(request.trial)
        result = SuiteRun.model_validate({"run": run, "scenarios": report.get("scenarios", ())})
        return SuiteRan(key=request.key, start=request.start, result=result)
