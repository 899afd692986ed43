"""Lists the mutation operators, one to a file."""

from sandbox.targets.page_scripts.operators import (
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
