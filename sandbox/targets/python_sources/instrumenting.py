"""Rewrites a Python file with counters or with switches. `sandbox/probes/__init__.py` is the other half.

A switch reads `(mutated) if on(7) else (original)`, or is an `if` around a whole statement.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from tree_sitter import Node

from sandbox.protocol import PROBES_FOLDER, PROBES_PACKAGE
from sandbox.source.scripts import Script
from sandbox.source.syntax import walk
from sandbox.targets.python_sources.infection import unchanged_if
from sandbox.targets.python_sources.syntax import (
    ancestors,
    arguments,
    condition_of,
    indentation_of,
    is_a_docstring,
    is_a_statement,
    last_name,
    never_runs_in_a_server,
    parts_of,
)
from sandbox.targets.sites import Site
from sandbox.targets.wrapping import Wrapping, wrapped
from scoring.analysis.script_trees import field, text
from scoring.model.coverage import Unit, UnitKind

NOT_RUN = (
    "import_statement",
    "import_from_statement",
    "future_import_statement",
    "global_statement",
    "nonlocal_statement",
)
METHODS = ("get", "post", "put", "patch", "delete")


def with_counters(script: Script, first: int) -> tuple[bytes, list[Unit]]:
    units: list[Unit] = []
    wrappings = [_import_of_probes(script, b"_e2eval.ran(%d)\n" % first)]

    def probe_for(kind: UnitKind, node: Node, name: str = "") -> int:
        units.append(Unit(kind, script.line_of(node), name))
        return first + len(units)

    for node in walk(script.tree, skip=never_runs_in_a_server):
        if node.type == "function_definition":
            statements = [part for part in parts_of(field(node, "body")) if not is_a_docstring(part)]
            if statements:
                wrappings.append(_counter(statements[0], script, probe_for("function", node, _name_of(node))))
        elif node.type.endswith("_statement") and node.type not in NOT_RUN and not is_a_docstring(node):
            wrappings.append(_counter(node, script, probe_for("statement", node)))
        if condition := condition_of(node):
            taken = probe_for("branch", condition)
            probe_for("branch", condition)
            wrappings.append(Wrapping.of(condition, b" _e2eval.branch((", b"), %d)" % taken))
    return wrapped(script.code, wrappings), units


def with_switches(script: Script, sites: Iterable[tuple[Site, int]]) -> bytes:
    wrappings = [_import_of_probes(script), *_loop_guards(script)]
    of_statements = defaultdict(list)
    of_expressions = []
    for site, probe in sites:
        mutated = site.edited(*site.expression.byte_range)
        if is_a_statement(site.expression):
            of_statements[site.expression].append(b"if _e2eval.on(%d): %s" % (probe, mutated))
        else:
            question = unchanged_if(site)
            asked = b", lambda: %s" % question if question else b""
            before = b"((%s) if _e2eval.on(%d%s) else (" % (mutated, probe, asked)
            of_expressions.append(Wrapping.of(site.expression, before, b"))"))
    for statement, cases in of_statements.items():
        new_line = b"\n%s" % indentation_of(statement, script.code)
        wrappings.append(Wrapping.of(statement, (new_line + b"el").join([*cases, b"se: "])))
    return wrapped(script.code, [*wrappings, *of_expressions])


def _import_of_probes(script: Script, more: bytes = b"") -> Wrapping:
    """It finds the probes from the file's own path, so it works however the server is started."""
    way_up = "../" * (len(PurePosixPath(script.file).parts) + 1)
    folder = f'__import__("os").path.abspath(__file__ + "/{way_up}{PROBES_FOLDER}")'
    code = (
        f'"{PROBES_PACKAGE}" in __import__("sys").modules or __import__("sys").path.append({folder})\n'
        f"import {PROBES_PACKAGE} as _e2eval\n"
    ).encode() + more
    end = len(script.code)
    for statement in parts_of(script.tree):
        if not is_a_docstring(statement) and statement.type != "future_import_statement":
            return Wrapping(statement.start_byte, end, code)
    return Wrapping(end, end, b"\n" + code)


def _counter(statement: Node, script: Script, probe: int) -> Wrapping:
    indentation = indentation_of(statement, script.code)
    if indentation is None:
        return Wrapping.of(statement, b"_e2eval.ran(%d); " % probe)
    return Wrapping.of(statement, b"_e2eval.ran(%d)\n%s" % (probe, indentation))


def _loop_guards(script: Script) -> Iterator[Wrapping]:
    for node in walk(script.tree):
        condition = field(node, "condition")
        if node.type == "while_statement" and condition:
            yield Wrapping.of(condition, b" _e2eval.turn() and (", b")")


def _name_of(function: Node) -> str:
    """Returns its name, with the route that a decorator gives it: `remove (DELETE /notes/<id>)`."""
    name = text(field(function, "name"))
    for decorator in parts_of(function.parent):
        call = parts_of(decorator)[0] if decorator.type == "decorator" else None
        given = arguments(call)
        if not given or given[0].type != "string" or last_name(call) not in ("route", *METHODS):
            continue
        listed = " ".join(
            text(field(argument, "value")) for argument in given if text(field(argument, "name")) == "methods"
        )
        methods = [method.upper() for method in METHODS if method == last_name(call) or method in listed.lower()]
        path = _prefix_of(field(field(call, "function"), "object")) + text(given[0])[1:-1]
        return f"{name} ({'/'.join(methods) or 'GET'} {path or '/'})"
    return name


def _prefix_of(router: Node | None) -> str:
    """Returns the prefix with which the same file makes a router or a blueprint."""
    if router is None:
        return ""
    *_, module = ancestors(router)
    for statement in module.named_children:
        for assignment in statement.named_children:
            if assignment.type != "assignment" or text(field(assignment, "left")) != text(router):
                continue
            for argument in arguments(field(assignment, "right")):
                value = field(argument, "value")
                if text(field(argument, "name")) in ("prefix", "url_prefix") and value and value.type == "string":
                    return text(value)[1:-1]
    return ""
