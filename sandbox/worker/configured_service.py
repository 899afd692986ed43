"""Runs one server that a runner's own configuration names, as Playwright's `webServer` does."""

import json
import os
import re
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

from ..protocol import BUILD_SECONDS, is_outside
from ..runners.base import ConfiguredServer
from ..system.network import status_of
from .application import ApplicationError
from .commands import Command
from .service import Service

# Such a beginning of a command is run once for each copy of the project, and not with each start of the server.
LEADING_BUILD = re.compile(
    r"\s*((?:(?:npx |npm run |pnpm (?:run )?|yarn (?:run )?)?(?:\w+ )?build[\w:-]*|tsc) *)&&(.+)"
)
ONLY_A_SCRIPT = re.compile(r"npm (?:start|run ([\w:-]+))")
# A copy's packages are links, which Next's bundler follows only within the folder that this names.
FOR_LINKED_PACKAGES = {"NEXT_PRIVATE_OUTPUT_TRACE_ROOT": "/"}
NOT_READY = (None, 502, 503, 504)
PORT_IN_USE = "Stop what runs there, run --offline and confined, or give that server as --app-url"


class ConfiguredService(Service):
    def __init__(self, server: ConfiguredServer, log: Path) -> None:
        name = f"`{server.command}`"
        parts = LEADING_BUILD.fullmatch(server.command)
        self._build = Command(name, parts[1], log, FOR_LINKED_PACKAGES | server.variables) if parts else None
        text, variables = _without_npm(parts[2] if parts else server.command, server.folder)
        command = Command(name, text, log, FOR_LINKED_PACKAGES | variables | server.variables)
        address = urlsplit(server.url or "")
        super().__init__(command, server.url or "", address.port or (443 if address.scheme == "https" else 80))
        self._server = server
        self.serves_pages = server.serves_pages
        self._seconds = server.seconds
        self._about_a_port_in_use = PORT_IN_USE

    def build(self) -> None:
        if self._build and not self._build.run(self._server.folder, BUILD_SECONDS):
            raise ApplicationError(f"{self._build.flag} does not build: {self._build.last_output}. Mend the command.")

    def start(self, folder: Path, after_fork: Callable[[], None] | None) -> None:
        super().start(self._server.folder, after_fork)

    def wait_until_ready(self, ready: str | None, seconds: float | None = None) -> None:
        if self._has_an_address:
            self._wait_for(lambda: status_of(self._url) not in NOT_READY, self._url, seconds or self._seconds)

    def is_listening(self) -> bool:
        """One with no address on this machine counts as ready once it has been started."""
        assert self.command
        return super().is_listening() if self._has_an_address else self.command.is_started

    @property
    def _has_an_address(self) -> bool:
        return bool(self._url) and not is_outside(self._url.replace("//0.0.0.0", "//localhost"))


def _without_npm(command: str, folder: Path) -> tuple[str, dict[str, str]]:
    """npm takes longer to start than most servers. Returns the command to run in its place, and the variables."""
    script = ONLY_A_SCRIPT.fullmatch(command.strip())
    file = folder / "package.json"
    if script is None or not file.is_file():
        return command, {}
    name = script[1] or "start"
    package = json.loads(file.read_bytes())
    scripts = package.get("scripts", {})
    if name not in scripts or f"pre{name}" in scripts or "npm_" in scripts[name]:
        return command, {}
    variables = {f"npm_package_{key}": str(package[key]) for key in ("name", "version") if key in package}
    path = os.pathsep.join([str(folder / "node_modules/.bin"), os.environ["PATH"]])
    return scripts[name], variables | {"npm_lifecycle_event": name, "PATH": path}
