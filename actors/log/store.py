"""Keeps the files that events name. Each lies beside the log under its hash, and is written before its event."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from bus.files import remove_drafts, write_atomically
from scoring.model.reviews import Artifact

HASHED_NAME = "[0-9a-f]" * 16 + ".*"


class Store:
    FOLDERS = ("artifacts", "responses")

    def __init__(self, output: Path) -> None:
        self._output = output
        self.responses = output.resolve() / "responses"
        self.mirrors = output.resolve() / "mirrors"

    def keep_artifact(self, kind: str, suffix: str, content: bytes) -> Artifact | None:
        if not content:
            return None
        sha256 = hashlib.sha256(content).hexdigest()
        artifact = Artifact(kind=kind, path=f"artifacts/{sha256[:16]}.{suffix}", sha256=sha256)
        if not self._keep(self._output / artifact.path, content):
            return None
        return artifact

    def keep_response(self, content: bytes) -> str:
        name = response_name(content)
        self._keep(self.responses / name, content)
        return name

    def files(self) -> Iterator[Path]:
        """Gives the files that still bear their content's hash as their name. Any other is the user's."""
        for folder in self.FOLDERS:
            for file in self._output.glob(f"{folder}/{HASHED_NAME}"):
                if file.is_file() and file.name.startswith(hashlib.sha256(file.read_bytes()).hexdigest()[:16]):
                    yield file

    def clear(self) -> None:
        for file in list(self.files()):
            file.unlink()

    def remove_drafts(self) -> None:
        for folder in self.FOLDERS:
            remove_drafts(self._output / folder, HASHED_NAME)

    def _keep(self, file: Path, content: bytes) -> bool:
        """Says whether the file is there now. A replay in a read-only folder does without it."""
        if file.exists():
            return True
        if self._output.exists() and not os.access(self._output, os.W_OK):
            return False
        write_atomically(file, content)
        return True


def response_name(content: bytes) -> str:
    return f"{hashlib.sha256(content).hexdigest()[:16]}.body"
