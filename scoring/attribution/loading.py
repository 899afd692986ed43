"""Something that the failed step needs did not load. A blocked font or a blocked tracker explains nothing."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from scoring.attribution.base import PROVED, TIED, Found, Rule, Rules, observed
from scoring.attribution.case import Case
from scoring.attribution.origins import Origin
from scoring.reviews import Evidence, Field
from scoring.source import name_of
from scoring.trace import ConsoleEntry, Request

NOT_DEFINED = re.compile(r"([\w$]+) is not defined")
ABOUT_MEDIA = re.compile(r"\b(paused|currentTime|duration|readyState|ended|play|buffered)\b|HTMLMediaElement")


class Tie(NamedTuple):
    request: Request
    consequence: str
    error: ConsoleEntry | None = None


def _pages(case: Case) -> Iterator[Tie]:
    documents = [request for request in case.run.trace.requests if request.kind == "Document"]
    scene = case.run.trace.scene
    is_shown = "net::ERR_" in case.failure.message or (scene is not None and scene.url.startswith("chrome-error:"))
    if documents and documents[-1].problem and is_shown:
        yield Tie(documents[-1], "so the test had no page")


def _scripts(case: Case) -> Iterator[Tie]:
    """The application, or the test, then missed a name that no script of the application declares."""
    requests, declared = case.failed_requests("Script"), set(case.source.declared_names)

    def likeliest(name: str) -> Request:
        return max(requests, key=lambda request: {"$": "jquery"}.get(name, name).lower() in request.url.lower())

    if not requests:
        return
    name = NOT_DEFINED.search(case.failure.message) if case.failure.exception == "JavascriptException" else None
    if name and name[1] not in declared:
        yield Tie(likeliest(name[1]), f"so the step found no `{name[1]}`")
    looked_at = case.names(case.run.trace.lookups)
    for error in case.errors:
        name = NOT_DEFINED.search(error.text)
        misses_a_name = name[1] not in declared if name else "is not a function" in error.text
        if misses_a_name and case.source.words_behind(error.stack, ends_script=True) & looked_at:
            consequence = f"so code that handles the test's elements stopped with `{error.text}`"
            yield Tie(likeliest(name[1] if name else ""), consequence, error)


def _data(case: Case) -> Iterator[Tie]:
    looked_at = case.names(case.last_lookups)
    for request in reversed(case.failed_requests("Fetch", "XHR")):
        if case.source.words_behind(request.stack, ends_script=False) & looked_at:
            yield Tie(request, "and the code that asked for it fills or shows what the step looks at")


def _media(case: Case) -> Iterator[Tie]:
    asked = " ".join([case.failure.message, *(command.detail for command in case.last_commands)])
    if ABOUT_MEDIA.search(asked):
        yield from (Tie(request, "and the step asks about playback") for request in case.failed_requests("Media")[-1:])


def _styles(case: Case) -> Iterator[Tie]:
    """An element has no size, or is in the wrong state, and only a sheet that did not load could style its class."""
    sheets = [request for request in case.failed_requests("Stylesheet") if "family=" not in request.url]
    styled = set(case.source.styled_classes)
    for element in case.elements(case.last_lookups[-1:]) if sheets and case.is_about_looks else ():
        anchors = (*element.anchors, *element.within) if element.is_collapsed else element.anchors
        unstyled = [name_of(a) for a in anchors if a.startswith("class=") and name_of(a) not in styled]
        # One class might be only a hook for scripts. A framework's come in numbers.
        if len(unstyled) > (0 if element.is_collapsed else 1):
            sheet = max(sheets, key=lambda sheet: element.is_collapsed == bool(re.search("font|icon", sheet.url)))
            yield Tie(sheet, f"and no other sheet styles the element's classes, `{' '.join(unstyled[:4])}`")


def _rule(name: str, what: str, ties: Callable[[Case], Iterator[Tie]], *, own: bool) -> Rule:
    def applies(case: Case) -> Found | None:
        tie = next((tie for tie in ties(case) if tie.request.is_own == own), None)
        if tie is None:
            return None
        request, error = tie.request, tie.error
        places = [*(error.stack if error else request.stack)][:1]
        return Found(
            f"The {what} `{request.url}` did not load ({request.problem}), {tie.consequence}.",
            "Add that file to the application." if own else f"Run where that {what} can be reached, without --offline.",
            [
                observed(f"{request.method} {request.url}: {request.problem}"),
                observed(error.text) if error else None,
                *(Evidence.at(Field.APPLICATION, place, None) for place in places),
            ],
        )

    origin = Origin.CONTRACT_OR_DATASET_MISMATCH if own else Origin.ENVIRONMENT_ISSUE
    return Rule(
        f"{name}_{'file_missing' if own else 'not_reached'}", origin, PROVED if ties is _pages else TIED, applies
    )


RULES = Rules()


@RULES.add(Origin.TEST_DEFECT, PROVED)
def wrong_path(case: Case) -> Found | None:
    opened = {command.detail for command in case.run.trace.commands if command.name == "get"}
    for request, *_ in _pages(case):
        if request.url.startswith(("file:", "/")) and any(
            url.endswith(request.url.rpartition("/")[2]) for url in opened
        ):
            advice = "Open `file://index.html`, or another page of the application."
            return Found(f"The test opens `{request.url}`, which does not exist.", advice, [observed(request.problem)])
    return None


KINDS = (("page", _pages), ("script", _scripts), ("data", _data), ("media", _media), ("style", _styles))
RULES += [
    _rule(name, {"style": "style sheet", "media": "media file"}.get(name, name), ties, own=own)
    for name, ties in KINDS
    for own in (False, True)
]
