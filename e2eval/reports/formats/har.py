"""Writes a run's recordings as HAR 1.2, without credentials."""

import base64
from collections import defaultdict
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from pathlib import Path

from e2eval.inputs.har_format import HAR_FORMAT
from sandbox.browser.credentials import redacted
from scoring.model.recording import ANY_TEST, Exchange, Recording

HAR_FILE = "recording.har"
NO_TIME = "1970-01-01T00:00:00Z"


def har_of(recordings: Mapping[str, Recording], responses: Path) -> dict[str, object] | None:
    """The first test's answers to a request serve any test. Another's are listed only where they differ."""
    common: dict[tuple[str, str, str], list[str]] = {}
    entries: list[dict[str, object]] = []
    for test, recording in recordings.items():
        answers = defaultdict(list)
        for exchange in recording:
            answers[exchange.request].append(exchange)
        for request, exchanges in answers.items():
            said = [f"{exchange.status} {exchange.body}" for exchange in exchanges]
            if common.get(request) != said:
                entries += _entries(exchanges, test if request in common else ANY_TEST, responses)
            common.setdefault(request, said)
    if not entries:
        return None
    creator = {"name": "e2eval", "version": version("e2eval")}
    return {"log": {"version": "1.2", "_format": HAR_FORMAT, "creator": creator, "entries": entries}}


def _entries(exchanges: list[Exchange], test: str, responses: Path) -> Iterator[dict[str, object]]:
    unknown = {"httpVersion": "HTTP/1.1", "cookies": [], "headersSize": -1, "bodySize": -1}
    for exchange in exchanges:
        file = responses / exchange.body
        if not file.is_file():
            continue
        body = file.read_bytes()
        headers = {name.lower(): value for name, value in exchange.headers}
        kind = headers.get("content-type", "")
        if "json" in kind:
            body = redacted(body.decode("latin-1")).encode("latin-1")
        request = {"method": exchange.method, "url": exchange.url, "_bodyHash": exchange.sent}
        content = {"size": len(body), "mimeType": kind, "encoding": "base64", "text": base64.b64encode(body).decode()}
        yield {
            "_test": test,
            "startedDateTime": NO_TIME,
            "time": 0,
            "request": request | unknown | {"headers": [], "queryString": []},
            "response": {
                "status": exchange.status,
                "statusText": "",
                "headers": [{"name": name, "value": value} for name, value in exchange.headers],
                "content": content,
                "redirectURL": headers.get("location", ""),
                **unknown,
            },
            "cache": {},
            "timings": {"send": 0, "wait": 0, "receive": 0},
        }
