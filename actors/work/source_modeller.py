"""Builds an application's Source Model."""

from pathlib import Path

from anyio import to_thread

from actors.jobs import ModelSource
from actors.log.events import SourceModelled
from bus.actor import Actor
from bus.broker import Bus
from sandbox.source.model import model_source
from sandbox.source.scripts import read_source
from scoring.model.applications import Mirror


class SourceModeller(Actor[ModelSource]):
    def __init__(self, bus: Bus) -> None:
        super().__init__(bus, ModelSource, at_once=1)

    async def answer(self, request: ModelSource) -> SourceModelled:
        source = await to_thread.run_sync(read_source, request.application)
        model = await to_thread.run_sync(model_source, Path(request.application.folder), source)
        files = {script.file: source.contents[script.file] for script in source.scripts}
        application = request.application
        if isinstance(application, Mirror):  # its pages and data have mutants too
            files |= {file: content for file, content in source.contents.items() if file not in source.left_alone}
            files |= {file: Path(application.folder, file).read_bytes() for file in application.requests}
        return SourceModelled(key=request.key, start=request.start, result=model, files=files)
