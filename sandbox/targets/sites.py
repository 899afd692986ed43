"""Finds every place where an operator applies, each with an id that edits elsewhere do not change."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from tree_sitter import Node

from sandbox.source.scripts import Script
from sandbox.source.syntax import FUNCTIONS, enclosing_function, function_name, parse, walk
from sandbox.targets.operators import Edit, Operator
from scoring.analysis.script_trees import field, text
from scoring.model.mutants import Function, Mutant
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
        """A new token can fuse with its neighbour, as `+` does in `a-+b`. A block parses on its own."""
        block = self.expression.parent
        while block and block.type != "statement_block":
            block = block.parent
        start, end = block.byte_range if block else (0, len(self.script.code))
        return not parse(self.edited(start, end), self.script.grammar).has_error

    @property
    def place(self) -> Place:
        return self.origin or Place(file=self.script.file, line=self.script.line_of(self.edit.target))

    @property
    def last_line(self) -> int:
        if self.origin:
            return self.origin.line
        return self.place.line + text(self.edit.target).count("\n")

    @property
    def place_in_file(self) -> tuple[int, int]:
        start, end = self.edit.target.byte_range
        return self.script.offsets[start], self.script.offsets[end]

    @property
    def replacement_in_file(self) -> str:
        return self.script.escape(self.edit.replacement.encode()).decode()

    @property
    def _function(self) -> Function | None:
        """A callback that is only an expression belongs to the function around it."""
        node = self.expression.parent
        while node:
            body = field(node, "body")
            if node.type in (*FUNCTIONS, "function_definition") and body and body.type in ("block", "statement_block"):
                return Function(name=function_name(node), line=self.script.line_of(node))
            node = node.parent
        return None

    def mutant(self, content: bytes, *, shared_effect: str | None = None, target: str | None = None) -> Mutant:
        start, end = self.place_in_file
        return Mutant(
            mutant_id=self.mutant_id,
            target=target,
            operator=self.operator,
            file=self.script.file,
            start=start,
            end=end,
            line=content.count(b"\n", 0, start) + 1,
            origin=self.origin,
            function=self._function,
            original=content[start:end].decode(errors="replace"),
            replacement=self.replacement_in_file,
            shared_effect=shared_effect,
            suspected_equivalent=self.edit.suspected_equivalent,
        )


def _name_of_function(node: Node) -> str:
    return function_name(enclosing_function(node))


def find_sites(
    scripts: Iterable[Script],
    operators_at: Callable[[Node, Script], Iterable[Operator]],
    *,
    skip: Callable[[Node], bool],
    scope_of: Callable[[Node], str] = _name_of_function,
) -> Iterator[Site]:
    """It does not look into the nodes that `skip` names. A site's id holds the name that `scope_of` gives."""
    occurrences: Counter[tuple[str, ...]] = Counter()
    for script in scripts:
        for node in walk(script.tree, skip=skip):
            origin = script.source_map.origin(node.start_byte) if script.source_map else None
            if script.source_map and not origin:
                continue
            for operator, edit in _edits_at(node, script, operators_at(node, script)):
                if _without_spaces(edit.replacement) == _without_spaces(text(edit.target)):
                    continue
                identity = (
                    origin.file if origin else script.file,
                    scope_of(node),
                    operator.name,
                    _without_spaces(text(node)),
                    edit.replacement,
                )
                occurrences[identity] += 1
                yield Site(digest(identity, occurrences[identity])[:12], operator.name, script, node, edit, origin)


def site_of(mutant: Mutant, operator: Operator, scripts: Iterable[Script]) -> Site | None:
    """Finds a mutant's site again, looking only at the nodes around its edit."""
    for script in scripts:
        if script.file == mutant.file and script.offsets[0] <= mutant.start < script.offsets[-1]:
            start = bisect_left(script.offsets, mutant.start)
            node = script.tree.named_descendant_for_byte_range(start, start + 1)
            while node:
                for edit in operator.edits(node, script):
                    site = Site(mutant.mutant_id, mutant.operator, script, node, edit)
                    is_in_place = site.place_in_file == (mutant.start, mutant.end)
                    if is_in_place and site.replacement_in_file == mutant.replacement:
                        return site
                node = node.parent
    return None


def _edits_at(node: Node, script: Script, operators: Iterable[Operator]) -> Iterator[tuple[Operator, Edit]]:
    for operator in operators:
        for edit in operator.edits(node, script):
            yield operator, edit


def _without_spaces(code: str) -> str:
    return "".join(code.split())
