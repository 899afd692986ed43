"""Something that the failed step needs did not load. A blocked font or a blocked tracker explains nothing."""

import re
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from typing import NamedTuple
from urllib.parse import unquote

from scoring.causes.attribution.base import PROVED, TIED, AttributionRule, AttributionRules, Found, observed
from scoring.causes.attribution.case import Case
from scoring.causes.attribution.origins import Origin
from scoring.model.reviews import Evidence, Field
from scoring.model.source import name_of
from scoring.model.trace import ConsoleEntry, Request

MISSING_NAME = re.compile(r"([\w$]+) is not defined|([\w$]+) is not a function")
ABOUT_MEDIA = re.compile(r"\b(paused|currentTime|duration|readyState|ended|play|buffered)\b|HTMLMediaElement")


class LoadFailure(NamedTuple):
    """A request failed, with a consequence for the failed step."""

    request: Request
    consequence: str
    error: ConsoleEntry | None = None


def _pages(case: Case) -> Iterator[LoadFailure]:
    documents = [request for request in case.trace.requests if request.kind == "Document"]
    scene = case.trace.scene
    is_shown = "net::ERR_" in case.failure.message or (scene is not None and scene.url.startswith("chrome-error:"))
    if documents and documents[-1].problem and is_shown:
        yield LoadFailure(documents[-1], "so the test had no page")


def _scripts(case: Case) -> Iterator[LoadFailure]:
    requests = case.trace.failed_requests("Script")
    looked_at = case.names(case.trace.lookups)
    for request in requests:
        if request.is_own and case.source.words_in_file(request.url.removeprefix("/")) & looked_at:
            yield LoadFailure(request, "and it handles the test's elements")
    if case.failure.exception == "JavascriptException":
        library = _supplier(case, case.failure.message, requests)
        if library:
            yield LoadFailure(library, f"so the step stopped with `{case.failure.first_line}`")
    for error in case.trace.errors:
        library = _supplier(case, error.text, requests)
        if library and case.source.words_behind(error.stack, ends_script=True) & looked_at:
            yield LoadFailure(library, f"so code that handles the test's elements stopped with `{error.text}`", error)


def _supplier(case: Case, error: str, requests: list[Request]) -> Request | None:
    """Returns the script that would have given the missing name.

    A name that the application declares, or nearly, is the application's own slip.
    """
    missing = MISSING_NAME.search(error)
    if missing is None or not requests:
        return None
    name = missing[1] or missing[2]
    library = "jquery" if name == "$" else name.lower()
    if named := [request for request in requests if library in request.url.lower()]:
        return min(named, key=lambda request: len(request.url.rpartition("/")[2]))
    is_from_elsewhere = missing[1] and not get_close_matches(name, case.source.declared_names, cutoff=0.75)
    if is_from_elsewhere or "$(" in error:
        return requests[0]
    return None


def _data(case: Case) -> Iterator[LoadFailure]:
    looked_at = case.names(case.last_lookups)
    for request in reversed(case.trace.failed_requests("Fetch", "XHR")):
        if case.source.words_behind(request.stack, ends_script=False) & looked_at:
            yield LoadFailure(request, "and the code that asked for it fills or shows what the step looks at")


def _media(case: Case) -> Iterator[LoadFailure]:
    asked = " ".join([case.failure.message, *(command.detail for command in case.last_commands)])
    if ABOUT_MEDIA.search(asked):
        for request in case.trace.failed_requests("Media")[-1:]:
            yield LoadFailure(request, "and the step asks about playback")


def _styles(case: Case) -> Iterator[LoadFailure]:
    """An element has no size, or is in the wrong state, and only a sheet that did not load could style its class."""
    sheets = [request for request in case.trace.failed_requests("Stylesheet") if "family=" not in request.url]
    if not sheets or not case.is_about_looks:
        return
    styled = set(case.source.styled_classes)
    for element in case.elements(case.last_lookups[-1:]):
        anchors = (*element.anchors, *element.within) if element.is_collapsed else element.anchors
        unstyled = [name_of(a) for a in anchors if a.startswith("class=") and name_of(a) not in styled]
        is_hidden = not element.is_collapsed and any(c.value == "False" for c in case.last_commands[-1:])
        # One class might be only a hook for scripts. A framework's come in numbers.
        fewest_unstyled = 1 if element.is_collapsed else 2
        if len(unstyled) >= fewest_unstyled and not is_hidden:
            sheet = max(sheets, key=lambda sheet: element.is_collapsed == bool(re.search("font|icon", sheet.url)))
            yield LoadFailure(sheet, f"and no other sheet styles the element's classes, `{' '.join(unstyled[:4])}`")


def _is_missing_file(request: Request) -> bool:
    return request.is_own and "CORS" not in (request.error or "")


def cure_for(request: Request) -> str:
    if _is_missing_file(request):
        return "Add that file to the application."
    if request.is_own:
        return "Serve the application over HTTP: Chrome refuses modules and requests from `file://`."
    if request.is_local:
        return "Start that server, and with --offline name its port with --allow-ports."
    return "Run without --offline where it can be reached, or give a recording with --har."


def _images(case: Case) -> Iterator[LoadFailure]:
    if any(re.search(r"natural(Width|Height)|\bcomplete\b", command.detail) for command in case.last_commands):
        for request in case.trace.failed_requests("Image")[-1:]:
            yield LoadFailure(request, "and the step asks about an image")


class ResourceKind(NamedTuple):
    name: str
    noun: str
    find_failures: Callable[[Case], Iterator[LoadFailure]]
    confidence: float = TIED


KINDS = (
    ResourceKind("page", "page", _pages, PROVED),
    ResourceKind("script", "script", _scripts),
    ResourceKind("data", "data", _data),
    ResourceKind("media", "media file", _media),
    ResourceKind("image", "image", _images),
    ResourceKind("style", "style sheet", _styles),
)


def _rule(kind: ResourceKind, ending: str, origin: Origin) -> AttributionRule:
    is_about_missing_files = ending == "file_missing"

    def applies(case: Case) -> Found | None:
        for failure in kind.find_failures(case):
            if _is_missing_file(failure.request) == is_about_missing_files:
                return _explained(kind, failure)
        return None

    return AttributionRule(f"{kind.name}_{ending}", origin, kind.confidence, applies)


def _explained(kind: ResourceKind, failure: LoadFailure) -> Found:
    request = failure.request
    evidence = [observed(f"{request.method} {request.url}: {request.problem}")]
    stack = request.stack
    if failure.error:
        evidence.append(observed(failure.error.text))
        stack = failure.error.stack
    if stack:
        evidence.append(Evidence.at(Field.APPLICATION, stack[0], None))
    reasoning = f"The {kind.noun} `{request.url}` did not load ({request.problem}), {failure.consequence}."
    return Found(reasoning, cure_for(request), evidence)


RULES = AttributionRules()


@RULES.add(Origin.TEST_DEFECT, PROVED)
def wrong_path(case: Case) -> Found | None:
    opened = {unquote(command.detail).rstrip("/") for command in case.trace.commands if command.name == "get"}
    for request, *_ in _pages(case):
        if request.url.startswith(("file:", "/")) and unquote(request.url).rstrip("/") in opened:
            advice = "Open `file://index.html`, or another page of the application."
            return Found(f"The test opens `{request.url}`, which does not exist.", advice, [observed(request.problem)])
    return None


ENDINGS = {"not_reached": Origin.ENVIRONMENT_ISSUE, "file_missing": Origin.CONTRACT_OR_DATASET_MISMATCH}
RULES += [_rule(kind, ending, origin) for kind in KINDS for ending, origin in ENDINGS.items()]
