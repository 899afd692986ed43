"""Finds the server that a Procfile starts."""

import re
from collections.abc import Iterator

from e2eval.project.servers.files import ApplicationFiles
from e2eval.project.servers.node import RUNS_A_FILE, Package
from e2eval.project.servers.programs import CommandLine, read_line
from e2eval.project.servers.python_scripts import script_server
from e2eval.project.servers.server import ROOT, FoundServer

PACKAGE_MANAGERS = ("npm", "pnpm", "yarn")
PROCESS = re.compile(r"^[ \t]*(web|api|backend|server)[ \t]*:(.*)", re.MULTILINE)


def procfile_servers(files: ApplicationFiles, name: str) -> Iterator[FoundServer]:
    processes = PROCESS.findall(files.text(ROOT / name))
    for _, text in sorted(processes, key=lambda process: process[0] != "web"):
        server = _server_of(files, read_line(text))
        if server:
            yield server._replace(source=ROOT / name)


def _server_of(files: ApplicationFiles, line: CommandLine) -> FoundServer | None:
    if not line.words:
        return None
    program = line.program
    if (program and program.is_front_end) or line.words[0] in PACKAGE_MANAGERS:
        return _of_a_package(files, line)
    if program:
        return FoundServer(line.listening_as(program), ROOT, line.port or program.port)
    if "runserver" in line.words and not line.has_an_address:
        return FoundServer(f"{line} --noreload 127.0.0.1:{{port}}", ROOT, 8000)
    if line.has_an_address:
        return FoundServer(str(line), ROOT, line.port)
    if line.words[0] in RUNS_A_FILE and not line.has_several_commands:
        return Package(files, ROOT).server_of(line)
    if line.words[0].startswith("python") and len(line.words) > 1:
        module = files.module(ROOT / line.words[1])
        if module and not line.has_several_commands:
            return script_server(module, str(line))
    return FoundServer(line.with_port_variable(), ROOT)


def _of_a_package(files: ApplicationFiles, line: CommandLine) -> FoundServer:
    """The package's own scripts say more than such a line does, so it is only a last resort."""
    server = Package(files, ROOT).server_of(line)
    return server or FoundServer(line.with_port_variable(), ROOT, is_sure=False)
