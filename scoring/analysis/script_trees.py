"""Reads the nodes of tree-sitter's trees, for the scripts of tests and of applications alike."""

import tree_sitter_typescript
from tree_sitter import Language, Node

TYPESCRIPT = Language(tree_sitter_typescript.language_typescript())
TSX = Language(tree_sitter_typescript.language_tsx())


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def field(node: Node | None, name: str) -> Node | None:
    return node.child_by_field_name(name) if node else None


def parts(node: Node | None) -> list[Node]:
    """Returns the named children, less the comments."""
    return [child for child in node.named_children if child.type != "comment"] if node else []
