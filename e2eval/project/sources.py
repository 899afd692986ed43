"""Works out from the settings how a served project's own sources are built, and what they may reach once mutated."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from actors.work.workers import Machine
from e2eval.inputs.packages import package_in
from e2eval.project.servers.node import RUNS_A_SCRIPT
from e2eval.runners import reader_of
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
# A build with one of these may change a database, a host or the installed packages.
HAS_EFFECTS = re.compile(r"\b(migrat\w*|deploy|seed|push|publish|upload|prisma)\b")
# With one of these, a package manager runs the script of another package than that of its folder.
FOR_ANOTHER_PACKAGE = re.compile(
    r" (-w|--workspace|--prefix|--filter|-C|workspace)[ =]\S+| (--workspaces|-ws|-r|--recursive)\b|\b(turbo|lerna|nx) "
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
        commands = reader_of(inventory.tests[0]).commands(inventory.tests, settings)
        folder = Path(application.folder)
        command = " && ".join(_builds(folder, commands, settings.output, is_sealed=not machine.may_keep_data))
    folders = {test.folder for test in inventory.tests}
    return SourcePolicy(
        build_command=command or None,
        is_confined=machine.confinement is not None,
        may_reach=settings.mutants_may_reach,
        test_folders=sorted(folders - {"."}),
    )


def _builds(folder: Path, given: list[str], output: Path, *, is_sealed: bool) -> Iterator[str]:
    """Gives a command for each package that has a build, unless starting the application does that work."""
    root = package_in(folder)
    commands = [part for command in given for part in _with_scripts(command, root.scripts)]
    root_build = root.scripts.get("build", "")
    builds_its_workspaces = root.has_workspaces and not FOR_ANOTHER_PACKAGE.search(root_build)
    files = map(PurePosixPath, list_project(folder, output).files)
    for file in sorted(files, key=lambda file: builds_its_workspaces and not file.parent.name):  # it needs them
        if file.name != "package.json" or len(file.parent.parts) > DEEPEST_PACKAGE or is_built(str(file)):
            continue
        package = package_in(folder / file.parent)
        if "build" not in package.scripts or (package.has_workspaces and not builds_its_workspaces):
            continue
        if builds_its_workspaces and file.parent.name and str(file.parent) in root_build:
            continue
        if not is_sealed and any(map(HAS_EFFECTS.search, _with_scripts("npm run build", package.scripts))):
            continue
        names = [file.parent.name, *filter(None, [package.name])]
        own = [FOR_ANOTHER_PACKAGE.sub("", command) for command in commands if any(name in command for name in names)]
        if any(BUILDS_ITSELF.search(part) for command in own for part in _with_scripts(command, package.scripts)):
            continue
        if file.parent.name:
            yield f"(cd {shlex.quote(str(file.parent))} && npm run build)"
        else:
            yield "npm run build"


def _with_scripts(command: str, scripts: dict[str, str]) -> list[str]:
    """Returns the command with the text of each script that it runs."""
    own = (part for part in command.split("&&") if not FOR_ANOTHER_PACKAGE.search(part))
    run = [found for part in own for found in RUNS_A_SCRIPT.findall(part)]
    names = [name for found in run for name in (f"pre{found}", found) if name in scripts]
    others = {name: line for name, line in scripts.items() if name not in names}
    return [command, *(part for name in names for part in _with_scripts(scripts[name], others))]
