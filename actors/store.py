"""Files that events name. They lie beside the log under their content's hash, and are written before the event."""

import hashlib
import shutil
from pathlib import Path

from bus.files import write_atomically
from scoring.reviews import Artifact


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
        write_atomically(self._output / artifact.path, content)
        return artifact

    def keep_response(self, content: bytes) -> str:
        if not (file := self.responses / response_name(content)).exists():
            write_atomically(file, content)
        return file.name

    def clear(self) -> None:
        """Files of any other name are the user's."""
        for folder in self.FOLDERS:
            for file in self._output.glob(f"{folder}/{'[0-9a-f]' * 16}.*"):
                file.unlink()
        for mirror in self.mirrors.glob("[0-9a-f]" * 16):
            shutil.rmtree(mirror)


def response_name(content: bytes) -> str:
    return f"{hashlib.sha256(content).hexdigest()[:16]}.body"
