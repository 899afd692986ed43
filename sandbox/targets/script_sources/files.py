"""Finds the scripts in a source file: the whole of one in JavaScript or TypeScript, or those of a component."""

from pathlib import PurePosixPath

from sandbox.source.project import OwnFile
from sandbox.source.scripts import Script, attributes_of, parse_html
from sandbox.source.splicing import spliced
from sandbox.source.syntax import JAVASCRIPT
from scoring.analysis.script_trees import TSX, TYPESCRIPT

GRAMMARS = {
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), JAVASCRIPT),
    **dict.fromkeys((".ts", ".mts", ".cts", ".typescript"), TYPESCRIPT),
    ".tsx": TSX,
}
COMPONENTS = (".vue", ".svelte")


def scripts_of(file: OwnFile) -> list[Script]:
    suffix = PurePosixPath(file.path).suffix
    if suffix not in COMPONENTS:
        return [Script(file.path, file.content, range(len(file.content) + 1), grammar=GRAMMARS[suffix])]
    scripts = []
    for element in parse_html(file.content).children:
        if element.type != "script_element":
            continue
        attributes = attributes_of(element.children[0])
        grammar = GRAMMARS.get(f".{attributes.get('lang', 'js')}")
        for code in element.children:
            if code.type == "raw_text" and grammar and "src" not in attributes:
                offsets = range(code.start_byte, code.end_byte + 1)
                scripts.append(Script(file.path, code.text or b"", offsets, start=code.start_point, grammar=grammar))
    return scripts


def with_codes(file: OwnFile, codes: list[tuple[Script, bytes]]) -> bytes:
    """Returns the file with other code in place of its scripts."""
    return spliced(file.content, [(script.offsets[0], script.offsets[-1], code) for script, code in codes])
