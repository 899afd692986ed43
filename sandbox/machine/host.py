"""Holds all that it takes to run a user's own project on this machine."""

import os
from dataclasses import dataclass
from pathlib import Path

import anyio

from sandbox.machine.interpreter import Python, lent_package
from sandbox.machine.python_path import joined, python_path
from sandbox.protocol import SERVER_START_SECONDS, Hosting, Report, env_error, filled_in
from scoring.model.values import digest

HASHED_FIELDS = ("app_command", "reset_command", "url", "expected_port", "ready", "variables", "force_chrome")


@dataclass(frozen=True)
class Host:
    folder: Path
    interpreter: Python
    hosting: Hosting
    passed: dict[str, str]
    """The user named these variables. They may be secrets, so they stay out of arguments and logs."""
    readable: tuple[Path, ...]
    shares_a_server: bool
    outside_reset: str | None
    """This command resets a server that is not ours. Its data is not in any copy."""

    @property
    def digest(self) -> str:
        """Returns a hash of all in it that can change a verdict."""
        fields = dict(self.hosting)
        # Stored keys hash the launcher under this name.
        hosting = {"behave_command": fields["launcher"]} | {name: fields[name] for name in HASHED_FIELDS}
        if fields["api_command"]:
            hosting |= {name: fields[name] for name in ("api_command", "api_url")}
        if postgres := self.hosting["postgres"]:
            hosting["postgres"] = [postgres["version"], postgres["dump"], postgres["command"]]
        return digest(hosting, sorted(self.interpreter.versions.items()), self.passed, self.outside_reset)

    @property
    def environment(self) -> dict[str, str]:
        """Returns the variables that a worker starts with, since Python reads some of them only then.

        Commands find the suite's own `python` first, and write no bytecode into the user's folders.
        """
        path = os.pathsep.join([str(Path(self.interpreter.program).parent), os.environ.get("PATH", os.defpath)])
        ours = {"PATH": path, "PYTHONDONTWRITEBYTECODE": "1", "E2EVAL_WEBSOCKET": str(lent_package())}
        found = ours | self.passed | self.hosting["variables"]
        if "PYTHONPATH" in found:
            # The others lead into the copy of the project, so each job adds them.
            entries = python_path(found, self.folder)
            found["PYTHONPATH"] = joined([entry for entry in entries if entry.is_absolute()])
        return found

    async def reset_outside(self) -> Report | None:
        """Resets the server that is not ours, and returns the failure if there is one."""
        if self.outside_reset is None:
            return None
        reason = "it did not end"
        url = self.hosting["url"]
        port = self.hosting["expected_port"]
        own = {name: filled_in(value, url, port) for name, value in self.hosting["variables"].items()}
        command = filled_in(self.outside_reset, url, port)
        variables = os.environ | self.environment | own
        with anyio.move_on_after(SERVER_START_SECONDS):
            done = await anyio.run_process(command, cwd=self.folder, env=variables, check=False)
            if done.returncode == 0:
                return None
            reason = (done.stderr.decode(errors="replace").strip() or f"status {done.returncode}").splitlines()[-1]
        return env_error("application", f"--reset-command failed: {reason}. Mend the command.")
