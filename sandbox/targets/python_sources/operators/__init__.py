"""Lists the operators on Python. Those that leave a statement out come in the order in which they claim it."""

from sandbox.targets.python_sources.operators import (
    arithmetic,
    comparison,
    condition,
    filter_removal,
    literals,
    logical,
    permission_removal,
    statement_removal,
    write_removal,
)

LITERALS = (literals.STRING, literals.BOOLEAN, literals.NUMBER)
OPERATORS = (
    *LITERALS,
    comparison.OPERATOR,
    arithmetic.OPERATOR,
    condition.OPERATOR,
    logical.OPERATOR,
    filter_removal.OPERATOR,
    permission_removal.OPERATOR,
    write_removal.OPERATOR,
    statement_removal.OPERATOR,
)
