"""Runs a job that replays one test under many mutants. It adds a line to a file for each run that it can stand for."""

from pathlib import Path
from typing import NoReturn

from ..drivers.selenium.driver import SeleniumDriver
from ..drivers.selenium.warm import WarmAddresses
from ..protocol import Chrome, JobOrder, ReplayOrder, Report, encode
from ..replay.detached import DetachedTest
from ..replay.kept_browser import KeptBrowser
from ..replay.messages import DoubtError, LookAheadError, Request
from ..replay.player import Player
from ..replay.tree import AnswerTree
from ..system.python_clock import real_monotonic
from .job import JobRun


class OverdueError(Exception):
    def __init__(self, report: Report) -> None:
        self.report = report


class ReplayJob(JobRun):
    def __init__(self, job: JobOrder, chrome: Chrome, folder: Path, warm: WarmAddresses) -> None:
        super().__init__(job, chrome, folder, warm)
        self._warm = warm
        (selenium,) = (driver for driver in self._drivers if isinstance(driver, SeleniumDriver))
        self._browser = KeptBrowser(self._watcher, selenium)
        self._navigating: set[Request] | None = set()

    def _run_the_test(self) -> Report:
        try:
            test = DetachedTest(self._job, self._watcher.chrome, self._warm, self._workspace.project)
            self._take_over()
            self._replay_all(AnswerTree(test))
        except DoubtError as doubt:
            self._keep({"doubt": str(doubt)})
        return {"outcome": "pass"}

    def _replay_all(self, tree: AnswerTree) -> None:
        order = self._job["replay"]
        assert order
        control = self._replay_the_control(tree, order)
        has_raced = order["has_raced"] or control["raced"]
        self._keep(control)
        for probe in order["probes"]:
            try:
                self._keep(self._replay_a_mutant(tree, probe, has_raced=has_raced))
            except DoubtError as doubt:
                self._keep({"doubt": str(doubt)})
        # This one shows what a run has left behind. It is also as quick as the mutants' were, with no code to wait for.
        self._keep(self._replay_the_control(tree, order))

    def _replay_a_mutant(self, tree: AnswerTree, probe: int, *, has_raced: bool) -> Report:
        """A race lost on a busy machine is no kill. Nor does one count that was won while the test's code caught up."""
        size = tree.size
        report = self._replay(tree, probe)
        if (has_raced or report["raced"]) and (report["outcome"] == "fail" or tree.size > size):
            return self._replay(tree, probe)
        return report

    def _replay_the_control(self, tree: AnswerTree, order: ReplayOrder) -> Report:
        control = self._replay(tree, None)
        if control["outcome"] != "pass" or control.get("answers") != order["answers"]:
            raise DoubtError("With no mutant on, the test does not get its control's answers.")
        return control

    def _replay(self, tree: AnswerTree, probe: int | None) -> Report:
        """If looking ahead fails, the last action is blamed first, and is left to the ordinary way from then on."""
        while self._navigating is not None:
            player = Player(self._watcher, self._browser, self._listener, self._navigating)
            try:
                return self._play(tree, probe, player)
            except LookAheadError:
                if trouble := self._watcher.trouble():
                    self._finish(trouble)
            if player.last_action is None or player.last_action in self._navigating:
                break
            self._navigating.add(player.last_action)
        if probe is None:  # what the unchanged page does, most mutants will do too
            self._navigating = None
        return self._play(tree, probe, Player(self._watcher, self._browser, self._listener, None))

    def _play(self, tree: AnswerTree, probe: int | None, player: Player) -> Report:
        self._browser.renew()
        self._job["watch"]["probes"]["active"] = probe
        self._watcher.restart()
        self._started = real_monotonic()
        self._step = None
        try:
            report = tree.walk(player.perform)
            self._stop_if_overdue(at_the_end=True)
        except OverdueError as overdue:
            report = overdue.report
        finally:
            self._browser.abandon()
        report = self._with_evidence(report) | {"seconds": real_monotonic() - self._started}
        if report["outcome"] == "env_error":
            self._finish(report)
        if self._browser.has_downloaded:
            raise DoubtError("The page has saved a file, which the test may read.")
        if report["streams"] or (report.get("failure") or {}).get("cause") == "wall_clock":
            raise DoubtError("The run has to be made again.")
        return report

    def _stop(self, report: Report) -> NoReturn:
        raise OverdueError(report)

    def _note_progress(self) -> None:
        """A run that is cut off is made again, so nobody asks how far it came."""

    def _keep(self, report: Report) -> None:
        with self._workspace.replayed.open("ab") as file:
            file.write(encode(report))
