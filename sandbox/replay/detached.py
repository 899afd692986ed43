"""Runs a test's code in a process with no browser. It sends each request down a pipe, and is given the answer.

That process stops at its first request, and forks there for each run. So the runner starts up only once.
"""

import multiprocessing
import os
import random
from collections.abc import Sequence
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NoReturn

from ..drivers.selenium.warm import WarmAddresses
from ..protocol import Chrome, JobOrder, StepData
from ..runners import executor_of
from ..runners.base import Listener
from .messages import Announcement, Answer, DoubtError, Ending, Request
from .purity import WaitDetector, forbid_other_effects
from .stand_ins import StandIns

RUN = "run"
STOP = "stop"
STOPPED = "stopped"


class DetachedTest:
    """This is the browser's end of the pipe. Make it before any thread starts, and before any library is changed."""

    def __init__(self, job: JobOrder, chrome: Chrome, warm: WarmAddresses, project: Path) -> None:
        self._pipe, theirs = multiprocessing.Pipe()
        self._answered: int | None = None
        """The run under way has been given so many answers."""
        if os.fork() == 0:
            try:
                self._pipe.close()
                TestProcess(theirs).run(job, chrome, warm, project)
            finally:
                os._exit(1)
        theirs.close()

    def first_request(self) -> Request:
        return self._receive()

    def request_after(self, history: Sequence[tuple[Request, Answer]]) -> Request:
        """Returns what the test asks next. Until `stop`, each history must continue the one before."""
        if self._answered is None:
            self._pipe.send(RUN)
            self._answered = 0
        while True:
            self._pipe.send(history[self._answered][1])
            self._answered += 1
            request = self._receive()
            if self._answered == len(history):
                return request
            if request != history[self._answered][0]:
                raise DoubtError("The test asked something else after the same answers.")

    def stop(self) -> None:
        if self._answered is not None:
            self._answered = None
            self._pipe.send(STOP)
            while self._pipe.recv() != STOPPED:
                pass

    def _receive(self) -> Request:
        try:
            message: Request | DoubtError | str = self._pipe.recv()
        except EOFError:
            message = STOPPED
        if isinstance(message, DoubtError):
            raise message
        if isinstance(message, str):
            self._answered = None
            raise DoubtError("The test's process ended.")
        return message


class TestProcess:
    def __init__(self, pipe: Connection) -> None:
        self._pipe = pipe
        self._has_forked = False
        self._waits = WaitDetector()

    def run(self, job: JobOrder, chrome: Chrome, warm: WarmAddresses, project: Path) -> None:
        def announce(name: str, *arguments: StepData) -> None:
            self._ask(Announcement(name, arguments))

        listener = Listener(
            before_step=lambda step: announce("before_step", step),
            after_step=lambda step: announce("after_step", step),
            failed=lambda: announce("failed"),
            after_earlier_scenario=lambda _: self._doubt("The test runs after other scenarios."),
            passed=lambda: announce("passed"),
        )
        forbid_other_effects(self._doubt, job["runner"])
        StandIns(self._ask, chrome, warm).install()
        self._ask(Ending(executor_of(job).run(job, project, listener)))

    def _ask(self, request: Request) -> Answer:
        if self._waits.has_waited():
            self._doubt("The test waits in real time.")
        self._pipe.send(request)
        if not self._has_forked:
            self._fork_for_each_run()
        answer = self._pipe.recv()
        if not isinstance(answer, Answer):
            os._exit(0)
        self._waits.start()
        return answer

    def _fork_for_each_run(self) -> None:
        """Returns only in a child."""
        chance = random.getstate()
        while True:
            try:
                order = self._pipe.recv()
            except EOFError:
                os._exit(0)
            if order != RUN:  # it was meant for a child that has died
                continue
            child = os.fork()
            if child == 0:
                self._has_forked = True
                random.setstate(chance)
                return
            os.waitpid(child, 0)
            self._pipe.send(STOPPED)

    def _doubt(self, reason: str) -> NoReturn:
        self._pipe.send(DoubtError(reason))
        if self._has_forked:
            self._pipe.recv()
        os._exit(0)
