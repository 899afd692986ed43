"""Turns what a served application sent into a folder of source."""

from pathlib import Path

from anyio import to_thread

from actors.jobs import MirrorSource
from actors.log.events import SourceMirrored
from actors.log.store import Store
from bus.actor import Actor
from bus.broker import Bus
from sandbox.source.mirroring import mirror
from scoring.model.recording import Served


class SourceMirror(Actor[MirrorSource]):
    def __init__(self, bus: Bus, store: Store) -> None:
        super().__init__(bus, MirrorSource, at_once=1)
        self._store = store

    async def answer(self, request: MirrorSource) -> SourceMirrored:
        served = [response for response in request.served if self._file_of(response).exists()]
        project = Path(request.application.folder)
        found = await to_thread.run_sync(mirror, served, project, self._body_of, self._store.mirrors)
        return SourceMirrored(key=request.key, start=request.start, result=found)

    def _body_of(self, response: Served) -> bytes:
        return self._file_of(response).read_bytes()

    def _file_of(self, response: Served) -> Path:
        return self._store.responses / response.body
