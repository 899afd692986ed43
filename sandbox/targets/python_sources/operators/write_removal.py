"""Leaves out a write or a commit."""

from tree_sitter import Node

from sandbox.source.scripts import Script
from sandbox.targets.operators import Edit, Operator
from sandbox.targets.python_sources.syntax import arguments, last_name, unused_call
from sandbox.targets.servers import SQL_WRITE, WRITES
from scoring.analysis.script_trees import field, text


def edit(node: Node, _script: Script) -> Edit | None:
    call = unused_call(node)
    if call is None:
        return None
    is_a_method = field(field(call, "function"), "object") is not None
    runs_sql = any(SQL_WRITE.match(text(argument).removeprefix("text").lstrip("fFrR")) for argument in arguments(call))
    if runs_sql or (is_a_method and WRITES.fullmatch(last_name(call))):
        return Edit(node, "None")
    return None


OPERATOR = Operator(
    "write_removal",
    edit,
    {"db.session.commit()": "None", "await note.save()": "None", "db.execute('delete from notes')": "None"},
)
