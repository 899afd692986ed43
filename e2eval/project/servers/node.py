"""Finds the servers that a `package.json` starts, and the API that its front end asks."""

import json
import re
import shlex
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from e2eval.errors import InputError
from e2eval.project.servers.files import ApplicationFiles, unquoted
from e2eval.project.servers.javascript import LOCAL_ORIGIN, listening_in, proxied_origin
from e2eval.project.servers.programs import CommandLine, Program, read_line
from e2eval.project.servers.server import ROOT, FoundServer

PARTS = re.compile(r"front|back|client|server|web|api|\bui\b|\bapp\b|\bsite\b", re.IGNORECASE)
USUAL_SCRIPTS = ("start", "dev", "serve", "preview")
OTHER_SCRIPTS = re.compile(r"((start|dev|serve)[:-])?(api|server|backend|client|frontend|web|ui)([:-](start|dev))?")
RUNS_A_FILE = ("node", "nodemon", "tsx", "ts-node", "ts-node-dev", "bun")
RUNS_A_SCRIPT = re.compile(r"(?:npm|pnpm|yarn)(?: run)? ([\w:-]+)")
RUNS_SEVERAL = ("concurrently", "npm-run-all", "run-p", "turbo")
# With these, Vite serves pages although there is no index.html.
VITE_FRAMEWORKS = re.compile(r"@sveltejs/kit|@remix-run/|@react-router/|@tanstack/\w+-start|\broot\s*:")
FRONT_END_SETTINGS = re.compile(r"(vite|vue|next|nuxt|astro|webpack)\.config\.\w+|proxy\.conf\.\w+|setupProxy\.js")


class Package:
    """This is a folder in which npm runs. It need not have a `package.json`."""

    def __init__(self, files: ApplicationFiles, folder: PurePosixPath) -> None:
        self._files = files
        self._folder = folder
        self._file = folder / "package.json"
        self._content = self._read()
        self._scripts: dict[str, str] = {}
        if isinstance(self._content.get("scripts"), dict):
            self._scripts = {name: line for name, line in self._content["scripts"].items() if isinstance(line, str)}

    def servers(self) -> Iterator[FoundServer]:
        """Gives the likeliest first."""
        others = [name for name in self._scripts if OTHER_SCRIPTS.fullmatch(name)]
        found = [self._of_script(name) for name in (*USUAL_SCRIPTS, *others)]
        main = self._content.get("main")
        for file in (main, "server.js", "server.mjs", "index.js", "app.js"):
            if isinstance(file, str) and listening_in(self._files.text(self._folder / file)):
                found.append(self.server_of(read_line(f"node {shlex.quote(file)}")))
        yield from (server.started_in(self._folder) for server in found if server)

    def server_of(self, line: CommandLine) -> FoundServer | None:
        """Returns None unless the line plainly runs one of the package's scripts or files."""
        script = RUNS_A_SCRIPT.fullmatch(str(line))
        if script:
            return self._of_script(script[1])
        return self._of_file(line, str(line))

    def api_origin(self) -> str | None:
        """Returns the local address at which the front end expects an API."""
        proxy = LOCAL_ORIGIN.match(str(self._content.get("proxy")))
        if proxy:
            return proxy[0]
        for code in self._settings():
            origin = proxied_origin(code)
            if origin:
                return origin
        for file in (".env.development.local", ".env.local", ".env.development", ".env"):
            for name, value in self._files.variables(self._folder / file).items():
                found = LOCAL_ORIGIN.match(value)
                if found and re.search("API|BACKEND|SERVER", name):
                    return found[0]
        return None

    def _read(self) -> dict[str, Any]:
        if not self._files.has(self._file):
            return {}
        try:
            content = json.loads(self._files.text(self._file))
        except json.JSONDecodeError as error:
            raise InputError(f"{self._file}: line {error.lineno} is not valid JSON. Correct it.") from error
        if not isinstance(content, dict):
            raise InputError(f"{self._file}: it holds no JSON object. Correct it.")
        return content

    def _settings(self) -> list[str]:
        near = [path for path in self._files.paths if path.parent in (self._folder, self._folder / "src")]
        return [self._files.text(path) for path in near if FRONT_END_SETTINGS.fullmatch(path.name)]

    def _of_script(self, name: str, callers: tuple[str, ...] = ()) -> FoundServer | None:
        if name not in self._scripts or name in callers:
            return None
        line = read_line(self._scripts[name])
        if not line.words or line.words[0] in RUNS_SEVERAL or "cd" in line.before or "&" in line.before:
            return None  # its parts have scripts or packages of their own
        other = RUNS_A_SCRIPT.fullmatch(str(line))
        if other:
            return self._of_script(other[1], (*callers, name))
        run = self._command_for(name)
        if line.program:
            return self._of_program(line, line.program, run)
        if line.words[0] in RUNS_A_FILE:
            may_build = line.has_several_commands or f"pre{name}" in self._scripts
            if not may_build:
                run = self._without_npm(line) or run
            return self._of_file(line, run, may_build=may_build)
        if name in USUAL_SCRIPTS:
            return FoundServer(f"PORT={{port}} {run}", self._file, is_sure=False)
        return None

    def _command_for(self, script: str) -> str:
        """npm also runs what pnpm or Yarn installed, and needs no download, as they do under Corepack."""
        if self._files.has(self._folder / ".pnp.cjs") or self._files.has(ROOT / ".pnp.cjs"):
            return f"yarn run {script}"
        return f"npm run {script}"

    def _of_program(self, line: CommandLine, program: Program, run: str) -> FoundServer | None:
        port = line.port or program.port
        if not program.is_front_end:
            return FoundServer(line.listening_as(program), self._file, port)
        if program.build and not line.before and not self._files.has(self._folder / program.build):
            return None
        is_vite = program.pattern.startswith("vite")
        if is_vite and not self._has_pages():
            return None  # it only builds the scripts of another server's pages
        if "{port}" in str(line) or not (program.flags or line.port):
            command = f"BROWSER=none HOST=127.0.0.1 PORT={{port}} {run}"
        elif line.port and not is_vite:  # few programs let a second flag overrule the first
            command = run
        elif run.startswith("npm"):
            command = f"{run} -- {program.flags}"
        else:
            command = f"{run} {program.flags}"
        return FoundServer(command, self._file, port, is_front_end=True)

    def _has_pages(self) -> bool:
        return self._files.has(self._folder / "index.html") or any(map(VITE_FRAMEWORKS.search, self._settings()))

    def _without_npm(self, line: CommandLine) -> str | None:
        """Returns a command that saves starting npm for each test, if the line needs only Node.js itself."""
        if not all("=" in word for word in line.before):
            return None
        file = self._file_in(line) or ""
        if line.words[0] == "node":
            return str(line)
        if line.words[0] == "nodemon" and len(line.words) <= 2 and not file.endswith("ts"):
            return " ".join([*line.before, "node", shlex.quote(file)])
        return None

    def _of_file(self, line: CommandLine, run: str, *, may_build: bool = False) -> FoundServer | None:
        """Returns the server of a line that runs a file, where the command `run` runs that line."""
        file = self._file_in(line)
        if line.words[0] not in RUNS_A_FILE or not (file or may_build):
            return None
        listening = listening_in(self._files.text(self._folder / file)) if file else None
        variable, port = listening or (None, None)
        if "{port}" in run:
            return FoundServer(run, self._file, line.port or port)
        if "{port}" in str(line):
            return FoundServer(f"PORT={{port}} {run}", self._file, line.port or port)
        if line.port or (port and not variable):
            return FoundServer(run, self._file, line.port or port)
        return FoundServer(f"{variable or 'PORT'}={{port}} {run}", self._file, port, is_sure=listening is not None)

    def _file_in(self, line: CommandLine) -> str | None:
        """Returns the file that the line runs, as Node.js would find it."""
        main = str(self._content.get("main", "index.js"))
        named = [unquoted(word) for word in reversed(line.words[1:]) if not word.startswith("-")]
        for name in named or [main]:
            for file in (name, f"{name}.js", f"{name}/{main}", f"{name}/index.js"):
                if self._files.text(self._folder / file):
                    return file
        return None


def node_servers(files: ApplicationFiles) -> Iterator[FoundServer]:
    for file in files.named("package.json"):
        folder = file.parent
        if folder == ROOT or (len(folder.parts) <= 2 and PARTS.search(folder.name)):
            yield from Package(files, folder).servers()
