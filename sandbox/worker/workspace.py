"""A job's private folder holds the Behave project and a home. It lies beside the worker's copy of the application."""

import os
import sys
import tempfile
from pathlib import Path
from urllib.parse import unquote, urlsplit

from ..protocol import JobOrder
from ..system.python_commands import extend_python_path

LARGEST_FILE = 256 * 2**20


class Workspace:
    def __init__(self, folder: Path, job: JobOrder) -> None:
        self.folder = folder
        self._job = job
        self.application = Path(job["application"])
        self.project = self.application if job["hosting"] else folder / "suite"
        self.report = folder / "report.json"
        self.scenarios = folder / "scenarios.json"
        """This file says how the earlier scenarios have ended."""
        self.replayed = folder / "replayed.jsonl"
        self.deadline = folder / "deadline"
        self.crash = folder / "crash.txt"

    def enter(self) -> None:
        """Fills the folder, and moves this process into the application."""
        if not self._job["hosting"]:
            for name, text in self._job["files"].items():
                (self.project / name).parent.mkdir(parents=True, exist_ok=True)
                (self.project / name).write_text(text, encoding="utf-8")
        os.environ.update(HOME=str(self.folder), TMPDIR=str(self.folder))
        tempfile.tempdir = None
        os.chdir(self.application)
        if self._job["hosting"]:
            extend_python_path(self._job["hosting"]["variables"].get("PYTHONPATH", ""))
        if sys.platform != "win32":
            import resource

            resource.setrlimit(resource.RLIMIT_FSIZE, (LARGEST_FILE, LARGEST_FILE))

    def progress(self) -> int:
        """Returns a number that changes with each scenario or replayed run. That gives the job its time anew."""
        return sum(file.stat().st_size for file in (self.scenarios, self.replayed) if file.exists())

    def resolve(self, url: str) -> str:
        """`file://index.html` is no valid URL; tests write it for a page of the application, wherever that is."""
        if not url.startswith("file://") or url.startswith(("file:///", "file://localhost/")):
            return url
        parts = urlsplit(url)
        relative = parts.netloc + parts.path
        page = self._page_at(relative)
        if page is None:
            return url
        return page.as_uri() + url.removeprefix(f"file://{relative}")

    def _page_at(self, relative: str) -> Path | None:
        entry_page = self.application / (self._job["entry_page"] or "index.html")
        for folder in (entry_page.parent, self.application):
            page = folder / unquote(relative)
            if page.is_file():
                return page
        return entry_page if relative == "index.html" else None


def content_of(file: Path) -> bytes:
    """A job that is ended early has not written all its files."""
    return file.read_bytes() if file.exists() else b""
