"""Lists the mutation operators, one to a file."""

from tree_sitter import Node

from sandbox.targets.javascript.operators import (
    api_call,
    arithmetic,
    boolean_literal,
    comparison,
    condition,
    dom_update,
    event_handler,
    event_name,
    logical,
    numeric_literal,
    statement_removal,
    string_literal,
)

OPERATORS = {
    module.OPERATOR.name: module.OPERATOR
    for module in (
        event_name,
        event_handler,
        dom_update,
        api_call,
        string_literal,
        comparison,
        boolean_literal,
        numeric_literal,
        arithmetic,
        statement_removal,
        condition,
        logical,
    )
}
# Over half of a script's nodes are of these kinds, or are statements.
NO_EXPRESSIONS = {
    "arguments",
    "comment",
    "formal_parameters",
    "pair",
    "property_identifier",
    "statement_block",
    "string_fragment",
    "variable_declarator",
}


def is_an_expression(node: Node) -> bool:
    return node.type not in NO_EXPRESSIONS and not node.type.endswith(("_statement", "_declaration", "_clause"))
