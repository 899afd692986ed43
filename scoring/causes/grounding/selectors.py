"""Each locator and each test id of a scenario is set against the source and the DOM that the run saw."""

import re
from collections.abc import Sequence
from enum import StrEnum
from typing import Literal

from scoring.analysis.sentences import named_test_ids
from scoring.causes.grounding.locators import Locator, Stability
from scoring.model.data_flow import HOLE
from scoring.model.source import SourceModel, name_of
from scoring.model.static_facts import StaticFacts
from scoring.model.trace import TracedRun
from scoring.model.values import Place, Value


class Ground(StrEnum):
    """From the best to the worst."""

    IN_DOM = "in_dom"
    IN_SOURCE = "in_source"
    UNCHECKABLE = "uncheckable"
    UNRESOLVED = "unresolved"
    REQUIRED_BUT_ABSENT = "required_but_absent"
    INVENTED = "invented"


class GroundedSelector(Value):
    selector: str
    kind: Literal["locator", "gherkin_test_id"]
    ground: Ground
    anchor: str | None = None
    """This anchor decided the ground."""
    place: Place | None = None
    stability: Stability
    stability_reason: str


def ground_selectors(
    facts: StaticFacts, requirement: str, source: SourceModel, run: TracedRun, *, is_served: bool
) -> tuple[GroundedSelector, ...]:
    """A run that passed shows which locators are really used. Otherwise, those in the code count too."""
    seen = set(run.trace.anchors)
    found = {(lookup.using, lookup.value) for lookup in run.trace.lookups if lookup.found}
    used = [Locator(lookup.using, lookup.value) for lookup in run.trace.lookups]
    asked = {anchor for locator in used for anchors in locator.alternatives for anchor in anchors}
    # Of a served application, only the pages that some run came to are known.
    was_cut_short = run.failure is not None and (is_served or run.failure.is_in_setup)

    def ground_of(anchor: str) -> Ground:
        if anchor in seen:
            return Ground.IN_DOM
        if source.place_of(anchor):
            return Ground.IN_SOURCE
        if source.is_in_a_template(anchor) or (was_cut_short and anchor not in asked):
            return Ground.UNCHECKABLE
        # What did not load, or was cut short by an error, might have made it.
        if HOLE in anchor or source.might_make(anchor) or run.trace.lacking or run.trace.errors:
            return Ground.UNRESOLVED
        if _requires(requirement, name_of(anchor)):
            return Ground.REQUIRED_BUT_ABSENT
        return Ground.INVENTED

    def grounded(locator: Locator, kind: Literal["locator", "gherkin_test_id"], shown: str) -> GroundedSelector:
        unknown = Ground.UNRESOLVED if HOLE in locator.value else Ground.UNCHECKABLE
        # An alternative is as good as its worst anchor, and a locator is as good as its best alternative.
        worst_of_each = []
        for anchors in locator.alternatives:
            grounds = [(ground_of(anchor), anchor) for anchor in anchors]
            worst_of_each.append(max(grounds, key=_rank, default=(unknown, "")))
        ground, anchor = min(worst_of_each, key=_rank)
        place = source.place_of(anchor)
        return GroundedSelector(
            selector=shown,
            kind=kind,
            ground=Ground.IN_DOM if locator in found else ground,
            anchor=anchor or None,
            place=Place(file=place.file, line=place.line) if place else None,
            stability=locator.stability[0],
            stability_reason=locator.stability[1],
        )

    written = [] if run.passed else [Locator.from_static(selector) for selector in facts.selectors]
    test_ids = dict.fromkeys(name for step in facts.gherkin_steps for name in named_test_ids(step))
    return (
        *(grounded(locator, "locator", locator.value) for locator in dict.fromkeys([*used, *written])),
        *(grounded(Locator("css selector", f'[data-testid="{name}"]'), "gherkin_test_id", name) for name in test_ids),
    )


def _rank(grounded: Sequence[str]) -> int:
    return list(Ground).index(Ground(grounded[0]))


def _requires(requirement: str, name: str) -> bool:
    """A plain word turns up by chance, so it counts only in quotes or as a selector."""
    is_distinctive = re.search(r"[\W\d_]|[a-z][A-Z]", name)
    before = r"(?<![\w-])" if is_distinctive else "[\"'`#.\u2018\u201c]"
    return re.search(rf"{before}{re.escape(name)}(?![\w-])", requirement) is not None
