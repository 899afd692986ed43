"""Writes Python that says whether a mutant would change nothing at this moment.

A control asks that each time it comes to the mutant. If the answer is always yes, the mutant's run need not be made.
"""

from tree_sitter import Node

from sandbox.source.syntax import walk
from sandbox.targets.python_sources.syntax import ancestors, is_a_condition, last_name
from sandbox.targets.sites import Site
from scoring.analysis.script_trees import field, text

PARTS = {
    *("identifier", "attribute", "subscript", "true", "false", "none", "integer", "float", "argument_list"),
    *("string", "string_start", "string_content", "string_end", "escape_sequence", "list", "tuple", "set"),
    *("comparison_operator", "boolean_operator", "not_operator", "binary_operator", "unary_operator"),
    "parenthesized_expression",
}
FUNCTIONS = {"len", "isinstance", "int", "float", "str", "abs"}
METHODS = {"lower", "upper", "strip", "startswith", "endswith", "isdigit"}
# Other objects' `get` may take from a queue, or ask another server.
MAPPINGS = {"args", "form", "json", "headers", "cookies", "session", "GET", "POST", "query_params", "data"}


def unchanged_if(site: Site) -> bytes | None:
    """It is asked only within a condition that can be evaluated once more without the server noticing."""
    condition = next(filter(is_a_condition, [site.expression, *ancestors(site.expression)]), None)
    if condition is None or not all(map(_is_harmless, walk(condition))):
        return None
    return b"(not (%s)) == (not (%s))" % (condition.text, site.edited(*condition.byte_range))


def _is_harmless(node: Node) -> bool:
    if node.type != "call":
        return node.type in PARTS
    function = field(node, "function")
    receiver = field(function, "object")
    if receiver is None:
        return text(function) in FUNCTIONS
    return last_name(function) in METHODS or (last_name(function) == "get" and last_name(receiver) in MAPPINGS)
