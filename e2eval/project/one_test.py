"""Runs one real test for `e2eval doctor`, and tells a fault of the set-up from a failure of the test itself."""

import os
import re
from typing import NamedTuple

import anyio

from actors.jobs import Trial
from actors.log.store import Store
from actors.work.workers import Machine, Workers
from e2eval.project.machine import browser_conditions
from e2eval.reports import wording
from e2eval.settings import Settings
from sandbox.protocol import Report
from scoring.model.inventory import Inventory, Test
from scoring.model.runs import Cause, Engine, Failure, Outcome, Run
from scoring.model.trace import Request
from scoring.runners import analyser_of

# A hook may skip a test, which then shows nothing.
MOST_TRIED = 3
NO_CONNECTION = re.compile(r"ERR_(CONNECTION_REFUSED|NAME_NOT_RESOLVED|INTERNET_DISCONNECTED)|Connection refused")
ADDRESS_CURE = "Make --app-url the address that the tests use, or tell them theirs with --env 'NAME={url}'."
HIDDEN_CURE = "If it works without e2eval, it may need a variable or a file: see --env and --allow-read."
CURES = {
    Cause.LOADING: f"Mend the code that does not load. {HIDDEN_CURE}",
    Cause.HOOK: f"Mend the hook or fixture. {HIDDEN_CURE}",
    Cause.UNFINISHED: f"See why the runner stops early. {HIDDEN_CURE}",
    Cause.MISSING_PACKAGE: "Install it for the suite's interpreter, or give another --python.",
    Cause.OUT_OF_MEMORY: "Raise --max-test-memory.",
}


class Finding(NamedTuple):
    is_well: bool
    text: str
    server_log: str = ""
    is_a_warning: bool = False
    """The set-up showed no fault, but the test did not pass."""


def try_a_test(settings: Settings, inventory: Inventory, machine: Machine) -> Finding:
    test, run, report = anyio.run(_first_not_skipped, settings, inventory, machine)
    return finding_of(test.location, run, report)


def finding_of(location: str, run: Run, report: Report) -> Finding:
    """Says what the run of the test at that location shows."""
    if run.outcome is Outcome.SKIPPED:
        reason = f" ({run.skip_reason})" if run.skip_reason else ""
        text = f"{location} was skipped{reason}, so nothing was tried. Choose a test with --tests."
        return Finding(True, text, is_a_warning=True)
    if run.failure is None or run.passed:
        if run.unwatched:
            return Finding(False, f"{location} passes, but no mutant can reach it. {run.unwatched}")
        return Finding(True, f"{location} passes in {run.seconds:.1f} s")
    log = report.get("server_log", "")
    requests = [Request.model_validate(request) for request in report.get("trace", {}).get("requests", ())]
    failure = _described(run.failure)
    cure = _cure(run, run.failure, requests)
    if cure is None:
        text = f"{location} runs, but fails in a step of its own, as a run will report: {failure}"
        return Finding(True, text, log, is_a_warning=True)
    return Finding(False, f"{location}: {failure} {cure}".strip(), log)


async def _first_not_skipped(settings: Settings, inventory: Inventory, machine: Machine) -> tuple[Test, Run, Report]:
    runnable = [test for test in inventory.tests if test.project_id in inventory.applications]
    order = analyser_of(runnable[0]).order(inventory.tests)
    engine = settings.engine if hasattr(os, "fork") else Engine.PLAIN
    conditions = browser_conditions(settings, machine)
    async with Workers(machine, conditions, Store(settings.output), size=1, retries=0) as workers:
        for test in sorted(runnable, key=lambda test: test.has_no_rows)[:MOST_TRIED]:
            trial = Trial(test, inventory.applications[test.project_id], engine, place=order.place_of(test))
            run, report = await workers.run(trial)
            if run.outcome is not Outcome.SKIPPED:
                break
    return test, run, report


def _described(failure: Failure) -> str:
    text = str(failure).partition(" Set aside after")[0]  # that advice is for a run
    text = wording.printable(text, 500).removesuffix(".")
    if failure.code:
        return f"{text} ({failure.code.file}:{failure.code.line})."
    return f"{text}."


def _cure(run: Run, failure: Failure, requests: list[Request]) -> str | None:
    """Returns None if the failure is the test's own, and an empty text if its message has the cure."""
    if run.outcome is Outcome.ENV_ERROR:
        return CURES.get(failure.cause, "")
    for request in requests:
        if request.kind not in ("Document", "Fetch", "XHR"):
            continue
        if request.kind == "Document" and NO_CONNECTION.search(request.error or ""):
            return f"It cannot reach {request.url}. {ADDRESS_CURE}"
        if request.is_local and NO_CONNECTION.search(request.error or ""):
            return f"The page cannot reach {request.url}. Start that server with --api-command and --api-url."
        if request.is_local and (request.status or 0) >= 500:
            return f"The application answered {request.url} with {request.problem}. Mend the server, or its --env."
    if NO_CONNECTION.search(failure.message):
        return f"It cannot reach the application. {ADDRESS_CURE}"
    if failure.cause is Cause.HOOK and failure.assertion and not failure.is_in_setup:
        return None
    return CURES.get(failure.cause)
