"""Makes a number one larger."""

from decimal import Decimal

from tree_sitter import Node

from sandbox.source.scripts import Script
from sandbox.source.syntax import is_argument, is_name
from sandbox.targets.operators import Edit, Operator
from scoring.analysis.script_trees import text


def edit(node: Node, _script: Script) -> Edit | None:
    if node.type != "number" or is_name(node):
        return None
    digits = text(node).removesuffix("n")
    value = Decimal(int(digits, 0) if digits.lower().startswith(("0x", "0o", "0b")) else digits)
    if abs(value) >= 2**53:
        return None  # JavaScript could not tell the two apart
    is_delay = is_argument(node, 1, {"setInterval", "setTimeout"})
    replacement = f"{value + 1}{text(node).removeprefix(digits)}"
    return Edit(node, replacement, "it changes a delay by one millisecond" if is_delay else None)


OPERATOR = Operator(
    "numeric_literal", edit, {"count = 0": "count = 1", "rate = .25": "rate = 1.25", "mask = 0xff": "mask = 256"}
)
