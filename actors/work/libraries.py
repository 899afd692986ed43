"""Gathers what a project's tests and servers were seen to import. See `sandbox/worker/libraries.py`."""

from sandbox.protocol import Libraries


class KnownLibraries:
    def __init__(self) -> None:
        self.found: Libraries | None = None

    def add(self, imported: Libraries | None) -> None:
        if not (imported and imported["modules"]):
            return
        known = self.found or imported
        self.found = Libraries(
            modules=list(dict.fromkeys(known["modules"] + imported["modules"])),
            own_packages=list(dict.fromkeys(known["own_packages"] + imported["own_packages"])),
            variables=known["variables"] | imported["variables"],
        )
