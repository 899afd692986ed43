"""Runs the jobs of a runner that keeps a session, and makes sure that no failure comes from what is kept.

A job may find a warm process, servers that are still up, and the files of a set-up in place of the set-up itself. A
failure under a mutant counts only once the same test has passed when repeated in just that way.
"""

from collections.abc import Callable

from ..browser.writes import ANY_PORT
from ..protocol import NO_PROBE, JobOrder, Report, Watch
from .application import could_not_copy
from .configured_servers import ConfiguredServers
from .proof import Conditions, Proof
from .server_probes import without_a_mutant


class SessionJobs:
    def __init__(
        self, servers: ConfiguredServers, renew: Callable[[JobOrder], bool], run_process: Callable[[JobOrder], Report]
    ) -> None:
        self._servers = servers
        self._session = servers.session
        self._renew = renew
        self._run_process = run_process
        self._proof = Proof()
        self._has_a_mutated_follower = False
        self._need_a_new_start: set[str] = set()
        self._flaky: set[str] = set()

    def run(self, job: JobOrder) -> Report:
        try:
            report = self._attempt(job)
            # The coordinator itself repeats a run that has failed on a server with another run's data.
            if job["engine"] == "fast" and _has_failed(report) and not report.get("kept_server"):
                report = self._checked(job, report)
        except OSError as error:
            return could_not_copy(error)
        return report | {"is_flaky": _name_of(job) in self._flaky}

    def _checked(self, job: JobOrder, failed: Report) -> Report:
        """Returns the report that stands."""
        unmutated = _unmutated(job)
        if job == unmutated:
            return self._attempt(job) if self._keep_less(job) else failed
        if self._proof.holds:
            return failed
        was_a_repeat = self._proof.was_a_repeat
        check = self._attempt(unmutated)
        if check["outcome"] == "pass":
            return failed if was_a_repeat else self._attempt(job)  # a first run may have found its servers cold
        if check["outcome"] == "env_error":
            return check
        return self._attempt(job) if self._keep_less(unmutated) else _as_unreached(failed)

    def _keep_less(self, failed: JobOrder) -> bool:
        """Returns whether the job passes with less kept for it."""
        ways = (self._passes_on_new_servers, self._passes_after_its_set_ups, self._passes_only_from_a_new_start)
        return any(passes(failed) for passes in ways)

    def _passes_on_new_servers(self, job: JobOrder) -> bool:
        if not self._has_a_mutated_follower:
            return False
        self._has_a_mutated_follower = False
        self._servers.stop()
        return self._passes(job)

    def _passes_after_its_set_ups(self, job: JobOrder) -> bool:
        """If it does, they run with each new server from now on."""
        if not self._servers.has_restored_set_ups:
            return False
        self._servers.forget_set_ups()
        self._servers.restores_set_ups = False
        if self._passes(job):
            return True
        self._servers.restores_set_ups = True
        return False

    def _passes_only_from_a_new_start(self, job: JobOrder) -> bool:
        """If it does, nothing is kept for that test from now on."""
        test = _name_of(job)
        is_a_baseline = not job["watch"]  # the plain engine confirms that
        if is_a_baseline or test in self._need_a_new_start or test in self._flaky:
            return False
        if not self._passes(job, keeps_nothing=True):
            return False
        if self._passes(job):
            self._flaky.add(test)
            return False
        self._need_a_new_start.add(test)
        return True

    def _passes(self, job: JobOrder, *, keeps_nothing: bool = False) -> bool:
        return self._attempt(job, keeps_nothing=keeps_nothing)["outcome"] == "pass"

    def _attempt(self, job: JobOrder, *, keeps_nothing: bool = False) -> Report:
        servers = self._servers
        keeps_nothing = keeps_nothing or _name_of(job) in self._need_a_new_start
        may_be_warm = job["engine"] == "fast" and not keeps_nothing
        servers.copy_of(job["application"])
        if keeps_nothing:
            servers.stop()
        elif may_be_warm and servers.restores_set_ups and self._session.next_set_up(job, servers.set_ups):
            # Later jobs start from what the set-ups leave, so no mutant may be on.
            self._renew(_unmutated(job) | {"may_keep_server": False})
            if failure := self._set_up(job, may_be_warm=True):
                return failure
        kept_server = self._renew(job)
        if failure := self._set_up(job, may_be_warm=may_be_warm):
            return failure
        # A baseline shows how the test ends in a process of its own.
        report = self._run(job, None, may_be_warm=may_be_warm and bool(job["watch"]))
        servers.note_writes(report.get("written_ports", [ANY_PORT]))
        self._proof.note(Conditions(_name_of(job), servers.has_restored_set_ups), report)
        self._has_a_mutated_follower |= report.get("has_mutated_a_follower", False)
        return report | {"kept_server": kept_server}

    def _set_up(self, job: JobOrder, *, may_be_warm: bool) -> Report | None:
        """Runs those that the job lacks. Returns the report of one that fails, which is no kill of the test's."""
        while name := self._session.next_set_up(job, self._servers.set_ups):
            report = self._run(_for_a_set_up(job), name, may_be_warm=may_be_warm)
            if report["outcome"] != "pass":
                self._servers.note_writes([ANY_PORT])
                report.pop("scenarios", None)
                return _as_unreached(report)
            self._servers.note_set_up(name, report["seconds"])
        return None

    def _run(self, job: JobOrder, set_up: str | None, *, may_be_warm: bool) -> Report:
        report = self._run_process(job | {"details": self._session.details_for(job, set_up, may_be_warm=may_be_warm)})
        self._session.hear(report)
        return report


def _name_of(job: JobOrder) -> str:
    return f"{job['scenario']} after {job['earlier']}"


def _has_failed(report: Report) -> bool:
    return report["outcome"] in ("fail", "timeout")


def _as_unreached(report: Report) -> Report:
    """Returns it so that it counts neither for a mutant nor against it, as a timeout always would."""
    outcome = "fail" if _has_failed(report) else report["outcome"]
    return report | Report(outcome=outcome, reached=[], on_server=[], in_test=[])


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
