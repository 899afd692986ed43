"""Finds the project's file for each source that a source map names, as ECMA-426 resolves them."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

from sandbox.source.scripts import VENDOR_FOLDERS, VENDOR_NAME

SCHEME = re.compile(r"^\w+://[^/]*/")
MAP_ADDRESS = re.compile(rb"//[#@] sourceMappingURL=(?!data:)(\S+)\s*\Z")


class MapSources:
    def __init__(self, project: Path, files: Sequence[str]) -> None:
        self._project = project
        self._by_name = defaultdict(list)
        for file in files:
            self._by_name[posixpath.basename(file)].append(file)

    def resolved(self, source_map: bytes, bundle: str, code: bytes) -> bytes:
        """Returns the map with each source as its path in the project, or null if it is a library's.

        `bundle` is the script's path in the project, or else the path of its address.
        """
        address = MAP_ADDRESS.search(code[-2000:])
        place = posixpath.join(posixpath.dirname(bundle), address[1].decode(errors="replace")) if address else bundle
        try:
            return json.dumps(self._resolved_map(json.loads(source_map), posixpath.dirname(place), bundle)).encode()
        except (ValueError, LookupError, TypeError, AttributeError):
            return b"{}"

    def _resolved_map(self, given: dict[str, Any], folder: str, bundle: str) -> dict[str, Any]:
        if "sections" in given:
            parts = given["sections"]
            return {"sections": [part | {"map": self._resolved_map(part["map"], folder, bundle)} for part in parts]}
        ignored = set(given.get("ignoreList") or given.get("x_google_ignoreList") or ())
        contents = dict(enumerate(given.get("sourcesContent") or ()))
        root = given.get("sourceRoot") or ""
        sources: list[str | None] = []
        for index, source in enumerate(given["sources"]):
            if source is None or index in ignored:
                sources.append(None)
            else:
                rooted = source if SCHEME.match(source) else posixpath.join(root, source)
                sources.append(self._file_of(unquote(rooted.partition("?")[0]), contents.get(index), folder, bundle))
        return {"sources": sources, "mappings": given["mappings"]}

    def _file_of(self, source: str, content: str | None, folder: str, bundle: str) -> str | None:
        named = _from_the_root(SCHEME.sub("", source))
        path = named if SCHEME.match(source) else _from_the_root(posixpath.join(folder, source))
        is_a_published_bundle = VENDOR_NAME.search(bundle) and not named.startswith("src/")
        if VENDOR_FOLDERS & set(PurePosixPath(path).parts) or VENDOR_NAME.search(path) or is_a_published_bundle:
            return None
        alike = self._by_name[posixpath.basename(path)]
        if path in alike:
            return path
        # An address need not be a path in the project, and a build may have moved its output.
        same = [file for file in alike if content and (self._project / file).read_bytes() == content.encode()]
        for files, ending in ((alike, path), (same, named), (alike, named)):
            fitting = [file for file in files if f"/{file}".endswith(f"/{ending}")]
            if len(fitting) == 1:
                return fitting[0]
        return None if named.startswith("webpack/") else named


def _from_the_root(path: str) -> str:
    return posixpath.normpath(f"/{path.lstrip('/')}").lstrip("/")
