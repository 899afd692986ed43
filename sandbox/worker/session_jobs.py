"""Runs the jobs of a runner that keeps a session, and makes sure that no failure comes from what is kept.

A job may find a warm process, servers that are still up, and the files of a set-up in place of the set-up itself. A
failure under a mutant counts only once the same test has passed when repeated in just that way.
"""

from collections.abc import Callable
from typing import NamedTuple

from ..browser.writes import ANY_PORT
from ..protocol import NO_PROBE, JobOrder, Report, Watch
from .application import could_not_copy
from .configured_servers import ConfiguredServers
from .scrubbing import scrubbed
from .server_probes import without_a_mutant


class Conditions(NamedTuple):
    test: str
    has_restored_set_ups: bool


class SessionJobs:
    def __init__(
        self, servers: ConfiguredServers, renew: Callable[[JobOrder], bool], run_process: Callable[[JobOrder], Report]
    ) -> None:
        self._servers = servers
        self._session = servers.session
        self._renew = renew
        self._run_process = run_process
        self._last: Conditions | None = None
        self._is_proved = False
        """The test has passed as a repeat, and nothing has run under other conditions since."""
        self._follows_a_mutated_server = False
        self._may_be_spoiled = False
        """A server that is still up may have kept something that a mutant made."""
        self._need_a_new_start: set[str] = set()

    def try_session(self) -> Report:
        notice = self._session.warm_up()
        return {"notice": notice} if notice else {}

    def without_secrets(self, report: Report) -> Report:
        return scrubbed(report, self._session.secrets)

    def run(self, job: JobOrder) -> Report:
        try:
            before = self._last
            report = self._attempt(job)
            if job["engine"] != "fast" or not _has_failed(report) or report.get("kept_server") or self._is_proved:
                return report
            unmutated = _unmutated(job)
            if unmutated != job and not _has_failed(self._attempt(unmutated)):
                # A first run may have failed only because its servers were cold.
                return report if before == self._last else self._attempt(job)
            if self._keep_less(unmutated):
                return self._attempt(job)
            if unmutated != job:  # it fails without the mutant too, so the run counts as one that did not reach it
                report |= Report(reached=[], on_server=[], in_test=[])
            return report
        except OSError as error:
            return could_not_copy(error)

    def _keep_less(self, failed: JobOrder) -> bool:
        """Returns whether the job passes with less kept for it. If so, no more is kept from now on."""
        servers = self._servers
        if self._may_be_spoiled:
            self._may_be_spoiled = False
            servers.stop()
            if not _has_failed(self._attempt(failed)):
                return True
        if servers.has_restored_set_ups:
            servers.restores_set_ups = False
            servers.forget_set_ups()
            if not _has_failed(self._attempt(failed)):
                return True
            servers.restores_set_ups = True
        test = _name_of(failed)
        # A baseline that fails is confirmed on the plain engine, which keeps nothing.
        if not failed["watch"] or test in self._need_a_new_start:
            return False
        if _has_failed(self._attempt(failed, keeps_nothing=True)) or not _has_failed(self._attempt(failed)):
            return False  # it fails anyway, or is flaky
        self._need_a_new_start.add(test)
        return True

    def _attempt(self, job: JobOrder, *, keeps_nothing: bool = False) -> Report:
        servers = self._servers
        keeps_nothing = keeps_nothing or _name_of(job) in self._need_a_new_start
        may_be_warm = job["engine"] == "fast" and not keeps_nothing
        servers.copy_of(job["application"])
        if keeps_nothing:
            servers.stop()
        elif job["engine"] == "fast" and servers.restores_set_ups and self._session.next_set_up(job, servers.set_ups):
            # Later jobs start from what it leaves, so no mutant may be on.
            self._renew(_unmutated(job) | {"may_keep_server": False})
            if failure := self._set_up(job, may_be_warm=may_be_warm):
                return failure
        kept_server = self._renew(job)
        if failure := self._set_up(job, may_be_warm=may_be_warm):
            return failure
        # A baseline shows how the test ends in a process of its own.
        report = self._run(job, None, may_be_warm=may_be_warm and bool(job["watch"]))
        servers.note_writes(report.get("written_ports", [ANY_PORT]))
        self._note_run(Conditions(_name_of(job), servers.has_restored_set_ups), report)
        return report | {"kept_server": kept_server}

    def _set_up(self, job: JobOrder, *, may_be_warm: bool) -> Report | None:
        """Runs those that the job lacks. Returns the report of one that fails."""
        while name := self._session.next_set_up(job, self._servers.set_ups):
            report = self._run(_for_a_set_up(job), name, may_be_warm=may_be_warm)
            if report["outcome"] != "pass":
                self._servers.note_writes([ANY_PORT])
                self._is_proved = False
                report.pop("scenarios", None)
                return report
            self._servers.note_set_up(name, report["seconds"])
        return None

    def _run(self, job: JobOrder, set_up: str | None, *, may_be_warm: bool) -> Report:
        report = self._run_process(job | {"details": self._session.details_for(job, set_up, may_be_warm=may_be_warm)})
        self._session.hear(report)
        return report

    def _note_run(self, conditions: Conditions, report: Report) -> None:
        if conditions != self._last or self._follows_a_mutated_server:
            self._is_proved = False
        if conditions == self._last and report["outcome"] == "pass":
            self._is_proved = True
        self._last = conditions
        self._follows_a_mutated_server = report.get("has_mutated_a_follower", False)
        self._may_be_spoiled |= self._follows_a_mutated_server


def _name_of(job: JobOrder) -> str:
    return f"{job['scenario']} after {job['earlier']}"


def _has_failed(report: Report) -> bool:
    return report["outcome"] in ("fail", "timeout")


def _for_a_set_up(job: JobOrder) -> JobOrder:
    """The pages of an instrumented copy need probes to ask, even though none is on."""
    watch = Watch(probes={"active": NO_PROBE, "usual_loop_turns": 0}) if job["watch"] else Watch()
    return job | {"watch": watch, "clock_shift": 0, "skips_sleeps": False, "records": False}


def _unmutated(job: JobOrder) -> JobOrder:
    watch = job["watch"].copy()
    watch.pop("fault", None)
    if "probes" in watch:
        watch["probes"] = {**watch["probes"], "active": None}
    if "servers" in watch and watch["servers"]["is_mutated"]:
        order = without_a_mutant(watch["servers"])
        assert order
        watch["servers"] = order
    return job | {"watch": watch}
