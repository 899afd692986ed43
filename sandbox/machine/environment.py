"""Builds the environment of step code. Secrets have no common name, so only what is named here is passed."""

import os
import site
import sys
from pathlib import Path

from sandbox.protocol import Chrome, language_variable

AFFECT_RESULTS = ("BEHAVE_STRIP_STEPS_WITH_TRAILING_COLON", "LANG", "LC_ALL", "TZ")
SEARCH_PATHS = (
    "FONTCONFIG_FILE",
    "FONTCONFIG_PATH",
    "LD_LIBRARY_PATH",
    "PATH",
    "PYTHONHOME",
    "PYTHONPATH",
    "SYSTEMROOT",
)
SCREEN = ("DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR")


def has_a_screen() -> bool:
    return sys.platform != "linux" or bool(_present(SCREEN[:2]))


def paths_in_environment() -> list[Path]:
    """Returns the paths in a worker's variables, so that a confined worker can read them. PATH is left out."""
    named = _present(tuple(name for name in SEARCH_PATHS if name != "PATH"))
    return [Path(entry) for value in named.values() for entry in value.split(os.pathsep) if entry]


def screen_paths() -> list[Path]:
    wayland = Path(os.environ.get("XDG_RUNTIME_DIR", ""), os.environ.get("WAYLAND_DISPLAY", "wayland-0"))
    return [Path("/tmp/.X11-unix"), wayland, *map(Path, _present(("XAUTHORITY",)).values())]


def variables_that_affect_results() -> dict[str, str]:
    """Returns the variables whose values can change a verdict."""
    return _present(AFFECT_RESULTS)


def worker_environment(folder: str, chrome: Chrome) -> dict[str, str]:
    names: tuple[str, ...] = AFFECT_RESULTS + SEARCH_PATHS
    if not chrome["headless"]:
        names += SCREEN
    return _present(names) | {
        "HOME": folder,
        "TMPDIR": folder,
        **language_variable(chrome),
        # With no proxy variable at all, urllib asks macOS for its settings, after which a fork is not safe.
        "NO_PROXY": "e2eval.invalid",
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONHASHSEED": "0",
        "SE_AVOID_STATS": "true",
        "SE_OFFLINE": "true",
    }


def _present(names: tuple[str, ...]) -> dict[str, str]:
    return {name: os.environ[name] for name in names if name in os.environ}
