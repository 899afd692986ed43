"""Packs a folder's contents, so that another machine can lay them out again."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sandbox.system.copies import copy_application


class PackedFile(NamedTuple):
    content: bytes
    mode: int


class Parcel(NamedTuple):
    """Its paths are relative."""

    folders: list[str]
    files: dict[str, PackedFile]
    links: dict[str, str]
    """Installed packages do not travel. Each link leads to where the other machine must have them too."""


def pack_folder(folder: Path, *, linked: Sequence[str] = (), left_out: Sequence[str] = ()) -> Parcel:
    """The parcel holds just what a worker's copy of the folder would."""
    parcel = Parcel([], {}, {path: str((folder / path).resolve()) for path in linked})
    with tempfile.TemporaryDirectory(prefix="e2eval") as copy:
        copy_application(str(folder), Path(copy), linked=(), left_out=[*linked, *left_out])
        for parent, _, names in os.walk(copy):
            relative = Path(parent).relative_to(copy)
            parcel.folders.append(relative.as_posix())
            for name in names:
                file = Path(parent, name)
                parcel.files[(relative / name).as_posix()] = PackedFile(file.read_bytes(), file.stat().st_mode & 0o777)
    return parcel


def unpack_folder(parcel: Parcel, folder: Path) -> None:
    for path in parcel.folders:
        (folder / path).mkdir(exist_ok=True)
    for path, file in parcel.files.items():
        (folder / path).write_bytes(file.content)
        (folder / path).chmod(file.mode)
    for path, target in parcel.links.items():
        (folder / path).symlink_to(target)
