"""Runs a job's tests in a warm worker or through `playwright test`, whose exit code alone proves nothing."""

import asyncio
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, cast

from ...drivers.playwright.warm import KeptPlaywright
from ...protocol import JobOrder, Report
from ...system.processes import end_group
from ..base import Listener
from .bridge import LONGEST_LINE, Bridge
from .command_line import OWN_PROJECT, CommandLine, Purpose, arguments_for, error_in
from .listing import ListedTest
from .progress import Progress
from .secrets import Secrets
from .session import GLOBAL_SETUP, Details
from .warm import Group, WarmAddress, WarmOrder

SECONDS_BETWEEN_LOOKS = 0.02


class PlaywrightRun:
    def __init__(self, job: JobOrder, project: Path, listener: Listener) -> None:
        self._job = job
        self._details = cast(Details, job["details"])
        self._command_line = CommandLine(*self._details["command_line"])
        assert listener.watcher
        self._watcher = listener.watcher
        self._progress = Progress(job, project, listener)
        self._secrets = Secrets(Path(self._command_line.folder))
        self._has_lost_the_warm_worker = False

    def run(self) -> Report:
        asyncio.run(self._run())
        news = {
            "variables": self._progress.variables if self._details["set_up"] else {},
            "has_lost_the_warm_worker": self._has_lost_the_warm_worker,
        }
        return self._progress.report() | {"for_the_session": news}

    async def _run(self) -> None:
        earlier, own = self._details["earlier"], self._details["own"]
        if own and own[-1]["skip_reason"] is not None:
            return
        if self._details["set_up"] == GLOBAL_SETUP:
            await self._run_anew("global setup", [f"--project={OWN_PROJECT}"])
        elif self._details["warm"]:
            await self._run_warm(self._details["warm"], [*earlier, *own])
        else:
            shared = {tuple(place) for place in self._details["shared_lines"]}
            for tests in self._batches():
                shares_a_line = any((test["file"], test["line"]) in shared for test in tests)
                await self._run_anew("run", arguments_for(tests, shares_a_line=shares_a_line))

    def _batches(self) -> list[list[ListedTest]]:
        """One start of Playwright would run a test in each project that it is given, so each project has its own."""
        by_project: dict[str, list[ListedTest]] = {}
        for test in (*self._details["earlier"], *self._details["own"]):
            by_project.setdefault(test["project"], []).append(test)
        own = self._details["own"]
        return sorted(by_project.values(), key=lambda tests: bool(own) and own[-1] in tests)

    async def _run_warm(self, address: WarmAddress, tests: Sequence[ListedTest]) -> None:
        groups = []
        for (project_id, file), found in groupby(tests, key=lambda test: (test["project_id"], test["file"])):
            members = list(found)
            ids = [test["id"] for test in members]
            groups.append(Group(project_id=project_id, file=file, ids=ids, retries=members[-1]["retries"]))
        variables = self._command_line.variables
        self._has_lost_the_warm_worker = True
        try:
            with self._watcher.conversation.browser_command():
                reader, writer = await asyncio.open_unix_connection(address["socket"], limit=LONGEST_LINE)
        except OSError as error:
            self._progress.note_lost(f"Playwright's warm worker is gone ({error.strerror}).")
            return
        kept = KeptPlaywright(Path(self._command_line.folder), address["port"])
        bridge = Bridge(self._watcher, writer, self._hear, kept)
        bridge.send(
            "order", WarmOrder(folder=str(self._command_line.working_folder), variables=variables, groups=groups)
        )
        self._has_lost_the_warm_worker = not await bridge.serve(reader)

    async def _run_anew(self, purpose: Purpose, arguments: list[str]) -> None:
        address = Path.home() / "hook.sock"
        serving: set[asyncio.Task[bool]] = set()

        def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            serving.add(asyncio.create_task(Bridge(self._watcher, writer, self._hear).serve(reader)))

        server = await asyncio.start_unix_server(serve, address, limit=LONGEST_LINE)
        with self._watcher.activity.our_own_work():
            process = self._command_line.start(
                purpose, arguments, self._watcher.chrome, socket=str(address), ends_waits=self._job["engine"] == "fast"
            )
        # A global setup may have returned its own teardown, which must not run.
        while process.poll() is None and not (purpose == "global setup" and self._progress.has_ended_a_test):
            await asyncio.sleep(SECONDS_BETWEEN_LOOKS)
            for task in serving:
                if task.done():
                    task.result()
        server.close()
        has_ended = process.poll() is not None
        end_group(process.pid)
        if has_ended:
            await asyncio.gather(*serving)
            self._progress.note_output(error_in(self._command_line.log_of(purpose)))

    def _hear(self, kind: str, value: Any) -> None:
        if kind == "login":
            self._secrets.add_login(value)
        else:
            self._progress.hear(kind, value)
