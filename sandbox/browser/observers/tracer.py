"""Observes a baseline: what the page logged, asked for and called, and how it looked at the failure.

The report has the shape of `Trace` in `scoring/model/trace.py`.
"""

import json
import sys
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...protocol import Report, StepData
from ..credentials import redacted
from ..devtools import DevTools, Message
from ..pages import Pages, page_script
from .base import Observer

MOST_ENTRIES = 200
MOST_FRAMES = 6
LONGEST_TEXT = 300
DECORATION = ("Font", "Image", "Other", "Stylesheet")


class Tracer(Observer):
    scripts = ("trace",)
    keeps_commands = True

    def __init__(self, application: Path, *, expects_failure: bool) -> None:
        super().__init__(application)
        self._application = application.as_uri()
        self._expects_failure = expects_failure
        self._steps: list[StepData] = []
        self._entries: dict[str, dict[str, Message]] = defaultdict(dict)
        self._anchors: set[str] = set()
        self._scene: Message | None = None
        self._has_failed = False

    def listen(self, devtools: DevTools, pages: Pages) -> None:
        pages.on_report(self.hear)
        devtools.on("Runtime.consoleAPICalled", self._note_log)
        devtools.on("Runtime.exceptionThrown", self._note_exception)
        devtools.on("Page.javascriptDialogOpening", lambda p, _: self.hear("api", ["dialog", p["type"], p["message"]]))
        devtools.on("Network.requestWillBeSent", self._note_request)
        devtools.on("Network.responseReceived", lambda p, _: self._amend(p, status=p["response"]["status"]))
        devtools.on("Network.loadingFailed", self._note_failure)

    def begin_step(self, step: StepData) -> None:
        self._steps.append(step)

    def looked_up(self, using: str, value: str, *, found: bool) -> None:
        self._add("lookups", using=using, value=value, found=found)

    def commanded(self, name: str, detail: str, answer: object) -> None:
        shown = self._short(answer) if isinstance(answer, str | int | float) else None
        self._add("commands", name=name, detail=self._short(detail), value=shown)

    def failed(self, open_pages: list[Pages]) -> None:
        if open_pages and not self._has_failed:
            self._describe(open_pages[-1])
        self._has_failed = True

    def leave(self, pages: Pages) -> None:
        """Step code often quits before its failure is known, so a run that looks likely to fail is described now."""
        requests = self._entries["requests"].copy().values()  # the reader thread may add one
        lacks_something = any("error" in request and request["kind"] not in DECORATION for request in requests)
        if not self._has_failed and (self._expects_failure or lacks_something or sys.exc_info()[1]):
            self._describe(pages)

    def report(self, *, passed: bool) -> Report:
        entries = {name: list(found.values()) for name, found in self._entries.copy().items()}
        scene = None if passed else self._scene
        return {"trace": {"steps": self._steps, "anchors": sorted(self._anchors), "scene": scene, **entries}}

    def _describe(self, pages: Pages) -> None:
        lookups = json.dumps(list(self._entries["lookups"].values()))
        documents = pages.evaluate(f"({page_script('scene')})({lookups}, {page_script('find')})")
        scenes = [json.loads(self.portable(json.dumps(scene))) for _, scene in documents or ()]
        if tops := [scene for scene in scenes if scene.pop("isTop")]:
            elements = [element for scene in scenes for element in scene["elements"]]
            self._scene = tops[-1] | {"elements": elements, "screenshot": pages.screenshot()}

    def hear(self, kind: str, value: Any) -> None:
        if kind == "anchors":
            self._anchors.update(value)
        elif kind == "api":
            self._add("calls", api=value[0], name=value[1], detail=self._short(value[2]))

    def _note_log(self, params: Message, _session: str) -> None:
        text = " ".join(map(_text_of, params["args"]))
        self._add("console", level=params["type"], text=self._short(text), stack=self._stack(params)[:1])

    def _note_exception(self, params: Message, _session: str) -> None:
        details = params["exceptionDetails"]
        text = _text_of(details.get("exception", {"value": details["text"]}))
        stack = self._stack(details) or [self._place(details)]
        self._add("console", level="uncaught", text=self._short(text), stack=stack)

    def _note_request(self, params: Message, _session: str) -> None:
        request = params["request"]
        initiator = params["initiator"]
        if not request["url"].startswith(("data:", "blob:")):
            self._add(
                "requests",
                params["requestId"],
                method=request["method"],
                url=redacted(request["url"].removeprefix(self._application))[:LONGEST_TEXT],
                kind=params.get("type", "Other"),
                stack=self._stack({"stackTrace": initiator.get("stack", {})}),
            )

    def _note_failure(self, params: Message, _session: str) -> None:
        if not params.get("canceled"):
            self._amend(params, error="refused by CORS" if "corsErrorStatus" in params else params["errorText"])

    def _amend(self, params: Message, **news: object) -> None:
        with suppress(KeyError):
            self._entries["requests"][params["requestId"]].update(news)

    def _add(self, kind_of_entry: str, key: str | None = None, /, **entry: object) -> None:
        """A wait repeats itself, so equal entries are kept once, at their last place.

        Past the limit, the oldest entry that shows no trouble is dropped.
        """
        if self._has_failed:
            return
        entry["step"] = len(self._steps) - 1 if self._steps else None
        entries = self._entries[kind_of_entry]
        key = key or repr(entry)
        entries.pop(key, None)
        entries[key] = entry
        if len(entries) > MOST_ENTRIES:
            del entries[_key_to_drop(entries)]

    def _stack(self, params: Message) -> list[Message]:
        frames = params.get("stackTrace", {}).get("callFrames", ())
        return [self._place(frame) for frame in frames if frame["url"]][:MOST_FRAMES]

    def _place(self, frame: Message) -> Message:
        return {
            "file": self._short(frame.get("url", "")).removeprefix("/"),
            "line": frame["lineNumber"] + 1,
            "column": frame["columnNumber"],
        }

    def _short(self, value: object) -> str:
        return redacted(self.portable(str(value)[: 10 * LONGEST_TEXT]))[:LONGEST_TEXT]


def _text_of(remote: Message) -> str:
    return str(remote.get("value", remote.get("description", remote.get("type")))).partition("\n    at ")[0]


def _key_to_drop(entries: dict[str, Message]) -> str:
    """Returns the key of the oldest entry that shows no trouble, or else that of the oldest of all."""
    for key, entry in entries.items():
        if not _is_trouble(entry):
            return key
    return next(iter(entries))


def _is_trouble(entry: Message) -> bool:
    return "error" in entry or entry.get("level") == "uncaught"
