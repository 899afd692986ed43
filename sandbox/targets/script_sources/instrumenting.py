"""Rewrites a script's source with counters or with switches, in a form that its compiler and linter accept."""

from collections.abc import Iterable

from tree_sitter import Node

from sandbox.source.scripts import Script
from sandbox.source.syntax import arguments, called_name
from sandbox.source.units import Counted, counted_in, unit_of
from sandbox.targets.javascript.switches import PROBES, loop_guards, switch
from sandbox.targets.script_sources.operators import ROUTING
from sandbox.targets.script_sources.sites import is_folded, is_read_by_a_compiler
from sandbox.targets.sites import Site
from sandbox.targets.wrapping import Wrapping, wrapped
from scoring.analysis.script_trees import field, text
from scoring.model.coverage import Unit

UNCHECKED = b"// @ts-nocheck\n/* eslint-disable */\n"
# Only a server's probes have this; see `sandbox/probes/node.cjs`.
LOADING = PROBES + b"loading?.()"
BLOCKS = ("program", "statement_block", "switch_case", "switch_default")
BYTE_ORDER_MARK = b"\xef\xbb\xbf"


def with_counters(script: Script, loaded: int, first: int) -> tuple[bytes, list[Unit]]:
    """The probe `loaded` says that the script ran, and its units have those from `first` on."""
    units: list[Unit] = []
    wrappings = [_at_the_start(script.tree, b"%s;%sran(%d)" % (LOADING, PROBES, loaded))]
    for counted in counted_in(script.tree, skip=lambda node: is_read_by_a_compiler(node) or is_folded(node)):
        counter = _counter(counted, b"%sran(%d)" % (PROBES, first + len(units)))
        if counter:
            wrappings.append(counter)
            unit = unit_of(script, counted)
            units.append(unit._replace(name=_route_of(counted.node) or unit.name) if unit.kind == "function" else unit)
    return _unchecked(wrapped(script.code, wrappings)), units


def with_switches(script: Script, sites: Iterable[tuple[Site, int]]) -> bytes:
    switches = [switch(site, probe) for site, probe in sites]
    return _unchecked(wrapped(script.code, [_at_the_start(script.tree, LOADING), *loop_guards(script), *switches]))


def _unchecked(code: bytes) -> bytes:
    code = code.removeprefix(BYTE_ORDER_MARK)
    if code.startswith(b"#!"):
        return code.replace(b"\n", b"\n" + UNCHECKED, 1)
    return UNCHECKED + code


def _counter(counted: Counted, call: bytes) -> Wrapping | None:
    """Returns None where no counter can stand."""
    node = counted.node
    if counted.less:
        test = field(node, "condition")
        if test is None or is_folded(test.named_children[0]):
            return None
        return Wrapping.of(test, b"(", b"||(%s,false))" % call)
    if counted.kind == "statement":
        return _before_statement(node, call)
    if node.type == "statement_block":
        return _at_the_start(node, call)
    if node.type in ("switch_case", "switch_default"):
        colon = next(child for child in node.children if child.type == ":")
        return Wrapping(colon.end_byte, node.end_byte, call + b";")
    if node.type.endswith("_statement"):
        return Wrapping.of(node, b"{%s;" % call, b"}")
    return Wrapping.of(node, b"(%s," % call, b")")


def _before_statement(statement: Node, call: bytes) -> Wrapping | None:
    parent = statement.parent
    if parent and parent.type == "export_statement":
        return Wrapping.of(parent, call + b";")
    if parent is None or _is_a_directive(statement) or parent.type == "labeled_statement":
        return None
    if parent.type in BLOCKS:
        return Wrapping.of(statement, call + b";")
    if parent.type == "for_statement" and field(parent, "body") != statement:
        return None
    return Wrapping.of(statement, b"{%s;" % call, b"}")


def _at_the_start(block: Node, call: bytes) -> Wrapping:
    """A directive such as `'use client'` must stay first."""
    for statement in block.named_children:
        if statement.type not in ("comment", "hash_bang_line") and not _is_a_directive(statement):
            return Wrapping(statement.start_byte, block.end_byte, call + b";")
    end = block.end_byte if block.type == "program" else block.end_byte - 1
    return Wrapping(end, end, b"\n;%s;" % call)


def _is_a_directive(statement: Node) -> bool:
    return statement.type == "expression_statement" and statement.named_children[0].type == "string"


def _route_of(body: Node) -> str | None:
    """Returns `DELETE /notes/:id` for the body of that route's handler."""
    listed = body.parent.parent if body.parent else None
    call = listed.parent if listed and listed.type == "arguments" else None
    given = arguments(call)
    if called_name(call) in ROUTING and text(given[0])[1:].startswith("/"):
        return f"{called_name(call).upper()} {text(given[0])[1:-1]}"
    return None
