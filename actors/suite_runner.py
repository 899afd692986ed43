"""Runs all selected scenarios once, as the team does."""

from actors.browsers import Browsers
from actors.events import SuiteRan
from actors.jobs import RunSuite
from bus.actor import Actor
from bus.broker import Bus
from scoring.suite_run import SuiteRun


class SuiteRunner(Actor[RunSuite]):
    def __init__(self, bus: Bus, browsers: Browsers) -> None:
        super().__init__(bus, RunSuite, at_once=1)
        self._browsers = browsers

    async def answer(self, request: RunSuite) -> SuiteRan:
        run, report = await self._browsers.run_suite(request.trial)
        result = SuiteRun.model_validate({"run": run, "scenarios": report.get("scenarios", ())})
        return SuiteRan(key=request.key, start=request.start, result=result)
