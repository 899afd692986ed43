"""A job's private folder: a copy of the application, the Behave project, and a home of its own."""

import os
import shutil
import tempfile
from pathlib import Path
from urllib.parse import unquote, urlsplit

from .protocol import Job


class Workspace:
    def __init__(self, folder: Path, job: Job) -> None:
        self.folder, self._job = folder, job
        self.application = folder / "app"
        self.project = folder / "suite"
        self.report = folder / "report.json"

    def enter(self) -> None:
        """Fills the folder, and moves this process into it."""
        shutil.copytree(
            self._job["application"],
            self.application,
            ignore=shutil.ignore_patterns(".git"),
            copy_function=shutil.copyfile,
            ignore_dangling_symlinks=True,
        )
        for folder, _, _ in os.walk(self.application):
            Path(folder).chmod(0o700)  # the original may be read-only
        for name, text in self._job["files"].items():
            (self.project / name).parent.mkdir(parents=True, exist_ok=True)
            (self.project / name).write_text(text, encoding="utf-8")
        os.environ.update(HOME=str(self.folder), TMPDIR=str(self.folder))
        tempfile.tempdir = None
        os.chdir(self.application)

    def resolve(self, url: str) -> str:
        """`file://index.html` is no valid URL; tests write it for a page of the application, wherever that is."""
        if not url.startswith("file://") or url.startswith(("file:///", "file://localhost/")):
            return url
        parts = urlsplit(url)
        relative = parts.netloc + parts.path
        entry_page = self.application / self._job["entry_page"]
        pages = [entry_page.parent / unquote(relative), self.application / unquote(relative)]
        page = next((page for page in pages if page.is_file()), entry_page if relative == "index.html" else None)
        return url if page is None else page.as_uri() + url.removeprefix(f"file://{relative}")
