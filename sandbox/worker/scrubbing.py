"""Takes known secrets out of a report, before it leaves the worker."""

import base64
import json
import re
from collections.abc import Collection
from typing import Any, cast
from urllib.parse import quote, quote_plus

from ..browser.credentials import REDACTED
from ..protocol import Report

FROM_TESTS_AND_PAGES = (
    "failure",
    "observations",
    "recorded",
    "retried",
    "scenarios",
    "served",
    "server_log",
    "sleeps",
    "trace",
)
# These hold names of ours, the test's own code and places in it, or base64.
UNCHANGED = {"body", "cause", "code", "hook", "kind", "outcome", "place", "screenshot", "step", "steps", "using"}
# A mutant finds its script by the hash of the original.
CODE = ("script", "source_map")
# A shorter secret may be part of any word. One that is twice as long is known by its beginning, since texts get cut.
LONG = 8


def scrubbed(report: Report, secrets: Collection[str]) -> Report:
    if not secrets:
        return report
    pattern = _pattern_of(secrets)
    scene = report.get("trace", {}).get("scene")
    if scene and pattern.search(scene["dom"]):
        scene["screenshot"] = None
    picture = report.get("picture")
    if picture and pattern.search(picture["text"]):
        report["picture"] = None
    in_pages = _pattern_of([secret for secret in secrets if len(secret) >= LONG])  # a page has scripts in it
    for response in (*report.get("served", ()), *report.get("recorded", ())):
        kind = response.get("kind")
        if kind not in CODE:
            body = base64.b64decode(response["body"]).decode(errors="surrogateescape")
            body = (in_pages if kind == "page" else pattern).sub(REDACTED, body)
            response["body"] = base64.b64encode(body.encode(errors="surrogateescape")).decode()
    fields: dict[str, Any] = dict(report)
    for name in fields.keys() & FROM_TESTS_AND_PAGES:
        fields[name] = _without(pattern, fields[name])
    return cast(Report, fields)


def _pattern_of(secrets: Collection[str]) -> re.Pattern[str]:
    forms = {form for one in secrets for form in (one, quote(one, ""), quote_plus(one), json.dumps(one)[1:-1])}
    whole = [re.escape(form) if len(form) >= LONG else rf"(?<![^\W_]){re.escape(form)}(?![a-z\d])" for form in forms]
    cut = [rf"{re.escape(form[: 2 * LONG])}[\w.+/=%-]*" for form in forms if len(form) > 2 * LONG]
    return re.compile("|".join([*sorted(whole, key=len, reverse=True), *cut, "(?!)"]))


def _without(secrets: re.Pattern[str], value: Any) -> Any:
    if isinstance(value, str):
        return secrets.sub(REDACTED, value)
    if isinstance(value, list):
        return [_without(secrets, item) for item in value]
    if not isinstance(value, dict):
        return value
    clean = {}
    for key, item in value.items():
        is_a_fact = " " in key  # the other keys are the names of fields
        clean[secrets.sub(REDACTED, key) if is_a_fact else key] = item if key in UNCHANGED else _without(secrets, item)
    return clean
