"""Works out the coverage of statements, branches and functions from the blocks that Chrome's own profiler counts."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from sandbox.protocol import ProfiledScript, Report, Watch
from sandbox.source.scripts import Script
from sandbox.source.syntax import FUNCTIONS, field, function_name, is_logical, parse, walk
from scoring.model.coverage import CoverageMap, CoverageMethod, Unit, UnitKind

NOT_RUN = ("empty_statement", "export_statement", "import_statement")
DECLARATIONS = ("lexical_declaration", "variable_declaration")


class Counted(NamedTuple):
    kind: UnitKind
    node: Node
    less: Node | None = None
    """An `if` with no `else` has that branch all the same: it is taken whenever this is not."""


class Profiler:
    def __init__(self, scripts: Sequence[Script]) -> None:
        files: dict[str, list[Unit]] = defaultdict(list)
        self._scripts: dict[bytes, list[tuple[str, int]]] = defaultdict(list)
        for script in scripts:
            self._scripts[_skeleton(script.code)].append((script.file, len(files[script.file])))
            files[script.file] += [_unit(script, counted) for counted in _counted(script.tree)]
        self.map = CoverageMap(method=CoverageMethod.CDP, files={file: tuple(units) for file, units in files.items()})
        self.watch = Watch(profiled_files=list(files))

    def covered(self, report: Report) -> dict[str, set[int]]:
        found: dict[str, set[int]] = defaultdict(set)
        for profiled in report.get("profiled", ()):
            if alike := self._scripts.get(_skeleton(profiled["source"].encode())):
                file, first = max(alike, key=lambda script: profiled["path"].endswith("/" + script[0]))
                found[file] |= {first + position for position in _ran(profiled)}
        return found


def _skeleton(code: bytes) -> bytes:
    """The browser has its own idea of a file's encoding and line ends, and these bytes are the same under any."""
    return re.sub(rb"[^!-~]", b"", code)


def _ran(profiled: ProfiledScript) -> Iterator[int]:
    places = _places(profiled["source"])
    offsets = sorted({offset for place in places for offset in place if offset is not None})
    for blocks in profiled["takes"]:
        counts = _counts_at(offsets, blocks)
        for position, (offset, less) in enumerate(places):
            if counts[offset] > (0 if less is None else counts[less]):
                yield position


@lru_cache(maxsize=16)
def _places(source: str) -> list[tuple[int, int | None]]:
    """Returns where each counted node starts, and its `less`, in the UTF-16 units that Chrome counts in."""
    code = source.encode()
    starts = [(node.start_byte, less.start_byte if less else None) for _, node, less in _counted(parse(code))]
    units = {}
    done = 0
    units_done = 0
    for byte in sorted({byte for pair in starts for byte in pair if byte is not None}):
        units_done += len(code[done:byte].decode().encode("utf-16-le")) // 2
        units[byte] = units_done
        done = byte
    return [(units[start], None if less is None else units[less]) for start, less in starts]


def _counts_at(offsets: list[int], blocks: list[tuple[int, int, int]]) -> dict[int, int]:
    """Returns the count of the innermost block around each of the ascending offsets. Blocks nest."""
    coming = deque(sorted(blocks, key=lambda block: (block[0], -block[1])))
    around = []
    counts = {}
    for offset in offsets:
        while coming and coming[0][0] <= offset:
            around.append(coming.popleft())
        while around and around[-1][1] <= offset:
            around.pop()
        counts[offset] = around[-1][2] if around else 0
    return counts


def _unit(script: Script, counted: Counted) -> Unit:
    name = function_name(counted.node.parent) if counted.kind == "function" else ""
    return Unit(counted.kind, script.line_of(counted.node), name)


def _counted(tree: Node) -> Iterator[Counted]:
    for node in walk(tree):
        if (node.type.endswith("_statement") and node.type not in NOT_RUN) or node.type in DECLARATIONS:
            yield Counted("statement", node)
        body = field(node, "body") if node.type in FUNCTIONS else None
        if body:
            yield Counted("function", body)
        yield from _branches(node)


def _branches(node: Node) -> list[Counted]:
    if node.type in ("if_statement", "ternary_expression"):
        taken = field(node, "consequence") or node
        other = field(node, "alternative")
        if other and other.type == "else_clause":
            other = other.named_children[-1]
        if other:
            return [Counted("branch", taken), Counted("branch", other)]
        return [Counted("branch", taken), Counted("branch", node, less=taken)]
    if is_logical(node):
        sides = (field(node, "left"), field(node, "right"))
        return [Counted("branch", side) for side in sides if side and not is_logical(side)]
    if node.type in ("switch_case", "switch_default"):
        return [Counted("branch", node)]
    return []
