"""Finds every place where an operator applies, each with an id that edits elsewhere do not change."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tree_sitter import Node

from sandbox.source.scripts import Script
from sandbox.source.syntax import enclosing_function, function_name, is_logging, parse, text, walk
from sandbox.targets.page_scripts.operators import OPERATORS
from sandbox.targets.page_scripts.operators.base import Edit, Operator
from scoring.model.mutants import Mutant
from scoring.model.values import Place, digest


@dataclass(frozen=True)
class Site:
    mutant_id: str
    operator: str
    script: Script
    expression: Node
    """The switch chooses between this as it is, and this with the edit."""
    edit: Edit
    origin: Place | None = None

    def edited(self, start: int, end: int) -> bytes:
        code = self.script.code
        target = self.edit.target
        return code[start : target.start_byte] + self.edit.replacement.encode() + code[target.end_byte : end]

    def parses(self) -> bool:
        """A new token can fuse with its neighbour, as `+` does in `a-+b`."""
        return not parse(self.edited(0, len(self.script.code))).has_error

    def mutant(self, content: bytes, shared_effect: str | None) -> Mutant:
        start, end = (self.script.offsets[byte] for byte in self.edit.target.byte_range)
        return Mutant(
            mutant_id=self.mutant_id,
            operator=self.operator,
            file=self.script.file,
            start=start,
            end=end,
            line=content.count(b"\n", 0, start) + 1,
            origin=self.origin,
            original=content[start:end].decode(errors="replace"),
            replacement=self.script.escape(self.edit.replacement.encode()).decode(),
            shared_effect=shared_effect,
            suspected_equivalent=self.edit.suspected_equivalent,
        )


def find_sites(scripts: Iterable[Script]) -> Iterator[Site]:
    occurrences: Counter[tuple[str, ...]] = Counter()
    for script in scripts:
        for node in walk(script.tree, skip=is_logging):
            origin = script.source_map.origin(node.start_byte) if script.source_map else None
            if script.source_map and not origin:
                continue
            for operator, edit in _edits_at(node, script):
                if _without_spaces(edit.replacement) == _without_spaces(text(edit.target)):
                    continue
                function = function_name(enclosing_function(node))
                identity = (
                    origin.file if origin else script.file,
                    function,
                    operator.name,
                    _without_spaces(text(node)),
                    edit.replacement,
                )
                occurrences[identity] += 1
                yield Site(digest(identity, occurrences[identity])[:12], operator.name, script, node, edit, origin)


def _edits_at(node: Node, script: Script) -> Iterator[tuple[Operator, Edit]]:
    for operator in OPERATORS.values():
        for edit in operator.edits(node, script):
            yield operator, edit


def _without_spaces(code: str) -> str:
    return "".join(code.split())
