"""Empties a string or gives it another word, swaps `True` and `False`, and makes a number one larger."""

import re
from decimal import Decimal

from tree_sitter import Node

from sandbox.source.scripts import Script
from sandbox.targets.operators import Edit, Operator, other_string
from sandbox.targets.python_sources.syntax import (
    STRINGS,
    call_around,
    last_name,
)
from sandbox.targets.servers import SQL
from scoring.analysis.script_trees import field, text

# An empty name of a template, a route or a file only makes the server crash, which says little about a test's checks.
LOOKUPS = {
    *("render", "render_template", "render_to_string", "get_template", "TemplateResponse", "send_static_file"),
    *("url_for", "reverse", "reverse_lazy", "getattr", "setattr", "hasattr", "import_module"),
    *("open", "connect", "Path", "send_file", "send_from_directory", "encode", "decode", "split"),
    *("order_by", "values", "values_list", "select_related", "prefetch_related"),
}


def _string(node: Node, _script: Script) -> Edit | None:
    if node.type not in STRINGS or node.parent is None or node.parent.type in STRINGS:
        return None
    is_a_key = node.parent.type == "subscript" or field(node.parent, "key") == node
    is_a_name = node.parent.type == "argument_list" and last_name(call_around(node)) in LOOKUPS
    prefix = re.split("['\"]", text(node))[0]
    words = text(node).removeprefix(prefix)
    if is_a_key or is_a_name or "b" in prefix.lower() or SQL.match(words):
        return None
    quote = words[0]
    return Edit(node, quote + other_string(words.strip(quote)) + quote)


def _boolean(node: Node, _script: Script) -> Edit | None:
    replacement = {"true": "False", "false": "True"}.get(node.type)
    return Edit(node, replacement) if replacement else None


def _number(node: Node, _script: Script) -> Edit | None:
    digits = text(node).lower()
    if node.type not in ("integer", "float") or digits.endswith(("j", "l")):
        return None
    value = int(digits, 0) if digits.startswith(("0x", "0o", "0b")) else Decimal(digits)
    return Edit(node, str(value + 1))


STRING = Operator(
    "string_literal",
    _string,
    {
        'mark("is done")': 'mark("")',
        'flash("Saved")': 'flash("mutated")',
        "x = f'{n} left'": "x = 'mutated'",
        "x = ''": "x = 'mutated'",
    },
)
BOOLEAN = Operator("boolean_literal", _boolean, {"done = True": "done = False"})
NUMBER = Operator(
    "numeric_literal", _number, {"count = 0": "count = 1", "rate = .25": "rate = 1.25", "mask = 0xff": "mask = 256"}
)
