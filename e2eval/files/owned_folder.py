"""All writes among the user's files go through here. Only what e2eval wrote, and nobody changed, is replaced."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout
from pydantic import BaseModel

from bus.files import write_atomically
from bus.log import is_lack_of_room
from e2eval.errors import AGAIN, CannotWriteError, InputError, plain_errors

OWN_FOLDER = ".e2eval"
LEDGER_FORMAT = 1
# Stands in the ledger for the hash of a file that changes all the time, such as a log.
CHANGING = "changing"
# `e2eval status` holds the lock for a moment, to see whether a command does.
SECONDS_FOR_THE_LOCK = 0.5

# A function makes the file at the path that it is given.
Content = str | bytes | Iterator[str | bytes] | Callable[[Path], object]


class Ledger(BaseModel):
    format: int = LEDGER_FORMAT
    files: dict[str, list[str]] = {}
    """This maps each path within the folder to the hash of what we wrote. A file that is being replaced has two."""
    ran_in: str | None = None
    """This is where the folder lay when its run last started."""


class OwnedFolder:
    """Guards an output folder with a ledger of the files that e2eval wrote there.

    `released` names those files in a folder that has no ledger, as release 0.1.0 left them.
    """

    def __init__(self, path: Path, released: Callable[[Path], Iterable[str]], inputs: Iterable[Path] = ()) -> None:
        self.path = path
        self._own = path / OWN_FOLDER
        self._released = released
        # An input that holds this whole folder, such as a project, is read without it.
        self._inputs = [given.resolve() for given in inputs if not path.resolve().is_relative_to(given.resolve())]
        self._write_lock = FileLock(self._own / "write.lock")

    @property
    def is_empty(self) -> bool:
        return not self.path.is_file() and all(entry == self._own for entry in self.path.glob("*"))

    @property
    def is_in_use(self) -> bool:
        if not (self._own / "use.lock").exists():
            return False
        try:
            with FileLock(self._own / "use.lock").acquire(blocking=False):
                return False
        except OSError as error:
            return isinstance(error, Timeout)

    def ledger(self) -> Ledger:
        try:
            ledger = Ledger.model_validate(json.loads((self._own / "ledger.json").read_bytes()))
        except (OSError, ValueError):
            names = [name for name in self._released(self.path) if os.path.lexists(self.path / name)]
            return Ledger(files={name: [_hash_of(self.path / name)] for name in names})
        if ledger.format > LEDGER_FORMAT:
            raise InputError(f"{self.path}: a later e2eval wrote it (format {ledger.format}). Upgrade to write there.")
        return ledger

    def require_free(self) -> None:
        """Raises InputError if another command uses the folder. It creates nothing."""
        if self.is_in_use:
            with self._lock_for_use():
                pass

    @contextmanager
    def in_use(self, way_on: str = AGAIN) -> Iterator[None]:
        """Keeps all other commands' work out. The system lets go of the lock when its process dies."""
        with plain_errors(self.path, way_on), self._lock_for_use():
            shutil.rmtree(self._own / "scratch", ignore_errors=True)  # a killed command may have left one
            try:
                yield
            finally:
                shutil.rmtree(self._own / "scratch", ignore_errors=True)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Waits for any other writer. Reports may be written this way while a run uses the folder."""
        with self._refusing_a_closed_folder():
            held = self._write_lock.acquire()
        with held:
            yield

    def scratch(self) -> Path:
        """Returns a new folder on the same disk, which lasts while this one is in use."""
        folder = self._own / "scratch" / uuid4().hex
        folder.mkdir(parents=True)
        return folder

    def foresee(self, names: Iterable[str], cure: str = "Move it away, or choose another --output") -> None:
        """Raises InputError if one of these files could not be written now."""
        ledger = self.ledger()
        for name in names:
            if obstacle := self._obstacle(name, ledger):
                raise InputError(f"{obstacle}, and would be overwritten. {cure}.")

    def make_folders(self, names: Iterable[str]) -> None:
        """Raises InputError if a file has one of those names."""
        for name in names:
            if os.path.lexists(self.path / name) and not (self.path / name).is_dir():
                raise InputError(f"{self.path / name} is no folder. Move it away, or choose another --output.")
            (self.path / name).mkdir(exist_ok=True)

    def write(
        self,
        files: Iterable[tuple[str, Content]],
        *,
        outdated: Callable[[str], bool] = lambda _: False,
        way_on: str = AGAIN,
    ) -> None:
        """Writes the files, and removes our other files that `outdated` names. A full disk changes none of them.

        A file of the user's stays as it is. CannotWriteError names it once all the others are written.
        """
        with self.writing(), self._drafts() as drafts:
            drafted = {name: _draft(drafts / uuid4().hex, content) for name, content in files}
            hashes = {name: _hash_of(draft) for name, draft in drafted.items()}
            ledger = self.ledger()
            for name in [name for name in ledger.files if name not in drafted and outdated(name)]:
                self._remove(name, ledger)
            obstacles = []
            for name in hashes:
                if obstacle := self._obstacle(name, ledger):
                    del drafted[name]
                    if _hash_of(self.path / name) != hashes[name]:
                        obstacles.append(obstacle)
            self._move_in(drafted, hashes, ledger)
        if obstacles:
            raise CannotWriteError(f"{obstacles[0]}, so it was left. The work is kept. Move it away, and {way_on}.")

    def note(self, *, written: Iterable[str] = (), changing: Iterable[str] = (), ran_here: bool = False) -> None:
        """Enters files in the ledger that other code of ours writes."""
        with self.writing():
            ledger = self.ledger()
            ledger.files |= {name: [_hash_of(self.path / name)] for name in written}
            ledger.files |= {name: [CHANGING] for name in changing}
            if ran_here:
                ledger.ran_in = self.path.resolve().as_uri()
            self._save(ledger)

    def _move_in(self, drafted: dict[str, Path], hashes: dict[str, str], ledger: Ledger) -> None:
        """The ledger goes first, so that each file is known to be ours wherever a kill comes."""
        for name in drafted:
            ledger.files[name] = [*ledger.files.get(name, []), hashes[name]]
        self._save(ledger)
        for name, draft in drafted.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            draft.replace(self.path / name)
            ledger.files[name] = [hashes[name]]
        self._save(ledger)

    def _remove(self, name: str, ledger: Ledger) -> None:
        if self._obstacle(name, ledger):
            return
        del ledger.files[name]
        (self.path / name).unlink(missing_ok=True)
        with suppress(OSError):  # a folder that still holds something stays
            for parent in Path(name).parents[:-1]:
                (self.path / parent).rmdir()

    def _obstacle(self, name: str, ledger: Ledger) -> str | None:
        """Says what keeps us from replacing that file, if anything does."""
        file = self.path / name
        if Path(name).is_absolute() or ".." in Path(name).parts:  # a ledger may come with someone else's folder
            return f"{file} lies outside {self.path}"
        for parent in (self.path / parent for parent in Path(name).parents):
            if os.path.lexists(parent) and not parent.is_dir():
                return f"{parent} is no folder"
        if not os.path.lexists(file):
            return None
        if not file.is_symlink() and any(file.resolve().is_relative_to(given) for given in self._inputs):
            return f"{file} is an input of this command"
        if name not in ledger.files:
            return f"{file} is not from this command"
        if _hash_of(file) not in ledger.files[name]:
            return f"{file} has changed since e2eval wrote it"
        return None

    def _save(self, ledger: Ledger) -> None:
        """Pydantic's own JSON would refuse a file name that is not UTF-8."""
        write_atomically(self._own / "ledger.json", json.dumps(ledger.model_dump()))

    @contextmanager
    def _drafts(self) -> Iterator[Path]:
        drafts = self._own / "drafts"
        drafts.mkdir(exist_ok=True)
        try:
            yield drafts
        finally:
            shutil.rmtree(drafts)

    @contextmanager
    def _lock_for_use(self) -> Iterator[None]:
        with self._refusing_a_closed_folder():
            held = FileLock(self._own / "use.lock").acquire(timeout=SECONDS_FOR_THE_LOCK)
        with held:
            yield

    @contextmanager
    def _refusing_a_closed_folder(self) -> Iterator[None]:
        if self.path.is_file():
            raise InputError(f"{self.path} is a file. Give a folder as --output.")
        try:
            self._own.mkdir(parents=True, exist_ok=True)
            yield
        except Timeout as error:
            raise InputError(f"Another run is using {self.path}. Wait for it, or choose another --output.") from error
        except OSError as error:
            if is_lack_of_room(error):
                raise
            raise InputError(
                f"Cannot write to {self.path}: {error.strerror}. Use a folder that you can write."
            ) from error


def write_named_file(
    file: Path, content: bytes, *, is_ours: Callable[[Path], bool], inputs: Iterable[Path] = ()
) -> None:
    """Writes a single file that the user named. It gets committed and copied alone, so its content says whose it is."""
    try:
        with plain_errors(file):
            if file.is_file() and any(given.exists() and file.samefile(given) for given in inputs):
                raise InputError(f"{file} is an input of this command, and would be overwritten. Choose another file.")
            if file.is_file() and file.stat().st_size and not is_ours(file):
                raise InputError(f"{file} holds something else, and would be overwritten. Choose another file.")
            if file.exists() and not file.is_file():  # a pipe or a device
                file.write_bytes(content)
            else:
                replace_content(file, content)
    except CannotWriteError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write {file}: {error.strerror}. Choose a place that you can write.") from error


def replace_content(file: Path, content: bytes) -> None:
    """Replaces the file whole. It keeps its mode, and a link stays a link."""
    mode = None
    if file.exists():
        with file.open("r+b"):  # a read-only file is meant to stay
            mode = file.stat().st_mode
    write_atomically(file.resolve(), content)
    if mode is not None:
        file.chmod(mode)


def _draft(draft: Path, content: Content) -> Path:
    if callable(content):
        content(draft)
    else:
        write_atomically(draft, content)
    return draft


def _hash_of(file: Path) -> str:
    if file.is_symlink():
        return hashlib.sha256(b"link to " + os.fsencode(file.readlink())).hexdigest()
    if not (file.is_file() and os.access(file, os.R_OK)):
        return uuid4().hex  # which nothing equals
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
