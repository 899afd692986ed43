"""Builds an application's Source Model."""

from anyio import to_thread

from actors.events import SourceModelled
from actors.jobs import ModelSource
from bus.actor import Actor
from bus.broker import Bus
from sandbox.source.model import model_source


class SourceModeller(Actor[ModelSource]):
    def __init__(self, bus: Bus) -> None:
        super().__init__(bus, ModelSource, at_once=1)

    async def answer(self, request: ModelSource) -> SourceModelled:
        model = await to_thread.run_sync(model_source, request.application)
        return SourceModelled(key=request.key, start=request.start, result=model)
