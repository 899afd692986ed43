"""Holds what the targets of both template engines do alike."""

from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from sandbox.source.project import OwnFile
from sandbox.source.splicing import spliced
from sandbox.targets.base import Material, MutantCandidate
from sandbox.targets.sources import SourceTarget
from sandbox.targets.templates.operators import OPERATORS, TagEdit, edits_of
from sandbox.targets.templates.tags import Tag, tags_in
from scoring.model.coverage import Unit
from scoring.model.mutants import Mutant
from scoring.model.values import digest

Switch = tuple[int, bytes]
"""It has a mutant's probe, and the tag's expression under that mutant."""


class Templates(SourceTarget):
    """Only expressions are rewritten, so a template gives the very same text as before."""

    operators = OPERATORS

    @abstractmethod
    def can_rewrite(self, tag: Tag) -> bool: ...

    @abstractmethod
    def with_counters(self, tag: Tag, probe: int) -> bytes:
        """Returns the tag's expression with that probe. A condition has the next two, for when it holds and fails."""

    @abstractmethod
    def with_switches(self, tag: Tag, switches: Sequence[Switch]) -> bytes: ...

    def can_switch(self, tag: Tag, edit: TagEdit) -> bool:
        return True

    def counted(self, file: OwnFile, first: int) -> tuple[bytes, list[Unit]]:
        units: list[Unit] = []
        expressions = {}
        for tag in self._tags_of(file):
            expressions[tag] = self.with_counters(tag, first + 1 + len(units))
            units.append(Unit("statement", tag.line))
            if tag.kind == "condition":
                units += [Unit("branch", tag.line)] * 2
        return _with_expressions(file, expressions), units

    def candidates_in(self, file: OwnFile, material: Material) -> Iterator[MutantCandidate]:
        for mutant_id, tag, edit in self._sites_of(file):
            mutant = Mutant(
                mutant_id=mutant_id,
                target=self.name,
                operator=edit.operator,
                file=file.path,
                start=tag.start + edit.start,
                end=tag.start + edit.end,
                line=tag.line + tag.expression.count(b"\n", 0, edit.start),
                original=tag.expression[edit.start : edit.end].decode(errors="replace"),
                replacement=edit.replacement.decode(),
            )
            yield MutantCandidate.of(mutant)

    def switched(self, file: OwnFile, probes: Mapping[str, int]) -> bytes:
        switches = defaultdict(list)
        for mutant_id, tag, edit in self._sites_of(file):
            if mutant_id in probes:
                switches[tag].append((probes[mutant_id], edit.applied(tag.expression)))
        return _with_expressions(file, {tag: self.with_switches(tag, found) for tag, found in switches.items()})

    def _tags_of(self, file: OwnFile) -> list[Tag]:
        return [tag for tag in tags_in(file.content) if self.can_rewrite(tag)]

    def _sites_of(self, file: OwnFile) -> Iterator[tuple[str, Tag, TagEdit]]:
        occurrences: Counter[str] = Counter()
        for tag in self._tags_of(file):
            for edit in edits_of(tag):
                mutated = edit.applied(tag.expression)
                if mutated != tag.expression and self.can_switch(tag, edit):
                    identity = digest(file.path, tag.kind, tag.expression.hex(), mutated.hex())
                    occurrences[identity] += 1
                    yield digest(identity, occurrences[identity])[:12], tag, edit


def _with_expressions(file: OwnFile, expressions: Mapping[Tag, bytes]) -> bytes:
    return spliced(file.content, [(tag.start, tag.end, expression) for tag, expression in expressions.items()])
