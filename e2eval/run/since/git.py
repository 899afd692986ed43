"""Asks Git what differs between a commit and the working tree. It changes nothing in the repository."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from e2eval.errors import InputError

HUNK = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
# The user's own settings must change neither the format nor the hunks.
DIFF = ("diff", "--no-color", "--no-ext-diff", "--no-textconv", "--find-renames")
HUNKS_ONLY = ("--unified=0", "--inter-hunk-context=0", "--text", "--ignore-cr-at-eol")
# Git sets the first two for its hooks, as paths from another folder.
MISLEADING_VARIABLES = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_DIFF_OPTS")
DEEPEN = "Run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`"


class Hunk(NamedTuple):
    """The old lines became the new ones. An empty range starts at the line that follows the gap."""

    old: range
    new: range


class ChangedFile(NamedTuple):
    """Paths are from the repository's root."""

    path: str
    old_path: str | None
    """It is None for a new file."""


@dataclass(frozen=True)
class FileDiff:
    old_content: bytes
    content: bytes
    hunks: list[Hunk]

    def old_line(self, line: int) -> int | None:
        """Returns where the line stood before, or None if it is new or changed."""
        shift = 0
        for hunk in self.hunks:
            if line in hunk.new:
                return None
            if line >= hunk.new.stop:
                shift = hunk.old.stop - hunk.new.stop
        return line + shift

    @property
    def added(self) -> list[int]:
        """Returns the new and changed lines that are not blank."""
        return _not_blank(self.content, [line for hunk in self.hunks for line in hunk.new])

    @property
    def removed(self) -> list[int]:
        """Returns the same of the old content."""
        return _not_blank(self.old_content, [line for hunk in self.hunks for line in hunk.old])


@dataclass(frozen=True)
class Repository:
    root: Path

    @classmethod
    def around(cls, folder: Path) -> "Repository":
        """Raises InputError if there is none, or no Git."""
        done = _git(folder, "rev-parse", "--show-toplevel")
        if done.returncode == 0:
            return cls(Path(os.fsdecode(done.stdout.removesuffix(b"\n"))).resolve())
        if b"not a git repository" in done.stderr:
            raise InputError(f"--since: {folder} is in no Git repository. Run it in a clone, or drop --since.")
        raise _refusal(done)

    def commit_of(self, ref: str) -> str | None:
        done = _git(self.root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
        commit = done.stdout.decode().strip()
        return commit if done.returncode == 0 and commit.isalnum() else None

    def merge_base(self, ref: str) -> str:
        """Raises InputError, with the cure, if the clone does not have it."""
        is_shallow = self._output("rev-parse", "--is-shallow-repository").strip() == b"true"
        commit = self.commit_of(ref)
        if commit is None and is_shallow:
            raise InputError(f"--since {ref}: this shallow clone has no such commit. {DEEPEN}, and fetch its branch.")
        if commit is None:
            raise InputError(
                f"--since {ref}: Git knows no such commit. Give a branch, tag or commit, such as origin/main, "
                "or run `git fetch` first."
            )
        done = _git(self.root, "merge-base", commit, "HEAD")
        if done.returncode == 0:
            return done.stdout.decode().strip()
        if is_shallow:
            raise InputError(f"--since {ref}: this shallow clone lacks the commit where HEAD left it. {DEEPEN}.")
        raise InputError(f"--since {ref}: it shares no history with HEAD. Give the branch that this one started from.")

    def changed_files(self, commit: str) -> list[ChangedFile]:
        """Returns what is edited, added, moved or deleted, whether or not that is committed, staged or tracked."""
        fields = iter(_names(self._output(*DIFF, "--name-status", "-z", commit, "--")))
        found = {}
        for status in fields:
            old_path = next(fields)
            path = next(fields) if status.startswith(("R", "C")) else old_path
            found[path] = ChangedFile(path, None if status.startswith(("A", "C")) else old_path)
        for name in _names(self._output("ls-files", "-z", "--others", "--exclude-standard")):
            found[name] = ChangedFile(name, None)
        return sorted(found.values(), key=lambda file: file.path)

    def diff_of(self, file: ChangedFile, commit: str) -> FileDiff:
        """Compares the file on disk with that of the commit. A file that is gone has no content."""
        on_disk = self.root / file.path
        content = on_disk.read_bytes() if on_disk.is_file() else b""
        if file.old_path is None:
            return FileDiff(b"", content, [Hunk(range(1, 1), range(1, content.count(b"\n") + 2))])
        old_content = _git(self.root, "cat-file", "blob", f"{commit}:{file.old_path}").stdout
        patch = self._output(*DIFF, *HUNKS_ONLY, commit, "--", file.old_path, file.path)
        hunks = [Hunk(_lines(*numbers[:2]), _lines(*numbers[2:])) for numbers in HUNK.findall(patch)]
        return FileDiff(old_content, content, hunks)

    def _output(self, *arguments: str) -> bytes:
        done = _git(self.root, *arguments)
        if done.returncode:
            raise _refusal(done)
        return done.stdout


def _git(folder: Path, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    command = ["git", "--literal-pathspecs", "--no-optional-locks"]
    command += ["-c", "core.fsmonitor=false", *arguments]
    environment = {name: value for name, value in os.environ.items() if name not in MISLEADING_VARIABLES}
    try:
        return subprocess.run(
            command,
            cwd=folder,
            env=environment | {"LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
    except (OSError, ValueError) as error:
        raise InputError(f"--since: Git cannot be run ({error}). Install it, or drop --since.") from error


def _refusal(done: subprocess.CompletedProcess[bytes]) -> InputError:
    """Git's own message has the cure, as for a repository of another user's."""
    return InputError(f"--since: Git says: {' '.join(done.stderr.decode(errors='replace').split())}")


def _names(listed: bytes) -> list[str]:
    return [os.fsdecode(name) for name in listed.split(b"\0") if name]


def _lines(start: bytes, count: bytes) -> range:
    """Git leaves out a count of one, and names a gap by the line before it."""
    length = int(count or 1)
    first = int(start) if length else int(start) + 1
    return range(first, first + length)


def _not_blank(content: bytes, numbers: list[int]) -> list[int]:
    lines = content.split(b"\n")
    return [number for number in numbers if number <= len(lines) and lines[number - 1].strip()]
