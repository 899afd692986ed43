"""Finds the places in a script's source where a switch can stand, and a mutant can say something about a test."""

import re
from collections.abc import Iterable, Iterator, Sequence

from tree_sitter import Node

from sandbox.source.scripts import Script
from sandbox.source.syntax import callee, enclosing_function, is_logging, walk
from sandbox.targets.javascript.operators import is_an_expression
from sandbox.targets.operators import Operator
from sandbox.targets.script_sources.files import COMPONENTS
from sandbox.targets.script_sources.operators import OPERATORS, PERMISSION_REMOVAL, answers_a_request
from sandbox.targets.servers import SET_UP, SETTING
from sandbox.targets.sites import Site, find_sites
from scoring.analysis.script_trees import field, text

# A compiler reads these and they never run, so they must stay as they are written.
COMPILED = {
    *("type_annotation", "type_alias_declaration", "type_arguments", "type_parameters", "literal_type", "decorator"),
    *("interface_declaration", "enum_declaration", "ambient_declaration", "template_literal_type", "import_statement"),
}
MACROS = re.compile(r"define(Props|Emits|Expose|Options|Slots|Model|PageMeta)|withDefaults|import|require")
READ_BY_FRAMEWORKS = {
    "config",
    "dynamic",
    "dynamicParams",
    "fetchCache",
    "prerender",
    "revalidate",
    "runtime",
    "ssr",
    "csr",
}
# A bundler works these conditions out, to drop the code that must not be built.
FOLDED = re.compile(r"process\.env\b|import\.meta\b|typeof window\b|require\.main\b")
LITERALS = [OPERATORS[name] for name in ("string_literal", "boolean_literal", "numeric_literal")]
HARMFUL = re.compile(r"(rm|rmdir|unlink|rimraf|exec|execFile|execa|spawn|fork|kill)(Sync)?")


def source_sites(scripts: Iterable[Script]) -> Iterator[Site]:
    return find_sites(scripts, _operators_at, skip=lambda node: is_logging(node) or is_read_by_a_compiler(node))


def is_read_by_a_compiler(node: Node) -> bool:
    if node.type == "call_expression" and MACROS.fullmatch(text(callee(node))):
        return True
    if node.type == "variable_declarator" and text(field(node, "name")) in READ_BY_FRAMEWORKS:
        return enclosing_function(node) is None
    if node.type == "jsx_element":
        return text(field(field(node, "open_tag"), "name")) == "style"
    return node.type in COMPILED or _is_a_split_declaration(node)


def _is_a_split_declaration(node: Node) -> bool:
    """Our parser takes a `let` at the end of a line for one statement, and what it declares for another."""
    if node.type != "expression_statement":
        return False
    before = node.prev_named_sibling
    while before and before.type == "comment":
        before = before.prev_named_sibling
    statements = (one for one in (node, before) if one and one.type == "expression_statement")
    return any(text(statement.children[0]) == "let" for statement in statements)


def is_folded(node: Node) -> bool:
    if node.type == "call_expression":
        return text(node).startswith("import.meta.")
    return node.type in ("binary_expression", "unary_expression", "member_expression") and bool(
        FOLDED.search(text(node))
    )


def may_do_harm(site: Site) -> bool:
    """Says whether the mutant could change which files are deleted, or which programs are started."""
    outermost = site.expression
    while function := enclosing_function(outermost):
        outermost = function
    names = (node for node in walk(outermost) if node.type in ("identifier", "property_identifier"))
    return any(HARMFUL.fullmatch(text(node)) for node in names)


def constant_of(node: Node) -> str | None:
    """Returns the name to which a module gives the plain value that the node is part of."""
    if enclosing_function(node):
        return None
    parent = node.parent
    while parent and parent.type not in ("call_expression", "new_expression"):
        if parent.type in ("variable_declarator", "public_field_definition", "field_definition"):
            return text(field(parent, "name") or field(parent, "property"))
        parent = parent.parent
    return None


def _operators_at(node: Node, script: Script) -> Sequence[Operator]:
    if not is_an_expression(node) or _must_stay(node):
        return []
    function = enclosing_function(node)
    if script.file.endswith(COMPONENTS) or (function and not _sets_up(function)):
        return list(OPERATORS.values())
    name = constant_of(node)
    if name and not SETTING.search(name):
        return LITERALS
    return [PERMISSION_REMOVAL]


def _sets_up(function: Node) -> bool:
    return bool(SET_UP.fullmatch(text(field(function, "name") or field(function.parent, "name"))))


def _must_stay(node: Node) -> bool:
    """A rune such as `$effect()`, and a statement after `$:`, are Svelte's to compile."""
    statement = node.parent
    is_labelled = bool(statement and statement.parent and statement.parent.type == "labeled_statement")
    is_a_rune = node.type == "call_expression" and bool(re.match(r"\$[a-z]", text(callee(node))))
    is_in_a_folded_condition = statement is not None and statement.type == "binary_expression" and is_folded(statement)
    return is_labelled or is_a_rune or is_folded(node) or is_in_a_folded_condition or answers_a_request(node)
