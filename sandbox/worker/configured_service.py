"""Runs one server that a runner's own configuration names, as Playwright's `webServer` does."""

import json
import math
import os
import re
import time
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

from ..protocol import BUILD_SECONDS
from ..runners.base import ConfiguredServer
from ..system.network import status_of
from .application import ApplicationError
from .commands import Command
from .service import Service

# Such a beginning of a command is run once for each copy of the project, and not with each start of the server.
BUILD = r"(?:npm run|pnpm(?: run)?|yarn(?: run)?) build[\w:-]*|(?:npx )?(?:(?:astro|next|ng|nuxt|vite) build|tsc)"
LEADING_BUILD = re.compile(rf"\s*({BUILD}) *&&(.+)")
ONLY_A_SCRIPT = re.compile(r"npm (?:start|run ([\w:-]+))")
# A copy's packages are links, which Next's bundler follows only within the folder that this names.
FOR_LINKED_PACKAGES = {"NEXT_PRIVATE_OUTPUT_TRACE_ROOT": "/"}
# Playwright would wait on for a server that answers with an error. We go on after so long, and let the tests show it.
SECONDS_OF_ERRORS = 15
FIRST_ERROR = 404
PORT_IN_USE = "Stop what runs there, run --offline and confined, or give that server as --app-url"


class ConfiguredService(Service):
    def __init__(self, server: ConfiguredServer, log: Path) -> None:
        name = f"`{server.command}`"
        parts = LEADING_BUILD.fullmatch(server.command)
        self._build = Command(name, parts[1], log, FOR_LINKED_PACKAGES | server.variables) if parts else None
        text, variables = _without_npm(parts[2] if parts else server.command, server.folder)
        command = Command(name, text, log, FOR_LINKED_PACKAGES | variables | server.variables)
        url = server.url or f"http://localhost:{server.port}"
        super().__init__(command, url, server.port or (443 if url.startswith("https") else 80))
        self._server = server
        self._first_error_at = math.inf
        self.serves_pages = server.serves_pages
        self._seconds = server.seconds
        self._about_a_port_in_use = PORT_IN_USE

    def build(self) -> None:
        if self._build and not self._build.run(self._server.folder, BUILD_SECONDS):
            raise ApplicationError(f"{self._build.flag} does not build: {self._build.last_output}. Mend the command.")

    def start(self, folder: Path, after_fork: Callable[[], None] | None) -> None:
        super().start(self._server.folder, after_fork)

    def wait_until_ready(self, ready: str | None, seconds: float | None = None) -> None:
        self._first_error_at = math.inf
        self._wait_for(self._is_ready, self._url, seconds or self._seconds)

    def is_listening(self) -> bool:
        """One with no address counts as listening once it has been started."""
        assert self.command
        return super().is_listening() if self._server.url or self._server.port else self.command.is_started

    def _is_ready(self) -> bool:
        assert self.command
        if self._server.url is None:
            # JavaScript names a group without the P.
            pattern = re.sub(r"\(\?<(?=\w)", "(?P<", self._server.output or "")
            return re.search(pattern, self.command.output, re.IGNORECASE) is not None
        status = status_of(self._url)
        if status is None:
            return False
        if status < FIRST_ERROR or (status == FIRST_ERROR and urlsplit(self._url).path in ("", "/")):
            return True
        self._first_error_at = min(self._first_error_at, time.monotonic())
        return time.monotonic() - self._first_error_at > SECONDS_OF_ERRORS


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
