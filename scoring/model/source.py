"""The Source Model is what an application's files show of it without running it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Literal

from scoring.model.data_flow import HOLE
from scoring.model.values import Place, Value

ANCHOR_KINDS = {
    "id": "id",
    "class": "class",
    "name": "name",
    "data-testid": "test_id",
    "data-test-id": "test_id",
    "data-test": "test_id",
}
"""It maps attributes to kinds. An anchor is written as its kind, `=` and its name: `test_id=total`."""


def anchors_from(attribute: str, value: str) -> list[str]:
    kind = ANCHOR_KINDS.get(attribute)
    if kind is None:
        return []
    names = value.split() if kind == "class" else [value]
    return [f"{kind}={name}" for name in names if name]


def name_of(anchor: str) -> str:
    return anchor.partition("=")[2]


def words_in(text: str) -> list[str]:
    return re.findall(r"[\w-]+", text)


def _is_among(name: str, words: frozenset[str]) -> bool:
    stems = {name[: found.end()] for found in re.finditer(r"[-_]|[A-Za-z](?=\d)", name)}  # as in "row-" + number
    return set(words_in(name)) <= words or bool(stems & words)


class Anchor(Place):
    anchor: str
    """An ellipsis stands for a part that a script computes."""
    made_by_script: bool = False


class Handler(Place):
    event: str
    target: str


class Variable(Place):
    name: str
    changed_at: tuple[int, ...]


class ApiUse(Place):
    api: str
    detail: str


class Frame(Place):
    column: int = 0


class Region(Frame):
    """A region is a function, a variable's value, or a statement at the top of a script."""

    kind: Literal["function", "value", "statement"]
    name: str
    end: tuple[int, int]
    """This is its last line, and the column after it."""
    script_offset: int
    uses: tuple[str, ...]
    """These are the names in it that the application declares."""
    words: tuple[str, ...]
    """These are the words of its strings, and the names that it takes from elsewhere. Any may stand for an element."""


class SourceModel(Value):
    anchors: tuple[Anchor, ...] = ()
    handlers: tuple[Handler, ...] = ()
    state: tuple[Variable, ...] = ()
    storage: tuple[ApiUse, ...] = ()
    outside_apis: tuple[ApiUse, ...] = ()
    regions: tuple[Region, ...] = ()
    declared_names: tuple[str, ...] = ()
    script_words: tuple[str, ...] = ()
    """These are the words of the strings in every script, libraries included."""
    styled_classes: tuple[str, ...] = ()
    template_words: tuple[str, ...] = ()
    """These are the words of a served application's templates, whether or not a run showed them."""

    def uses(self, api: str) -> bool:
        return any(use.api == api for use in self.outside_apis)

    def place_of(self, anchor: str) -> Anchor | None:
        """Returns where the anchor stands as it is, or else with a computed part."""
        if exact := self._by_anchor.get(anchor):
            return exact
        for computed, pattern in self._patterns:
            if pattern.fullmatch(anchor) and name_of(computed.anchor).strip(HOLE):
                return computed
        return None

    def might_make(self, anchor: str) -> bool:
        """A script could give an element this name, in a way that cannot be read off."""
        is_library_class = anchor.startswith("class=") and self.uses("script")
        is_mentioned = _is_among(name_of(anchor), self._words)
        return is_library_class or is_mentioned or any(pattern.fullmatch(anchor) for _, pattern in self._patterns)

    def is_in_a_template(self, anchor: str) -> bool:
        return bool(self.template_words) and _is_among(name_of(anchor), self._template_words)

    def words_behind(self, stack: Iterable[Frame], *, ends_script: bool) -> set[str]:
        """Returns the words of the code on a call stack, and of all that it uses.

        `ends_script` adds the code that was still to run.
        """
        todo = [region for frame in stack for region in self._regions_at(frame, ends_script)]
        seen = set()
        while todo:
            region = todo.pop()
            if region not in seen:
                seen.add(region)
                todo += [used for name in region.uses for used in self._by_name[name]]
        return {word for region in seen for word in region.words}

    def words_in_file(self, file: str) -> set[str]:
        return {word for region in self.regions if region.file == file for word in region.words}

    def _regions_at(self, frame: Frame, ends_script: bool) -> list[Region]:
        file = re.split("[?#]", frame.file)[0]
        in_file = [region for region in self.regions if region.file == file]
        at = (frame.line, frame.column)
        around = [region for region in in_file if (region.line, region.column) <= at < region.end]
        if functions := [region for region in around if region.kind == "function"]:
            return [max(functions, key=lambda region: (region.line, region.column))]
        if not ends_script:
            return around
        scripts = {region.script_offset for region in around}
        return around + [region for region in in_file if region.script_offset in scripts and region.end > at]

    @cached_property
    def _words(self) -> frozenset[str]:
        return frozenset(self.script_words)

    @cached_property
    def _template_words(self) -> frozenset[str]:
        return frozenset(self.template_words)

    @cached_property
    def _by_anchor(self) -> dict[str, Anchor]:
        return {found.anchor: found for found in reversed(self.anchors)}

    @cached_property
    def _patterns(self) -> list[tuple[Anchor, re.Pattern[str]]]:
        computed = [found for found in self._by_anchor.values() if HOLE in found.anchor]
        return [(found, re.compile(".*".join(map(re.escape, found.anchor.split(HOLE))))) for found in computed]

    @cached_property
    def _by_name(self) -> dict[str, list[Region]]:
        regions = defaultdict(list)
        for region in self.regions:
            regions[region.name].append(region)
        return regions
