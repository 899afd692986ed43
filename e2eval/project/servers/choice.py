"""Chooses, among all the servers that a project's files suggest, those that its tests need."""

from collections.abc import Collection, Iterator
from typing import NamedTuple
from urllib.parse import urlsplit

from e2eval.project.servers.django import django_servers
from e2eval.project.servers.files import ApplicationFiles
from e2eval.project.servers.node import Package, node_servers
from e2eval.project.servers.procfile import procfile_servers
from e2eval.project.servers.python_apps import python_servers
from e2eval.project.servers.server import ROOT, FoundServer

STATIC_FOLDERS = (".", "public", "site", "dist", "build", "www", "static", "src", "docs")


class Choice(NamedTuple):
    application: FoundServer | None
    api: FoundServer | None = None
    api_url: str | None = None
    """The front end expects an API here, even if no server was found for it."""


def choose_servers(files: ApplicationFiles, tested_ports: Collection[int | None]) -> Choice:
    """The ports that the tests name tell whether they open a front end's own server."""
    found = list(_servers(files))
    front_end = next((server for server in found if server.is_front_end), None)
    others = sorted((server for server in found if not server.is_front_end), key=lambda server: not server.is_sure)
    back_end = next(iter(others), None)
    if front_end is None:
        return Choice(back_end or _static_server(files))
    origin = Package(files, front_end.source.parent).api_origin()
    if back_end is None or not (origin or back_end.is_sure):
        return Choice(front_end, api_url=origin)
    api_port = urlsplit(origin or "").port or back_end.port
    if tested_ports and front_end.port not in tested_ports and (origin is None or set(tested_ports) == {api_port}):
        return Choice(back_end)  # it serves the built pages itself
    if api_port is None:
        return Choice(front_end, api_url=origin)
    api = back_end._replace(command=back_end.command.replace("{port}", str(api_port)), port=api_port)
    return Choice(front_end, api, f"http://{urlsplit(origin or '').hostname or 'localhost'}:{api_port}")


def _servers(files: ApplicationFiles) -> Iterator[FoundServer]:
    yield from procfile_servers(files, "Procfile.dev")
    yield from django_servers(files)  # unlike a Procfile's server, Django's own also serves the static files
    yield from procfile_servers(files, "Procfile")
    yield from node_servers(files)
    yield from python_servers(files)


def _static_server(files: ApplicationFiles) -> FoundServer | None:
    for folder in STATIC_FOLDERS:
        page = ROOT / folder / "index.html"
        if files.has(page):
            return FoundServer(f"python -m http.server {{port}} --bind 127.0.0.1 --directory {folder}", page)
    return None
