"""Takes known secrets out of a report, before it leaves the worker."""

import base64
import json
import re
from collections.abc import Collection
from typing import Any, cast
from urllib.parse import quote, quote_plus

from ..browser.credentials import REDACTED
from ..protocol import Report

# What a test or a page has said stands in these.
SAID = ("failure", "retried", "scenarios", "trace", "observations", "sleeps", "server_log")
# These hold names of ours, the test's own code and places in it, or a picture.
UNCHANGED = {"cause", "code", "hook", "kind", "outcome", "place", "screenshot", "step", "steps", "using"}
# A mutant finds its script by the hash of the original.
CODE = ("script", "source_map")


def scrubbed(report: Report, secrets: Collection[str]) -> Report:
    if not secrets:
        return report
    forms = {
        form for secret in secrets for form in (secret, quote(secret, ""), quote_plus(secret), json.dumps(secret)[1:-1])
    }
    pattern = re.compile("|".join(map(re.escape, sorted(forms, key=len, reverse=True))))
    clean: dict[str, Any] = dict(report)
    scene = report.get("trace", {}).get("scene")
    if scene and pattern.search(scene["dom"]):
        scene["screenshot"] = None
    for name in clean.keys() & SAID:
        clean[name] = _without(pattern, clean[name])
    for response in (*report.get("served", ()), *report.get("recorded", ())):
        if response.get("kind") not in CODE:
            body = base64.b64decode(response["body"]).decode(errors="surrogateescape")
            response["body"] = base64.b64encode(pattern.sub(REDACTED, body).encode(errors="surrogateescape")).decode()
    return cast(Report, clean)


def _without(secrets: re.Pattern[str], value: Any) -> Any:
    if isinstance(value, str):
        return secrets.sub(REDACTED, value)
    if isinstance(value, list):
        return [_without(secrets, item) for item in value]
    if isinstance(value, dict):
        # The keys that have spaces are facts of a page. The others are the names of fields.
        return {
            secrets.sub(REDACTED, key) if " " in key else key: item if key in UNCHANGED else _without(secrets, item)
            for key, item in value.items()
        }
    return value
