"""Listens for, or sends, an event that nobody else knows."""

from tree_sitter import Node

from sandbox.source.scripts import Script
from sandbox.source.syntax import LISTENING, is_argument
from sandbox.targets.operators import Edit, Operator
from scoring.analysis.script_trees import text

NAMING_AN_EVENT = LISTENING | {"CustomEvent", "Event", "removeEventListener"}


def names_an_event(node: Node) -> bool:
    return node.type == "string" and is_argument(node, 0, NAMING_AN_EVENT)


def edit(node: Node, _script: Script) -> Edit | None:
    if not names_an_event(node):
        return None
    quote = text(node)[0]
    return Edit(node, f"{quote}mutated{quote}")


OPERATOR = Operator(
    "event_name",
    edit,
    {
        'form.addEventListener("submit", save)': 'form.addEventListener("mutated", save)',
        "send(new CustomEvent('saved'))": "send(new CustomEvent('mutated'))",
    },
)
