"""Runs the tests of Playwright Test. They run in Node.js, where `hook/` follows them for us."""

from pathlib import Path

from ...protocol import Chrome, Hosting, JobOrder, Report
from ..base import Executor, Listener, Session
from .run import PlaywrightRun
from .session import PlaywrightSession


class PlaywrightExecutor(Executor):
    may_use_selenium = False
    has_mixed_steps = True

    def session(self, hosting: Hosting, chrome: Chrome, folder: Path) -> Session:
        return PlaywrightSession(hosting, chrome, folder)

    def run(self, job: JobOrder, project: Path, listener: Listener) -> Report:
        return PlaywrightRun(job, project, listener).run()


EXECUTOR = PlaywrightExecutor()
