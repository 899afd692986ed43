"""Rewrites each file once, with all its mutants behind switches and a guard in every loop.

A switch reads `(on(7) ? mutated : original)`, where 7 is the mutant's position in the plan. Asking it
is also the reach probe, and may pass a question from `infection.py`. `sandbox/browser/page/probes.js` is the other
half.
"""

from collections import defaultdict
from collections.abc import Iterable

from tree_sitter import Node

from sandbox.protocol import Watch
from sandbox.source.rewriting import rewritten
from sandbox.source.scripts import ApplicationSource, Script
from sandbox.source.syntax import field, starts_a_statement, walk
from sandbox.targets.page_scripts.infection import unchanged_if
from sandbox.targets.page_scripts.operators import OPERATORS
from sandbox.targets.page_scripts.purity import reading_is_harmless
from sandbox.targets.page_scripts.sites import Site, site_of
from scoring.model.mutants import MutationPlan

# Optional, because our page scripts are not there when the same file runs in a web worker.
PROBES = b"globalThis.__e2eval?."
LOOPS = ("do_statement", "for_in_statement", "for_statement", "while_statement")

Wrapping = tuple[Node, bytes, bytes]


def instrument(source: ApplicationSource, plan: MutationPlan) -> Watch:
    switches = defaultdict(list)
    carried = defaultdict(list)
    may_ask = reading_is_harmless(source)
    for probe, mutant in enumerate(plan.mutants):
        site = site_of(mutant, source.scripts) if mutant.operator in OPERATORS else None
        if site:
            switches[site.script].append(_switch(site, probe, may_ask=may_ask))
            carried[site.script].append(probe)

    wrappings = {script: [*_loop_guards(script), *switches[script]] for script in source.scripts}
    codes = {script: _wrap(script.code, found) for script, found in wrappings.items() if found}
    for script in carried:
        if source.is_served and not script.in_attribute:
            codes[script] += b"\n;%sreport('delivered',%a);" % (PROBES, carried[script])  # it may yet be refused
    return rewritten(source, codes, carried)


def _switch(site: Site, probe: int, *, may_ask: bool) -> Wrapping:
    # After a line with no semicolon, an opening parenthesis would be read as a call.
    lead = b"0," if starts_a_statement(site.expression) else b""
    mutated = site.edited(*site.expression.byte_range)
    question = unchanged_if(site, probe) if may_ask else None
    asked = b""
    if question and "\ufffd" not in question:  # broken UTF-8 would make it another question
        asked = b",()=>%s" % question.encode()
    return site.expression, b"%s(%son(%d%s)?(%s):(" % (lead, PROBES, probe, asked, mutated), b"))"


def _loop_guards(script: Script) -> list[Wrapping]:
    bodies = (field(node, "body") for node in walk(script.tree) if node.type in LOOPS)
    return [(body, b"{%sturn();" % PROBES, b"}") for body in bodies if body]


def _wrap(code: bytes, wrappings: Iterable[Wrapping]) -> bytes:
    """Of two wrappings around the same text, the one listed first goes outside."""
    insertions = []
    for order, (node, before, after) in enumerate(wrappings):
        insertions.append((node.start_byte, 1, -node.end_byte, order, before))
        insertions.append((node.end_byte, 0, -node.start_byte, -order, after))
    pieces = []
    done = 0
    for position, *_, insertion in sorted(insertions):
        pieces += [code[done:position], insertion]
        done = position
    return b"".join([*pieces, code[done:]])
