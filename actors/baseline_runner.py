"""Runs a test on the application as it is."""

from actors.browsers import Browsers
from actors.events import BaselineRan
from actors.jobs import RunBaseline
from bus.actor import Actor
from bus.broker import Bus


class BaselineRunner(Actor[RunBaseline]):
    def __init__(self, bus: Bus, browsers: Browsers) -> None:
        super().__init__(bus, RunBaseline, at_once=browsers.size)
        self._browsers = browsers

    async def answer(self, request: RunBaseline) -> BaselineRan:
        run, _ = await self._browsers.run(request.trial)
        return BaselineRan(key=request.key, start=request.start, result=run)
