"""Empties a string, or puts another word in a message or in an empty one."""

from tree_sitter import Node

from sandbox.source.scripts import Script
from sandbox.source.syntax import is_argument, is_name
from sandbox.targets.javascript.operators.event_name import names_an_event
from sandbox.targets.operators import Edit, Operator, other_string
from scoring.analysis.script_trees import text

# An empty selector or tag only makes the script crash, which says little about a test's checks.
LOOKUPS = {
    *("getElementById", "getElementsByClassName", "getElementsByName", "getElementsByTagName"),
    *("querySelector", "querySelectorAll", "closest", "matches", "createElement", "getContext", "$", "jQuery"),
    *("import", "require"),
}


def edit(node: Node, _script: Script) -> Edit | None:
    if node.type not in ("string", "template_string") or node.parent is None or is_name(node):
        return None
    # A directive such as "use strict", and the template of a tag.
    if node.parent.type in ("expression_statement", "call_expression"):
        return None
    if names_an_event(node) or is_argument(node, 0, LOOKUPS) or _is_a_test_id(node):
        return None
    quote = text(node)[0]
    return Edit(node, quote + other_string(text(node)[1:-1]) + quote)


def _is_a_test_id(node: Node) -> bool:
    attribute = node.parent.parent if node.parent else None
    return attribute is not None and attribute.type == "jsx_attribute" and text(attribute).startswith("data-test")


OPERATOR = Operator(
    "string_literal",
    edit,
    {
        'mark("is done")': 'mark("")',
        'say("Saved")': 'say("mutated")',
        "input.value = ''": "input.value = 'mutated'",
        "say(`${n} left`)": "say(`mutated`)",
    },
)
