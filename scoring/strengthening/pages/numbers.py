"""Finds the numbers in a text that name a thing, as in "Order 7" or "A-7". In "7 orders", the number counts."""

import re

BLANK = "<id>"
# After these words, a number is an amount.
MEASURES = (
    "about|age|amount|and|are|at|average|balance|by|cost|count|found|from|has|have|in|is|left|length|level|max|min"
    "|of|only|or|over|page|plus|price|qty|quantity|rating|remaining|round|score|showing|size|step|subtotal|sum|than"
    "|to|total|under|value|was|with|within"
)
NAMING_NUMBER = re.compile(
    rf"""(\#|\b(?:id|pk|no\.|number)\b\W{{1,3}}|_id"\W{{1,3}}|(?-i:Id)"\W{{1,3}}
    |\b[^\W\d]+[-_/]|\b(?!(?:{MEASURES})\ )[^\W\d]+\ )\d+(?![\w%]|[.,:]\d)""",
    re.IGNORECASE | re.VERBOSE,
)


def naming_numbers(text: str) -> list[str]:
    """Returns each with the word before it."""
    return [found[0] for found in NAMING_NUMBER.finditer(text)]


def with_blanks(text: str) -> str:
    return NAMING_NUMBER.sub(rf"\1{BLANK}", text)
