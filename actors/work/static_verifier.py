"""Runs the Static Verifier as an actor."""

from anyio import to_thread

from actors.jobs import CheckStatically
from actors.log.events import StaticChecked
from bus.actor import Actor
from bus.broker import Bus
from scoring.runners import analyser_of


class StaticVerifier(Actor[CheckStatically]):
    def __init__(self, bus: Bus) -> None:
        super().__init__(bus, CheckStatically, at_once=1)  # more threads would only contend for the interpreter

    async def answer(self, request: CheckStatically) -> StaticChecked:
        result = await to_thread.run_sync(analyser_of(request.test).verify, request.test)
        return StaticChecked(key=request.key, start=request.start, result=result)
