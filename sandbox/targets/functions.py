"""Finds the functions around a source file's lines. A test that never enters a function cannot reach its lines."""

from pathlib import PurePosixPath
from typing import NamedTuple

from sandbox.source.project import OwnFile
from sandbox.source.scripts import Script
from sandbox.source.syntax import FUNCTIONS, walk
from sandbox.targets.python_sources.syntax import script_of
from sandbox.targets.script_sources.files import COMPONENTS, GRAMMARS, scripts_of
from scoring.analysis.script_trees import field
from scoring.model.changes import Head


class Function(NamedTuple):
    head: Head
    body: range
    """These lines hold nothing but its body."""


class Outline(NamedTuple):
    functions: list[Function]
    comments: set[int]
    """These lines hold nothing but a comment."""

    def heads_around(self, line: int) -> list[Head]:
        """Returns the innermost first."""
        return [function.head for function in reversed(self.functions) if line in function.body]


def outline_of(file: OwnFile) -> Outline:
    """A page, a template or a script that does not parse has no functions."""
    outline = Outline([], set())
    lines = file.content.split(b"\n")
    for script in _scripts_in(file):
        if script.tree.has_error:
            continue
        for node in walk(script.tree):
            first = script.line_of(node)
            last = first + node.end_point[0] - node.start_point[0]
            body = field(node, "body")
            if node.type == "comment" and b"\n".join(lines[first - 1 : last]).strip() == (node.text or b"").strip():
                outline.comments.update(range(first, last + 1))
            elif node.type == "function_definition":
                colon = next(part for part in node.children if part.type == ":")
                head = Head(first, script.line_of(colon))
                outline.functions.append(Function(head, range(head.last + 1, last + 1)))
            elif node.type in FUNCTIONS and body:
                head = Head(first, script.line_of(body))
                outline.functions.append(Function(head, range(head.last + 1, last)))  # other code may follow its end
    return outline


def _scripts_in(file: OwnFile) -> list[Script]:
    suffix = PurePosixPath(file.path).suffix
    if suffix == ".py":
        return [script_of(file)]
    if suffix in GRAMMARS or suffix in COMPONENTS:
        return scripts_of(file)
    return []
