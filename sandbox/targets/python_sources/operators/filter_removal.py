"""Drops a filter: of a query, of an SQL statement or of a comprehension."""

from tree_sitter import Node

from sandbox.source.scripts import Script
from sandbox.targets.operators import Edit, Operator
from sandbox.targets.python_sources.syntax import STRINGS, arguments, is_a_condition, last_name, spaced
from sandbox.targets.servers import NO_FILTER, SQL, SQL_WHERE
from scoring.analysis.script_trees import field, text

FILTERS = {"filter", "filter_by", "exclude", "where"}
LOOKUPS = {"get_object_or_404", "get_list_or_404", "aget_object_or_404"}


def edit(node: Node, script: Script) -> list[Edit]:
    if is_a_condition(node) and node.parent and node.parent.type == "if_clause":
        return [Edit(node, spaced("True", node, script.code))]
    is_a_string = node.type in STRINGS and node.parent is not None and node.parent.type not in STRINGS
    if is_a_string and SQL.match(text(node).lstrip("fFrR")):
        return [Edit(node, SQL_WHERE.sub(NO_FILTER, text(node), count=1))]
    listed = field(node, "arguments")
    if node.type != "call" or listed is None or listed.type != "argument_list":
        return []
    given = arguments(node)
    filters = []
    if last_name(node) in FILTERS and field(field(node, "function"), "object"):
        filters = given
    elif last_name(node) in LOOKUPS:
        filters = given[2:]  # after the model, the first one names the row
    return [Edit(listed, f"({', '.join(text(kept) for kept in given if kept != dropped)})") for dropped in filters]


OPERATOR = Operator(
    "filter_removal",
    edit,
    {
        "x = Note.objects.filter(owner=user)": "x = Note.objects.filter()",
        "x = get_object_or_404(Note, pk=n, owner=user)": "x = get_object_or_404(Note, pk=n)",
        "x = [n for n in notes if n.is_public]": "x = [n for n in notes if True]",
        'x = "select * from notes where owner = ?"': 'x = "select * from notes where 1 = 1 or owner = ?"',
    },
)
