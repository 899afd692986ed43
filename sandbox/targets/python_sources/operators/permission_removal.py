"""Drops a check of access: a decorator, a base class, a dependency, a call or a refusal."""

import re

from tree_sitter import Node

from sandbox.source.scripts import Script
from sandbox.targets.operators import Edit, Operator
from sandbox.targets.python_sources.syntax import (
    has_its_own_lines,
    last_name,
    parts_of,
    unused_call,
)
from sandbox.targets.servers import ACCESS
from scoring.analysis.script_trees import field, text

REFUSED = re.compile(r"\b40[13]\b|_40[13]_")


def edit(node: Node, script: Script) -> Edit | None:
    parent = node.parent
    if parent is None:
        return None
    if parent.type == "decorator" and ACCESS.search(last_name(node)):
        return Edit(node, "(lambda view: view)")
    if parent.parent and field(parent.parent, "superclasses") == parent:
        is_a_mixin = last_name(node).endswith("Mixin") and ACCESS.search(last_name(node))
        return Edit(node, 'type("Unchecked", (), {})') if is_a_mixin else None
    if last_name(node) == "Depends" and node.type == "call" and text(field(parent.parent, "name")) == "dependencies":
        return Edit(node, f"{text(field(node, 'function'))}(lambda: None)")
    if node.type == "raise_statement" and parts_of(node) and has_its_own_lines(node, script.code):
        is_a_refusal = ACCESS.search(last_name(parts_of(node)[0])) or REFUSED.search(text(node))
        return Edit(node, "pass") if is_a_refusal else None
    call = unused_call(node)
    if call and (ACCESS.search(last_name(call)) or (last_name(call) == "abort" and REFUSED.search(text(call)))):
        return Edit(node, "None")
    return None


OPERATOR = Operator(
    "permission_removal",
    edit,
    {
        "@login_required\ndef notes(): pass": "@(lambda view: view)\ndef notes(): pass",
        "class Notes(LoginRequiredMixin, View): pass": 'class Notes(type("Unchecked", (), {}), View): pass',
        "x = Router(dependencies=[Depends(admin)])": "x = Router(dependencies=[Depends(lambda: None)])",
        "abort(403)": "None",
        "raise PermissionDenied": "pass",
    },
)
