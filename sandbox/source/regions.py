"""Finds which code uses which, and which elements it names. That ties an error or a request to what a test sees."""

from collections.abc import Iterator
from typing import Literal

from tree_sitter import Node

from sandbox.source.scripts import Script
from sandbox.source.syntax import FUNCTIONS, function_name, last_name, walk
from scoring.analysis.script_trees import field, text
from scoring.model.source import Region, words_in

BINDINGS = ("identifier", "shorthand_property_identifier_pattern")


def declared_names(script: Script) -> Iterator[str]:
    for node in walk(script.tree):
        if node.type in (*FUNCTIONS, "variable_declarator", "class_declaration", "catch_clause", "for_in_statement"):
            holders = filter(None, (field(node, role) for role in ("name", "parameter", "parameters", "left")))
            yield from (text(name) for holder in holders for name in walk(holder) if name.type in BINDINGS)


def string_words(root: Node) -> set[str]:
    return {word for node in walk(root) if node.type == "string_fragment" for word in words_in(text(node))}


def regions_of(script: Script, declared: set[str]) -> Iterator[Region]:
    def region(kind: Literal["function", "value", "statement"], name: str, node: Node) -> Region:
        names = {text(inner) for inner in walk(node) if inner.type == "identifier"}
        own = {last_name(inner) for inner in walk(node) if text(field(inner, "object")) == "this"}
        return Region(
            file=script.file,
            line=script.line_of(node),
            column=script.position(node.start_point)[1],
            end=script.position(node.end_point),
            script_offset=script.offsets[0],
            kind=kind,
            name=name.removeprefix("this."),
            uses=tuple(sorted(names & declared | own)),
            words=tuple(sorted(string_words(node) | names - declared)),
        )

    for node in walk(script.tree):
        value = field(node, "value" if node.type == "variable_declarator" else "right")
        if node.type in FUNCTIONS:
            yield region("function", function_name(node), node)
        elif node.parent == script.tree and node.type != "comment":
            yield region("statement", "", node)
        elif node.type in ("variable_declarator", "assignment_expression") and value and value.type not in FUNCTIONS:
            name = text(field(node, "name") or field(node, "left"))
            if name.removeprefix("this.").replace("$", "_").isidentifier():
                yield region("value", name, value)
