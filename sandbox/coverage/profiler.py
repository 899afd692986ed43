"""Works out the coverage of statements, branches and functions from the blocks that Chrome's own profiler counts."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from functools import lru_cache

from sandbox.protocol import ProfiledScript, Report, Watch
from sandbox.source.scripts import Script
from sandbox.source.syntax import parse
from sandbox.source.units import counted_in, unit_of
from scoring.model.coverage import CoverageMap, CoverageMethod, Unit


class Profiler:
    def __init__(self, scripts: Sequence[Script]) -> None:
        files: dict[str, list[Unit]] = defaultdict(list)
        self._scripts: dict[bytes, list[tuple[str, int]]] = defaultdict(list)
        for script in scripts:
            self._scripts[_skeleton(script.code)].append((script.file, len(files[script.file])))
            files[script.file] += [unit_of(script, counted) for counted in counted_in(script.tree)]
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
    starts = [(node.start_byte, less.start_byte if less else None) for _, node, less in counted_in(parse(code))]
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
