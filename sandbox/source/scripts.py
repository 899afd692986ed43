"""Finds an application's own JavaScript: in script files, in inline scripts and in handler attributes."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePosixPath

import tree_sitter_html
from tree_sitter import Language, Node, Parser, Point

from sandbox.applications.files import PAGE_SUFFIXES, files_of
from sandbox.source.source_maps import SourceMap
from sandbox.source.syntax import JAVASCRIPT, depth_of, parse, walk
from scoring.analysis.script_trees import text
from scoring.model.applications import Application
from scoring.model.values import is_storable

HTML = Language(tree_sitter_html.language())
SCRIPT_SUFFIXES = (".js", ".mjs")
SCRIPT_TYPES = ("", "module", "text/javascript", "application/javascript")
VENDOR_FOLDERS = {"bower_components", "node_modules", "third_party", "third-party", "vendor", "vendors"}
# A version in the file's name, or a banner that minifiers are told to keep, marks a published library.
VENDOR_NAME = re.compile(r"[.-]min\.m?js$|[-@.]v?\d+\.\d+\.\d+")
VENDOR_BANNER = re.compile(rb"\A\W{0,8}/\*!|@license|@preserve")
VERSION = re.compile(rb"(?<![\d.])\d+\.\d+\.\d+(?!\.?\d)")
# Development servers send their own scripts from addresses such as these.
DEVELOPMENT_CLIENT = re.compile(r"served/(@(?!fs/)|__\w+/)")
STARTS_A_CLIENT = re.compile(rb"""\s*import\b[^;\n]*["']/@(?!fs/)""")
MINIFIED_LINE_LENGTH = 250
LONGEST_SCRIPT = 2 * 2**20
DEEPEST_SCRIPT = 300
WORKER_START = rb"(?:Worker|importScripts|[sS]erviceWorker\s*\.register)\([^)]*"
ENTITY = re.compile(rb"&#?\w+;")


@dataclass(frozen=True, eq=False)
class Script:
    file: str
    code: bytes
    offsets: Sequence[int]
    """These say where in the file each byte of the code lies, and where the code ends."""
    unsafe: str = ""
    """These characters would break the attribute that holds the code."""
    start: tuple[int, int] = (0, 0)
    """The code starts at this row and column of the file."""
    source_map: SourceMap | None = None
    grammar: Language = JAVASCRIPT

    def position(self, point: Point) -> tuple[int, int]:
        """Returns the point's line in the file, counted from 1, and its column."""
        line = self.start[0] + point.row + 1
        if point.row == 0:
            return line, self.start[1] + point.column
        return line, point.column

    def line_of(self, node: Node) -> int:
        return self.position(node.start_point)[0]

    @cached_property
    def tree(self) -> Node:
        return parse(self.code, self.grammar)

    @property
    def in_attribute(self) -> bool:
        return bool(self.unsafe)

    def escape(self, code: bytes) -> bytes:
        if not self.in_attribute:
            return code
        return re.sub(b"[%s]" % re.escape(self.unsafe.encode()), lambda match: b"&#%d;" % ord(match[0]), code)


@dataclass(frozen=True)
class ApplicationSource:
    contents: dict[str, bytes]
    scripts: list[Script]
    left_alone: dict[str, str]
    is_served: bool


def read_source(application: Application) -> ApplicationSource:
    folder = Path(application.folder)
    own = {}
    left_alone = {}
    for file in filter(is_storable, files_of(folder)):
        if file.lower().endswith(PAGE_SUFFIXES + SCRIPT_SUFFIXES):
            if VENDOR_FOLDERS.intersection(PurePosixPath(file).parts):
                left_alone[file] = "vendored"
            else:
                own[file] = (folder / file).read_bytes()
    scripts: dict[object, Script] = {}
    for file, content in own.items():
        for found in scripts_in(file, content):
            script = _with_source_map(found, folder / f"{file}.map") if application.is_served else found
            reason = _reason_to_leave(script) or _reason_it_never_runs(script, own, application.is_served)
            if reason:
                left_alone[file] = reason
            elif application.is_served:  # a template puts one script into many served pages
                scripts.setdefault((script.code, script.unsafe), script)
            else:
                scripts[script] = script
    return ApplicationSource(own, list(scripts.values()), left_alone, application.is_served)


def _with_source_map(script: Script, file: Path) -> Script:
    try:
        return replace(script, source_map=SourceMap(file.read_bytes(), script.code))
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return script


def parse_html(content: bytes) -> Node:
    return Parser(HTML).parse(content).root_node


def attributes_of(tag: Node) -> dict[str, str]:
    """Returns no attributes for anything but a tag that opens an element."""
    given = [node for node in tag.named_children if node.type == "attribute"]
    return {text(node.children[0]).lower(): text(_value(node)) for node in given}


def scripts_in(file: str, content: bytes) -> Iterator[Script]:
    if not file.lower().endswith(PAGE_SUFFIXES):
        yield Script(file, content, range(len(content) + 1))
        return
    for node in walk(parse_html(content)):
        if node.type == "script_element" and _holds_javascript(node):
            for code in (child for child in node.children if child.type == "raw_text"):
                yield Script(
                    file,
                    code.text or b"",
                    range(code.start_byte, code.end_byte + 1),
                    start=code.start_point,
                )
        elif node.type == "attribute" and text(node.children[0]).lower().startswith("on"):
            value = _value(node)
            if not value:
                continue
            is_quoted = value != node.children[-1]
            delimiters = text(node.children[-1])[0] if is_quoted else " \t\n\"'<>=`"
            yield Script(
                file,
                *_unescape(value.text or b"", value.start_byte),
                unsafe="&" + delimiters,
                start=value.start_point,
            )


def is_a_library_among_sources(code: bytes) -> bool:
    """Many teams begin each file of their own with its licence, so there a banner must also give a version."""
    return _is_minified(code) or bool(VENDOR_BANNER.search(code[:1000]) and VERSION.search(code[:1000]))


def _is_minified(code: bytes) -> bool:
    return len(code) > 1000 and len(code) / (code.count(b"\n") + 1) > MINIFIED_LINE_LENGTH


def _is_published(script: Script) -> bool:
    return bool(VENDOR_NAME.search(PurePosixPath(script.file).name) or VENDOR_BANNER.search(script.code[:1000]))


def _reason_to_leave(script: Script) -> str | None:
    if DEVELOPMENT_CLIENT.match(script.file) or (script.start != (0, 0) and STARTS_A_CLIENT.match(script.code)):
        return "a development server's own"
    if script.source_map:
        if not script.source_map.has_own_code:
            return "vendored"
    elif _is_published(script):
        return "vendored"
    elif _is_minified(script.code):
        return "minified"
    if len(script.code) > LONGEST_SCRIPT or depth_of(script.tree) > DEEPEST_SCRIPT:
        return "too long or too deeply nested"
    return "has a script that does not parse" if script.tree.has_error else None


def _reason_it_never_runs(script: Script, own: dict[str, bytes], was_loaded: bool) -> str | None:
    """Returns why the script never runs in a page, or None if it may."""
    name = PurePosixPath(script.file).name
    if name.lower().endswith(SCRIPT_SUFFIXES):
        # A URL may have the name's spaces and other letters escaped.
        ending = re.split(r"[^\w.-]", name, flags=re.ASCII)[-1].encode()
        naming = [content for file, content in own.items() if file != script.file and ending in content]
        if not naming and not was_loaded:
            return "no page or script loads it"
        if any(re.search(WORKER_START + re.escape(ending), content) for content in naming):
            return "it runs in a web worker, where mutants cannot be switched on"
    return None


def _holds_javascript(element: Node) -> bool:
    attributes = attributes_of(element.children[0])
    return "src" not in attributes and attributes.get("type", "").strip().lower() in SCRIPT_TYPES


def _value(attribute: Node) -> Node | None:
    for node in walk(attribute):
        if node.type == "attribute_value":
            return node
    return None


def _unescape(raw: bytes, start: int) -> tuple[bytes, list[int]]:
    code = b""
    offsets: list[int] = []
    done = 0
    for entity in ENTITY.finditer(raw):
        character = html.unescape(entity[0].decode()).encode()
        code += raw[done : entity.start()] + character
        offsets += range(start + done, start + entity.start())
        offsets += [start + entity.start()] * len(character)
        done = entity.end()
    return code + raw[done:], [*offsets, *range(start + done, start + len(raw) + 1)]
