"""Keeps e2eval's own packages from code that runs on an interpreter which has them.

Their names are ordinary ones. A project's own `scoring/` would lose to ours if it came later on the path, or wherever
it stood if it had no `__init__.py`. This file is also loaded on its own, so it imports nothing of its package.
"""

import sys
from importlib import machinery
from pathlib import Path
from types import ModuleType

OUR_PACKAGES = ("actors", "bus", "configs", "e2eval", "sandbox", "scoring")
LOADERS = (
    (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
    (machinery.SourceFileLoader, machinery.SOURCE_SUFFIXES),
    (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
)


class FinderOfOthers(machinery.FileFinder):
    """Finds all that is installed in a folder, except for our packages."""

    def find_spec(self, fullname: str, target: ModuleType | None = None) -> machinery.ModuleSpec | None:
        if fullname in OUR_PACKAGES:
            return None
        return super().find_spec(fullname, target)


def hide_our_packages() -> None:
    installed = [entry for entry in sys.path if Path(entry, "sandbox", "system", "hiding.py").is_file()]
    # An editable install puts a whole checkout on the path, with its `tests` too.
    checkouts = [entry for entry in installed if _is_a_checkout(Path(entry))]
    sys.path[:] = [entry for entry in sys.path if entry not in checkouts]

    def finder(entry: str) -> FinderOfOthers:
        if entry not in installed:
            raise ImportError  # which leaves it to the next hook
        return FinderOfOthers(entry, *LOADERS)

    sys.path_hooks.insert(0, finder)
    for entry in installed:
        sys.path_importer_cache.pop(entry, None)


def _is_a_checkout(folder: Path) -> bool:
    return (folder / "pyproject.toml").is_file() and not any(folder.glob("*.dist-info"))
