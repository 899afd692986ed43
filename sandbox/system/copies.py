"""Makes private copies of applications, and puts back in place whatever a job has changed in one."""

import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

# Programs rebuild these as they need them, and a server that stays up expects to find its own.
CACHES = {".angular", ".next", ".nuxt", ".parcel-cache", ".svelte-kit", "__pycache__", "node_modules"}
# The other hidden folders in `node_modules` are caches, which tools expect to be able to write.
HIDDEN_PACKAGE_FOLDERS = (".bin", ".pnpm", ".prisma")


class Entry(NamedTuple):
    kind: str
    """It is `file`, `folder` or `link`."""
    content: str
    """A file's content lies at this path, outside the copy. A link leads to it."""


Contents = dict[str, Entry]
"""Maps relative paths to their entries. A folder comes before all that is in it."""


class Stamp(NamedTuple):
    """It changes whenever the file does."""

    kind: str
    size: int = 0
    changed_at: int = 0


class Copy:
    """A copy keeps its path and its files' inodes, so that a server which runs in it can stay up."""

    def __init__(self, source: str, parent: Path, linked: Sequence[str] = (), left_out: Sequence[str] = ()) -> None:
        """Raises OSError if the application cannot be copied."""
        self.path = Path(mkdtemp(dir=parent, prefix="app"))
        self._saved = Path(mkdtemp(dir=parent, prefix="saved"))
        copy_application(source, self.path, linked=linked, left_out=left_out)
        for path in linked:
            if Path(path).name == "node_modules":
                _link_each_package(self.path, Path(path))
        self._stamps = dict(self._stamps_in(""))
        self.original = {path: Entry(stamp.kind, str(Path(source, path))) for path, stamp in self._stamps.items()}
        self._contents = self.original

    @property
    def contents(self) -> Contents:
        """Returns the contents that it was last given, or that were last saved."""
        return self._contents

    def save(self, name: str) -> Contents:
        """Returns the contents as they are now, for `restore`. They hold until that name is used again."""
        folder = self._saved / name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        stamps = dict(self._stamps_in(""))
        contents: Contents = {}
        for path, stamp in stamps.items():
            if stamp == self._stamps.get(path):
                contents[path] = self._contents[path]
            elif stamp.kind == "link":
                contents[path] = Entry("link", str((self.path / path).readlink()))
            else:
                contents[path] = Entry(stamp.kind, str(folder / str(len(contents))))
                _copy_file(str(self.path / path), contents[path].content)
        self._stamps = stamps
        self._contents = contents
        return contents

    def restore(self, contents: Contents) -> None:
        """Raises OSError if the copy cannot be given those contents."""
        stamps = dict(self._stamps_in(""))
        if contents is self._contents and stamps == self._stamps:
            return
        for path, stamp in reversed(stamps.items()):
            if path not in contents or contents[path].kind != stamp.kind:
                _remove(self.path / path, stamp.kind)
        for path, entry in contents.items():
            if entry != self._contents.get(path) or stamps.get(path) != self._stamps.get(path):
                _write(self.path / path, entry)
        self._stamps = dict(self._stamps_in(""))
        self._contents = contents

    def move_to(self, path: Path) -> None:
        """No server may be running in it. An empty folder at that path is replaced."""
        if path.exists():
            path.rmdir()
        self.path = self.path.rename(path)

    def discard(self) -> None:
        for folder in (self.path, self._saved):
            shutil.rmtree(folder, ignore_errors=True)

    def _stamps_in(self, folder: str) -> Iterator[tuple[str, Stamp]]:
        """Sockets and pipes hold no data, and are left alone."""
        for found in list(os.scandir(self.path / folder)):
            path = folder + found.name
            status = found.stat(follow_symlinks=False)
            if found.name in CACHES:
                continue
            if found.is_symlink():
                yield path, Stamp("link", status.st_size, status.st_ctime_ns)
            elif found.is_file():
                yield path, Stamp("file", status.st_size, status.st_ctime_ns)
            elif found.is_dir():
                yield path, Stamp("folder")
                yield from self._stamps_in(f"{path}/")


def copy_application(
    source: str, copy: Path, *, linked: Sequence[str], left_out: Sequence[str], keeps_git_files: bool = False
) -> None:
    """The paths are relative. Those in `linked` become links to the originals.

    In a worktree, `.git` is a file. It is part of the application's hash, but would lead a test to the real repository.
    """
    skipped = {Path(source, path) for path in (*linked, *left_out)}

    def is_skipped(path: Path) -> bool:
        if path.name == ".git":
            return path.is_dir() or not keeps_git_files
        # `ignore_dangling_symlinks` would look for a relative link's target in the working folder.
        return path in skipped or not path.exists()

    shutil.copytree(
        source,
        copy,
        ignore=lambda folder, names: [name for name in names if is_skipped(Path(folder, name))],
        copy_function=_copy_file,
        dirs_exist_ok=True,
    )
    for folder, _, _ in os.walk(copy):
        Path(folder).chmod(0o700)  # the original may be read-only
    for path in linked:
        (copy / path).symlink_to(Path(source, path))


def _link_each_package(copy: Path, relative: Path) -> None:
    """Replaces a link to `node_modules` by a folder of links, in which tools can keep their caches."""
    link = copy / relative
    installed = link.resolve()
    project = installed.parents[len(relative.parts) - 1]
    link.unlink()
    link.mkdir()
    for found in installed.iterdir():
        if found.name.startswith("@") and found.is_dir():
            (link / found.name).mkdir()
            for package in found.iterdir():
                _link_package(link / found.name / package.name, package, project, copy)
        elif not (found.name.startswith(".") and found.is_dir()) or found.name in HIDDEN_PACKAGE_FOLDERS:
            _link_package(link / found.name, found, project, copy)


def _link_package(link: Path, package: Path, project: Path, copy: Path) -> None:
    """A workspace is a link to one of the project's own folders, so it leads to that folder in the copy."""
    target = package
    if package.is_symlink() and package.resolve().is_relative_to(project):
        own = package.resolve().relative_to(project)
        if "node_modules" not in own.parts and (copy / own).is_dir():
            target = Path(os.path.relpath(copy / own, link.parent))
    link.symlink_to(target)


def _copy_file(source: str, copy: str) -> None:
    """The copy is writable, and still a program if it was one. A socket or a pipe is left out."""
    if Path(source).is_file():
        shutil.copyfile(source, copy)
        Path(copy).chmod(Path(source).stat().st_mode & 0o777 | 0o600)


def _remove(path: Path, kind: str) -> None:
    if kind == "folder":
        shutil.rmtree(path)
    else:
        path.unlink()


def _write(path: Path, entry: Entry) -> None:
    if entry.kind == "folder":
        path.mkdir(exist_ok=True)
    elif entry.kind == "link":
        path.unlink(missing_ok=True)
        path.symlink_to(entry.content)
    else:
        _copy_file(entry.content, str(path))
