"""Translates a module's imports, exports and classes. This is the last layer of the translator.

All modules share one namespace, so an imported name simply stands for the one that its module declares.
"""

import ast

from tree_sitter import Node

from scoring.analysis.script_trees import field, parts, text
from scoring.runners.playwright.translation.calls import NOW, SLEEP
from scoring.runners.playwright.translation.nodes import DECORATED_BY
from scoring.runners.playwright.translation.statements import Statements
from scoring.runners.playwright.translation.syntax import (
    attribute,
    call,
    has_word,
    member_name,
    name,
    placed,
    required,
    string_value,
    unwrapped,
    variable_name,
)

DECORATORS = {"get": "property", "static": "staticmethod"}


class ModuleTranslator(Statements):
    def __init__(self) -> None:
        super().__init__()
        self.imported: list[str] = []

    def module(self, root: Node) -> ast.Module:
        body: list[ast.stmt] = [
            ast.ImportFrom("playwright.async_api", [ast.alias("expect")], 0),
            ast.ImportFrom("time", [ast.alias("sleep", SLEEP), ast.alias("time", NOW)], 0),
        ]
        for part in parts(root):
            body += self.statements(part)
        return ast.fix_missing_locations(ast.Module(body, []))

    def definition(self, called: str, value: Node) -> list[ast.stmt] | None:
        return [self._class_named(called, value)] if value.type == "class" else super().definition(called, value)

    def _run_import_statement(self, node: Node) -> list[ast.stmt]:
        source = self._note_source(field(node, "source"))
        for part in (part for clause in parts(node) for part in parts(clause)):
            if part.type == "namespace_import" and source.startswith("."):
                self.namespaces.add(text(parts(part)[0]))
            elif part.type == "named_imports":
                renamed = (one for one in parts(part) if field(one, "alias"))
                self.aliases |= {text(field(one, "alias")): text(field(one, "name")) for one in renamed}
        return []

    def _run_export_statement(self, node: Node) -> list[ast.stmt]:
        self._note_source(field(node, "source"))
        if value := field(node, "value"):
            return [ast.Expr(self.expression(value))]
        return self.statements(field(node, "declaration"))

    def _run_lexical_declaration(self, node: Node) -> list[ast.stmt]:
        first, *others = parts(node)
        value = field(first, "value")
        if others or value is None or text(field(value, "function")) != "require":
            return super()._run_lexical_declaration(node)
        self._note_source(next(iter(parts(field(value, "arguments"))), None))
        renamed = (one for one in parts(field(first, "name")) if one.type == "pair_pattern")
        self.aliases |= {text(field(one, "value")): text(field(one, "key")) for one in renamed}
        return []

    _run_variable_declaration = _run_lexical_declaration

    def _run_expression_statement(self, node: Node) -> list[ast.stmt]:
        """`exports.login = ...` declares that name."""
        written = parts(node)[0]
        owner, _, exported = text(field(written, "left")).rpartition(".")
        if written.type != "assignment_expression" or owner not in ("exports", "module.exports"):
            return super()._run_expression_statement(node)
        value = unwrapped(required(written, "right"))
        if text(value) == exported:
            return []
        target = ast.Name(variable_name(exported), ast.Store())
        return self.definition(target.id, value) or [ast.Assign([target], self.expression(value))]

    def _note_source(self, node: Node | None) -> str:
        if node is None or node.type != "string":
            return ""
        self.imported.append(string_value(node))
        return self.imported[-1]

    def _run_class_declaration(self, node: Node) -> list[ast.stmt]:
        return [self._class_named(variable_name(text(field(node, "name"))), node)]

    _run_abstract_class_declaration = _run_class_declaration

    def _class_named(self, called: str, node: Node) -> ast.stmt:
        clauses = [clause for part in parts(node) if part.type == "class_heritage" for clause in parts(part)]
        bases = [self.expression(required(clause, "value")) for clause in clauses if clause.type == "extends_clause"]
        body: list[ast.stmt] = []
        fields: list[ast.stmt] = []
        decorators: list[ast.expr] = []
        for member in parts(field(node, "body")):
            if member.type == "decorator":
                decorators.append(self.expression(parts(member)[0]))
                continue
            own_name = member_name(text(field(member, "name")))
            value = field(member, "value")
            if member.type == "method_definition" and not has_word(member, "set"):
                method = self.function(member, own_name, own_first=() if has_word(member, "static") else ["self"])
                method.decorator_list = [name(ours) for word, ours in DECORATORS.items() if has_word(member, word)]
                setattr(method, DECORATED_BY, decorators)
                body.append(method)
            elif value and has_word(member, "static"):
                body.append(placed(ast.Assign([ast.Name(own_name, ast.Store())], self.expression(value)), member))
            elif value:
                target = ast.Attribute(name("self"), own_name, ast.Store())
                fields.append(placed(ast.Assign([target], self.expression(value)), member))
            decorators = []
        if fields:
            _set_in_the_constructor(fields, body)
        return placed(ast.ClassDef(name=called, bases=bases, keywords=[], body=body, decorator_list=[]), node)


def _set_in_the_constructor(fields: list[ast.stmt], members: list[ast.stmt]) -> None:
    """A field may use what the constructor's parameters and its base have set, so the fields come last."""
    for member in members:
        if isinstance(member, ast.FunctionDef) and member.name == "__init__":
            member.body += fields
            return
    parameters = ast.arguments([], [ast.arg("self")], ast.arg("given"), [], [], None, [])
    inherited = ast.Expr(call(attribute(call(name("super")), "__init__"), ast.Starred(name("given"), ast.Load())))
    made = ast.FunctionDef(name="__init__", args=parameters, body=[inherited, *fields], decorator_list=[], returns=None)
    made.lineno = fields[0].lineno
    made.end_lineno = fields[-1].end_lineno
    members.append(made)
