"""Rewrites tests in TypeScript or JavaScript into the twins that `twins.py` makes of Python."""

import re

import tree_sitter_typescript
from tree_sitter import Language, Parser

from tests.bench.twins import HARMLESS

TEXT_MATCHER = r"\.(toHaveText|toContainText)\((?s:.*)\)"
WEAKENINGS = {
    "dropped": lambda _: ";",
    "contained": lambda check: re.sub(
        r"\.to(Be|Equal)\((?=['\"`])", ".toContain(", check.replace(".toHaveText(", ".toContainText(")
    ),
    "non_empty": lambda check: re.sub(
        r"\.to(Be|Equal)\(['\"`](?s:.*)\)", ".toBeTruthy()", re.sub(TEXT_MATCHER, ".not.toBeEmpty()", check)
    ),
    "elsewhere": lambda _: "await expect(page.locator('body')).toBeVisible();",
    "swallowed": lambda check: f"try {{ {check} }} catch {{}}",
}


def in_a_helper(check):
    return f"{{ const verify = async () => {{ {check} }}; await verify(); }}"


def script_twin_of(kind, code, lines):
    """Returns the twin's code, and those of the checks' `lines` that it has changed."""
    edit = in_a_helper if kind in HARMLESS else WEAKENINGS[kind]
    content = code.encode()
    root = Parser(Language(tree_sitter_typescript.language_typescript())).parse(content).root_node
    changed = set()
    for line in sorted(lines, reverse=True):
        text = content.split(b"\n")[line - 1]
        point = (line - 1, len(text) - len(text.lstrip()))
        node = root.descendant_for_point_range(point, point)
        while node.parent and not node.type.endswith("statement"):
            node = node.parent
        check = node.text.decode()
        if node.type == "expression_statement" and edit(check) != check:
            # Later tests stay on their lines.
            twin = edit(check) + "\n" * (check.count("\n") - edit(check).count("\n"))
            content = content[: node.start_byte] + twin.encode() + content[node.end_byte :]
            changed.add(line)
    return content.decode(), changed
