"""Finds a served project's own sources, and what there is to cover in them."""

from anyio import to_thread

from actors.jobs import ReadSources
from actors.log.events import SourcesRead
from bus.actor import Actor
from bus.broker import Bus
from sandbox.targets.reading import read_project


class SourceReader(Actor[ReadSources]):
    def __init__(self, bus: Bus) -> None:
        super().__init__(bus, ReadSources, at_once=1)

    async def answer(self, request: ReadSources) -> SourcesRead:
        sources, files = await to_thread.run_sync(read_project, request.application, request.mirror, request.policy)
        return SourcesRead(key=request.key, start=request.start, result=sources, files=files)
