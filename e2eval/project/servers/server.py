"""A server is a guess at the command that starts one part of an application."""

import shlex
from pathlib import PurePosixPath
from typing import NamedTuple

ROOT = PurePosixPath()


class FoundServer(NamedTuple):
    command: str
    """It has `{port}` if the server can listen on any port."""
    source: PurePosixPath
    """The guess comes from this file."""
    port: int | None = None
    """The server listens here unless it is told otherwise."""
    is_front_end: bool = False
    """It serves only pages, and may need an API server."""
    is_sure: bool = True
    """The command is known to start a server."""

    @property
    def takes_any_port(self) -> bool:
        return "{port}" in self.command

    def started_in(self, folder: PurePosixPath) -> "FoundServer":
        if folder == ROOT:
            return self
        return self._replace(command=f"cd {shlex.quote(str(folder))} && {self.command}")
