"""Runs a test on the application as it is, and keeps its trace."""

import base64
import hashlib
from pathlib import Path

from actors.browsers import Browsers
from actors.events import BaselineRan
from actors.jobs import RunBaseline
from bus.actor import Actor
from bus.broker import Bus
from bus.files import write_atomically
from scoring.reviews import Artifact
from scoring.trace import Trace, TracedRun

ARTIFACTS = "artifacts"


class BaselineRunner(Actor[RunBaseline]):
    def __init__(self, bus: Bus, browsers: Browsers, output: Path) -> None:
        super().__init__(bus, RunBaseline, at_once=browsers.size)
        self._browsers, self._output = browsers, output

    async def answer(self, request: RunBaseline) -> BaselineRan:
        run, report = await self._browsers.run(request.trial)
        trace = report.get("trace", {})
        if scene := trace.get("scene"):
            # As text, so that opening it runs none of the page's scripts.
            scene["dom"] = self._keep("dom", "html.txt", scene["dom"].encode())
            scene["screenshot"] = self._keep("screenshot", "jpg", base64.b64decode(scene["screenshot"] or ""))
        traced = TracedRun(**dict(run), trace=Trace.model_validate(trace))
        return BaselineRan(key=request.key, start=request.start, result=traced)

    def _keep(self, kind: str, suffix: str, content: bytes) -> Artifact | None:
        """Beside the log rather than in it, and before the event that names it."""
        if not content:
            return None
        sha256 = hashlib.sha256(content).hexdigest()
        artifact = Artifact(kind=kind, path=f"{ARTIFACTS}/{sha256[:16]}.{suffix}", sha256=sha256)
        write_atomically(self._output / artifact.path, content)
        return artifact
