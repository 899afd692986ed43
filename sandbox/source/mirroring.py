"""Lays out what a served application sent as files, so that it is read and mutated like a static one."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from urllib.parse import unquote

from sandbox.applications.files import PAGE_SUFFIXES
from sandbox.applications.project import list_project
from sandbox.source.map_sources import MapSources
from sandbox.source.scripts import SCRIPT_SUFFIXES
from scoring.model.applications import Mirror
from scoring.model.recording import Served
from scoring.model.values import digest, is_storable

SUFFIXES = {"page": PAGE_SUFFIXES, "script": SCRIPT_SUFFIXES, "data": (".json",)}
TEMPLATE_SUFFIXES = (*PAGE_SUFFIXES, ".jinja", ".jinja2", ".j2", ".erb", ".ejs", ".hbs", ".twig", ".php")
TEMPLATES = "templates.txt"
"""This file holds all the project's templates, and so tells a page's fixed text from its data."""
# One address gives a new page for each state of the data.
MOST_VERSIONS = 6
MOST_FILES = 500
# A development server writes its folder, and stamps made from that, into what it sends. Each worker has its own.
OF_ONE_COPY = re.compile(rb"/e2e[0-9a-f]{8}/app\w+|\?[tv]=\w+|sourceMappingURL=\S+")


def mirror(served: Sequence[Served], project: Path, body_of: Callable[[Served], bytes], folder: Path) -> Mirror:
    """A response that is one of the project's files gets its name. Others go under `served/`, by their address."""
    own = list(filter(is_storable, list_project(project).files))
    same_as = {
        (project / file).read_bytes(): file for file in own[::-1] if file.endswith(PAGE_SUFFIXES + SCRIPT_SUFFIXES)
    }
    maps = {response.request: response for response in served if response.kind == "source_map"}
    files = {TEMPLATES: b"\n".join((project / file).read_bytes() for file in own if file.endswith(TEMPLATE_SUFFIXES))}
    map_sources = MapSources(project, own)
    scripts_seen = set()
    requests = {}
    versions = Counter[str]()
    for response in served:
        if response.kind not in SUFFIXES:
            continue
        content = body_of(response)
        if response.kind == "script":
            script = response.request, OF_ONE_COPY.sub(b"", content)
            if script in scripts_seen:
                continue
            scripts_seen.add(script)
        stem, suffix = _name_of(response)
        versions[stem + suffix] += 1
        version = versions[stem + suffix]
        if version > MOST_VERSIONS or len(files) > MOST_FILES:
            continue
        if response.kind != "data" and content in same_as:
            name = same_as[content]
        elif version > 1:
            name = f"{stem}~{version}{suffix}"
        else:
            name = stem + suffix
        files[name] = content
        if response.kind == "data":
            requests[name] = response.request
        elif response.kind == "script" and response.request in maps:
            bundle = same_as.get(content) or response.request.partition(" ")[2]
            files[f"{name}.map"] = map_sources.resolved(body_of(maps[response.request]), bundle, content)
    content_digest = digest([(name, content.decode("latin-1")) for name, content in files.items()], requests)
    root = folder / content_digest[:16]
    _write_files(root, files)
    return Mirror(folder=str(root), digest=content_digest, requests=requests)


def _write_files(folder: Path, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        file = folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)


def _name_of(response: Served) -> tuple[str, str]:
    """No folder has a dot in its name and every file has, so that the two never clash."""
    method, _, path = response.request.partition(" ")
    parts = [part[:80] for part in unquote(path).split("/") if part.strip(".")]
    *folders, last = parts[-8:] or ["index"]
    suffixes = SUFFIXES[response.kind]
    if last.endswith(suffixes):
        stem, suffix = posixpath.splitext(last)
    else:
        stem = last
        suffix = suffixes[0]
    name = re.sub(r"[^\w.@-]", "_", stem if method == "GET" else f"{stem}.{method}")
    return "/".join(["served", *(re.sub(r"[^\w@-]", "_", folder) for folder in folders), name]), suffix or suffixes[0]
