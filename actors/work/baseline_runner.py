"""Runs a test on the application as it is, and keeps its trace and what other hosts answered."""

from base64 import b64decode
from collections.abc import Iterable, Mapping
from typing import Any

from actors.jobs import RerunBaseline, RunBaseline
from actors.log.events import BaselineRan
from actors.log.store import Store
from actors.work.workers import Workers
from bus.actor import Actor
from bus.broker import Bus
from scoring.model.trace import TracedRun


class BaselineRunner(Actor[RunBaseline]):
    def __init__(self, bus: Bus, workers: Workers, store: Store) -> None:
        super().__init__(bus, RunBaseline, at_once=workers.size)
        self._workers = workers
        self._store = store

    async def answer(self, request: RunBaseline) -> BaselineRan:
        run, report = await self._workers.run(request.trial, records=not isinstance(request, RerunBaseline))
        trace = report.get("trace", {})
        keep = self._store.keep_artifact
        if scene := trace.get("scene"):
            scene["dom"] = keep("dom", "html.txt", scene["dom"].encode())  # as text, it runs none of its scripts
            scene["screenshot"] = keep("screenshot", "jpg", b64decode(scene["screenshot"] or ""))
        recording = self._keep_bodies(report.get("recorded", ()))
        served = self._keep_bodies(report.get("served", ()))
        seen = {"trace": trace, "recording": recording, "served": served, "conversation": report.get("conversation")}
        traced = TracedRun.model_validate(dict(run) | seen)
        return BaselineRan(key=request.key, start=request.start, result=traced)

    def _keep_bodies(self, responses: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
        return [{**each, "body": self._store.keep_response(b64decode(each["body"]))} for each in responses]
