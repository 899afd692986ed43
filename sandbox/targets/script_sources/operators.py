"""Lists the operators on sources in JavaScript: those of page scripts, and those for what only sources show."""

import re

from tree_sitter import Node

from sandbox.source.scripts import Script
from sandbox.source.syntax import arguments, called_name, is_argument, last_name, result_is_unused
from sandbox.targets.javascript import operators as shared
from sandbox.targets.javascript.operators import dom_update, event_handler, statement_removal, string_literal
from sandbox.targets.operators import NOTHING, Edit, Operator
from sandbox.targets.servers import ACCESS, NO_FILTER, SQL, SQL_WHERE, SQL_WRITE, WRITES
from scoring.analysis.script_trees import field, text

ROUTING = {"all", "delete", "get", "patch", "post", "put", "use"}
# Without one of these a request is never answered, so the mutant could only time out.
ANSWERING = re.compile(r"(res|response|reply)\b.*\.(end|json|send\w*|render|redirect)|next|done|resolve", re.S)
SHOWN = ("identifier", "member_expression", "call_expression", "subscript_expression", "template_string")


def _unused_call(node: Node) -> Node | None:
    call = node.named_children[0] if node.type == "await_expression" else node
    is_a_statement = node.parent is not None and node.parent.type == "expression_statement"
    return call if is_a_statement and call.type == "call_expression" else None


def _write(node: Node, script: Script) -> Edit | None:
    call = _unused_call(node)
    if call is None or dom_update.edit(node, script):
        return None
    method = field(field(call, "function"), "property")
    if (method and WRITES.fullmatch(text(method))) or any(SQL_WRITE.match(part) for part in text(call).split("(")[1:3]):
        return Edit(node, NOTHING)
    return None


def _filter(node: Node, _script: Script) -> Edit | None:
    if is_argument(node, 0, {"filter"}) and node.type in ("arrow_function", "function_expression", "identifier"):
        # `filter(Boolean)` only tidies a list, and is no rule of the application.
        return None if text(node) == "Boolean" else Edit(node, "() => true")
    if node.type == "object" and node.named_children and text(field(node.parent, "key")) == "where":
        return Edit(node, "{}")
    is_tagged = node.parent is not None and node.parent.type == "call_expression"
    if node.type in ("string", "template_string") and not is_tagged and SQL.match(text(node)):
        return Edit(node, SQL_WHERE.sub(NO_FILTER, text(node), count=1))
    return None


def _permission(node: Node, _script: Script) -> Edit | None:
    call = _unused_call(node)
    if call and ACCESS.search(called_name(call)):
        return Edit(node, NOTHING)
    route = node.parent.parent if node.parent and node.parent.type == "arguments" else None
    is_middleware = called_name(route) == "use" or node in arguments(route)[1:-1]
    if called_name(route) in ROUTING and is_middleware and ACCESS.search(last_name(node) or called_name(node)):
        return Edit(node, "(request, response, next) => next()")
    return None


def _statement(node: Node, script: Script) -> Edit | None:
    if _write(node, script) or _permission(node, script):
        return None
    return statement_removal.edit(node, script)


def _handler(node: Node, script: Script) -> Edit | list[Edit] | None:
    attribute = node.parent.parent if node.parent and node.parent.type == "jsx_expression" else None
    if attribute and attribute.type == "jsx_attribute" and re.match("on[A-Z]", text(attribute)):
        return Edit(node, "() => {}")
    return event_handler.edit(node, script)


def _string(node: Node, script: Script) -> Edit | None:
    """An attribute's string has no braces for a switch to stand in, and an empty SQL statement only crashes."""
    if (node.parent and node.parent.type == "jsx_attribute") or SQL.match(text(node)[:200]):
        return None
    return string_literal.edit(node, script)


def _shown_value(node: Node, _script: Script) -> Edit | None:
    braces = node.parent
    if braces and braces.type == "jsx_expression" and braces.parent and braces.parent.type == "jsx_element":
        return Edit(node, '""') if node.type in SHOWN and last_name(node) != "children" else None
    return None


def answers_a_request(node: Node) -> bool:
    call = node.named_children[0] if node.type == "await_expression" else node
    return result_is_unused(node) and bool(ANSWERING.fullmatch(text(field(call, "function"))))


PERMISSION_REMOVAL = Operator(
    "permission_removal",
    _permission,
    {
        'app.get("/", requireLogin, show)': 'app.get("/", (request, response, next) => next(), show)',
        "await checkPermission(user);": "void 0;",
    },
)
OWN = (
    Operator("event_handler", _handler, {"<a onClick={save} />": "<a onClick={() => {}} />"}),
    Operator("string_literal", _string, {'<a id="x" title={"Save"} />': '<a id="x" title={"mutated"} />'}),
    Operator("statement_removal", _statement, {"render(rows);": "void 0;"}),
    Operator("write_removal", _write, {"await note.save();": "void 0;", "db.run('delete from notes');": "void 0;"}),
    Operator(
        "filter_removal",
        _filter,
        {
            "x = notes.filter((note) => note.shared)": "x = notes.filter(() => true)",
            "x = find({ where: { owner } })": "x = find({ where: {} })",
            "x = 'select * from notes where owner = ?'": "x = 'select * from notes where 1 = 1 or owner = ?'",
        },
    ),
    PERMISSION_REMOVAL,
    Operator("template_value", _shown_value, {"<p>{total}</p>": '<p>{""}</p>'}),
)
OPERATORS = shared.OPERATORS | {operator.name: operator for operator in OWN}
