"""Confines a worker with bubblewrap. What is not listed here does not exist for it."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sandbox import runners
from sandbox.applications.files import files_of, linked_from
from sandbox.machine.chrome import Installation
from sandbox.machine.environment import paths_in_environment

SYSTEM = (
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/etc",
    "/opt",
    "/nix/store",
    "/sys",
    "/var/cache/fontconfig",
)
WORKSPACE = "/tmp"
WORKSPACE_BYTES = 4 * 2**30
SANDBOX = Path(__file__).resolve().parents[1]


class CannotConfineError(Exception):
    """The message has the cause and the cure."""


@dataclass(frozen=True)
class Confinement:
    prefix: Callable[[], list[str]]
    """Returns what goes before a worker's command. Only a folder that exists by then can be hidden."""
    bridged_ports: tuple[int, ...]
    has_own_network: bool


def confine(
    installation: Installation,
    *,
    applications: Iterable[Path],
    readable: Iterable[Path],
    hidden: Path,
    offline: bool,
    ports: Iterable[int],
) -> Confinement:
    """Of two folders, the inner one decides: so what is to be read may lie within `hidden` or the user's home."""
    bwrap = shutil.which("bwrap")
    if bwrap is None:
        raise CannotConfineError("bubblewrap is not installed (on Debian: apt-get install bubblewrap)")
    wanted = {*_programs(installation), *paths_in_environment(), *readable}
    wanted |= {path for folder in applications for path in (folder, *linked_from(folder, files_of(folder)))}
    size = _size_arguments(bwrap)
    network = ["--unshare-net"] if offline else []

    def prefix(*hiding: Path) -> list[str]:
        return [
            *(bwrap, "--die-with-parent", "--cap-drop", "ALL", "--unshare-pid", "--unshare-ipc", "--unshare-uts"),
            *network,
            *("--dev", "/dev", "--proc", "/proc", *size, "--tmpfs", WORKSPACE),
            *_mounts(wanted, {folder.resolve() for folder in hiding if folder.exists()}),
            *("--remount-ro", "/", "--chdir", WORKSPACE),
        ]

    home = [Path.home()] if Path.home().is_dir() else []
    for check in ([sys.executable, "-c", "pass"], [installation.binary, "--version"]):
        tried = subprocess.run([*prefix(*home), *check], capture_output=True, text=True, errors="replace", check=False)
        if tried.returncode and "bwrap:" in tried.stderr:
            raise CannotConfineError(f"bubblewrap does not work here ({tried.stderr.strip().splitlines()[-1]})")
        if tried.returncode and subprocess.run(check, capture_output=True, check=False).returncode == 0:
            raise CannotConfineError(f"{check[0]} does not run under bubblewrap")
    bridged_ports = tuple(ports) if offline else ()
    return Confinement(partial(prefix, *home, hidden), bridged_ports, has_own_network=offline)


def _size_arguments(bwrap: str) -> list[str]:
    """Before bubblewrap 0.7 there is no `--size`, and the workspace has the kernel's limit of half the memory."""
    usage = subprocess.run([bwrap, "--help"], capture_output=True, check=False).stdout
    if b"--size" in usage:
        return ["--size", str(WORKSPACE_BYTES)]
    return []


def _programs(installation: Installation) -> Iterator[Path]:
    checkout = SANDBOX.parent  # an editable install lies beside files that are none of a test's business
    yield from (Path(entry) for entry in sys.path[1:] if entry and Path(entry).resolve() != checkout)
    yield from map(
        Path, (sys.prefix, sys.base_prefix, sys.executable, str(SANDBOX), *runners.__path__, "/etc/resolv.conf")
    )
    for program in filter(None, (installation.binary, installation.shell, installation.driver)):
        yield Path(program)
    yield from (Path(browser).resolve().parent for browser in (installation.binary, installation.shell) if browser)


def _mounts(wanted: set[Path], hidden: set[Path]) -> list[str]:
    system = [Path(name) for name in SYSTEM if Path(name).exists()]
    links = []
    for path in system:
        if path.is_symlink():
            links += ["--symlink", str(path.readlink()), str(path)]
    paths = {form for p in wanted for form in (Path(os.path.abspath(p)), p.resolve())}  # noqa: PTH100
    paths = (paths | set(system) | hidden) - {Path("/"), Path(WORKSPACE)}
    shows: dict[Path, bool] = {}
    arguments = []
    sealed = []
    for path in sorted(paths, key=lambda path: (len(path.parts), path)):
        is_shown = _is_shown_by_a_parent(path, shows)
        shows[path] = path not in hidden
        if is_shown and path in hidden:
            arguments += ["--tmpfs", str(path)]
            sealed += ["--remount-ro", str(path)]
        elif not is_shown and path not in hidden and not (path in system and path.is_symlink()):
            arguments += ["--ro-bind-try", str(path), str(path)]
    return [*links, *arguments, *sealed]


def _is_shown_by_a_parent(path: Path, shows: dict[Path, bool]) -> bool:
    """The nearest parent that is listed decides."""
    for parent in path.parents:
        if parent in shows:
            return shows[parent]
    return False
