"""This module reads what a locator asks for, and how well it would survive a change of layout."""

import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import cssselect
from cssselect import parser

from scoring.model.source import anchors_from

Stability = Literal["high", "medium", "low"]

XPATH_ATTRIBUTE = re.compile(r"""@([\w-]+)\s*=\s*(["'])(.*?)\2""")
POSITIONAL = re.compile(r":(nth|first|last)-|[+~]\s*[\w.#\[]|\[\d+\]|last\(\)|position\(\)|-sibling::|^/html|/\.\.")
GENERATED = re.compile(r"=(css|sc|jss|ember|mui)-?\w*\d|[-_=](?=[a-f]*\d)[a-f\d]{6,}$", re.IGNORECASE)
QUOTED = re.compile(r"""(["']).*?\1""")
# Selenium sends these three as CSS.
AS_CSS = {"id": '[id="{}"]', "name": '[name="{}"]', "class_name": ".{}"}


class Locator(NamedTuple):
    using: str
    """This is the strategy as WebDriver names it, such as `css selector`."""
    value: str

    @classmethod
    def from_static(cls, selector: str) -> "Locator":
        by, _, value = selector.partition("=")
        if by in AS_CSS:
            return cls("css selector", AS_CSS[by].format(value))
        return cls(by.replace("_", " "), value)

    @property
    def alternatives(self) -> list[list[str]]:
        """Returns the anchors that an element must have, or lie within, for each way in which it can match."""
        if self.using == "xpath":
            is_plain = not re.search(r"\bor\b|\bnot\s*\(|\|", QUOTED.sub("", self.value))
            found = XPATH_ATTRIBUTE.findall(self.value) if is_plain else []
            return [[anchor for attribute, _, value in found for anchor in anchors_from(attribute, value)]]
        if self.using != "css selector":
            return [[]]
        try:
            selectors = cssselect.parse(self.value)
        except (cssselect.SelectorError, RecursionError):
            selectors = []
        return [list(_css_anchors(selector.parsed_tree)) for selector in selectors] or [[]]

    @property
    def stability(self) -> tuple[Stability, str]:
        anchors = [anchor for alternative in self.alternatives for anchor in alternative]
        if POSITIONAL.search(QUOTED.sub("''", self.value)) and "link" not in self.using:
            return "low", "It depends on an element's position."
        if any(GENERATED.search(anchor) for anchor in anchors):
            return "low", "It uses a name that looks generated."
        if any(anchor.startswith(("test_id=", "id=")) for anchor in anchors):
            return "high", "It uses an id or a test id."
        if anchors or "link" in self.using or self.using == "playwright" or "[" in self.value:
            return "medium", "It uses a class, a text or an attribute, which change with style and wording."
        return "low", "It names only a tag."


def _css_anchors(node: Any) -> Iterator[str]:
    if isinstance(node, parser.Hash):
        yield f"id={node.id}"
    elif isinstance(node, parser.Class):
        yield f"class={node.class_name}"
    elif isinstance(node, parser.Attrib) and node.operator == "=" and node.value:
        yield from anchors_from(node.attrib, node.value.value or "")
    elif isinstance(node, parser.CombinedSelector):
        yield from _css_anchors(node.subselector)
    if hasattr(node, "selector"):
        yield from _css_anchors(node.selector)
