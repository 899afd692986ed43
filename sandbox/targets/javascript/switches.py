"""Puts a mutant behind a switch, and a guard in every loop.

A switch reads `(on(7) ? mutated : original)`, where 7 is the mutant's position in the plan. Asking it is also the reach
probe. `sandbox/browser/page/probes.js` is the other half in a page, and `sandbox/probes/node.cjs` on a server.
"""

from sandbox.source.scripts import Script
from sandbox.source.syntax import starts_a_statement, walk
from sandbox.targets.sites import Site
from sandbox.targets.wrapping import Wrapping
from scoring.analysis.script_trees import field

# Optional, because our probes are not there when the same file runs in a web worker.
PROBES = b"globalThis.__e2eval?."
LOOPS = ("do_statement", "for_in_statement", "for_statement", "while_statement")


def switch(site: Site, probe: int, question: str | None = None) -> Wrapping:
    """`question` is JavaScript that says whether the mutant would change nothing at that moment."""
    # After a line with no semicolon, an opening parenthesis would be read as a call.
    lead = b"0," if starts_a_statement(site.expression) else b""
    mutated = site.edited(*site.expression.byte_range)
    asked = b""
    if question and "\ufffd" not in question:  # broken UTF-8 would make it another question
        asked = b",()=>%s" % question.encode()
    return Wrapping.of(site.expression, b"%s(%son(%d%s)?(%s):(" % (lead, PROBES, probe, asked, mutated), b"))")


def loop_guards(script: Script) -> list[Wrapping]:
    bodies = (field(node, "body") for node in walk(script.tree) if node.type in LOOPS)
    return [Wrapping.of(body, b"{%sturn();" % PROBES, b"}") for body in bodies if body]
