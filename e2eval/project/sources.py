"""Works out from the settings how a served project's own sources are built, and what they may reach once mutated."""

import json
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from actors.work.workers import Machine
from e2eval.files.text import read_text
from e2eval.project.servers.node import RUNS_A_SCRIPT
from e2eval.settings import Settings
from sandbox.applications.project import list_project
from sandbox.source.project import is_built
from scoring.model.inventory import Inventory
from scoring.model.sources import SourcePolicy

# A command with one of these builds the sources itself, as it starts or as pages ask for them.
BUILDS_ITSELF = re.compile(
    r"\b(vite|parcel|webpack-dev-server)(?![\w./-]| preview)|\b(next|nuxt|nuxi|astro|remix) dev\b"
    r"|\breact-scripts start\b|\b(ng|webpack|vue-cli-service) serve\b|\b(npm|pnpm|yarn)( run)? build\b"
)
DEEPEST_PACKAGE = 2


def source_policy(settings: Settings, inventory: Inventory, machine: Machine) -> SourcePolicy | None:
    """Returns None where only what the browser receives can be measured and mutated."""
    application = inventory.served_application
    if application is None or not application.kind.runs_from_its_folder:
        return None
    if not (settings.instrument and (settings.mutation or settings.coverage)):
        return None
    command = settings.build_command
    if command is None:
        command = " && ".join(_builds(Path(application.folder), settings))
    folders = {test.project.base or str(PurePosixPath(test.file).parent) for test in inventory.tests}
    return SourcePolicy(
        build_command=command or None,
        is_confined=machine.confinement is not None,
        may_reach=settings.mutants_may_reach,
        test_folders=sorted(folders - {"."}),
    )


def _builds(folder: Path, settings: Settings) -> Iterator[str]:
    """Gives a command for each package that has a build, unless starting the application does that work."""
    for file in map(PurePosixPath, list_project(folder, settings.output).files):
        if file.name != "package.json" or len(file.parent.parts) > DEEPEST_PACKAGE or is_built(str(file)):
            continue
        scripts = _scripts_in(folder / file)
        commands = [command for command in settings.commands if file.parent.name in command]
        if "build" not in scripts or BUILDS_ITSELF.search(_with_scripts(" ".join(commands), scripts)):
            continue
        if file.parent.name:
            yield f"(cd {shlex.quote(str(file.parent))} && npm run build)"
        else:
            yield "npm run build"


def _scripts_in(package: Path) -> dict[str, str]:
    """npm would refuse a file that cannot be read so, and the application does without it."""
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        return {name: str(line) for name, line in json.loads(read_text(package))["scripts"].items()}
    return {}


def _with_scripts(command: str, scripts: dict[str, str]) -> str:
    """Returns the command with the text of each script that it runs."""
    names = [name for found in RUNS_A_SCRIPT.findall(command) for name in (f"pre{found}", found) if name in scripts]
    others = {name: line for name, line in scripts.items() if name not in names}
    return " ; ".join([command, *(_with_scripts(scripts[name], others) for name in names)])
