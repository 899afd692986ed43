"""The first runs of a test, and the key that all its browser jobs start from."""

from dataclasses import replace
from typing import NamedTuple

from actors.asking import Asker
from actors.events import BaselineRan, RunStarted
from actors.jobs import RerunBaseline, RunBaseline, Trial
from scoring.inventory import Test
from scoring.recording import recording_for
from scoring.trace import TracedRun
from scoring.values import digest

# Part of the job keys. Raise it when a change of ours can alter the answers.
ENGINE_VERSION = 4


class Opening(NamedTuple):
    trial: Trial
    """With what the first runs recorded."""
    alone: TracedRun
    in_order: TracedRun | None
    """After the scenarios before it, if it failed alone."""


def opening_of(asker: Asker, test: Test) -> Opening | None:
    """None until those runs are in, and for a test with no application."""
    started = asker.started
    application = started.inventory.applications.get(test.project_id)
    if application is None:
        return None
    trial = Trial(test, application, started.engine, recording=recording_for(test.record_key, started.recordings))
    alone = ask_baseline(asker, trial)
    may_need_others = alone and alone.failed and test.earlier_lines
    in_order = ask_baseline(asker, replace(trial, in_order=True)) if may_need_others else None
    if alone is None or (may_need_others and in_order is None):
        return None
    recorded = in_order.recording if in_order and in_order.passed else alone.recording
    return Opening(replace(trial, recording=trial.recording + recorded), alone, in_order)


def ask_baseline(asker: Asker, trial: Trial, repeat: int = 0) -> TracedRun | None:
    started = asker.started
    kind = RunBaseline if trial.engine is started.engine and not (repeat or trial.variation) else RerunBaseline
    ran = asker.ask(kind(digest("baseline", trial_key(started, trial), repeat), started.start, trial), BaselineRan)
    return ran.result if ran else None


def trial_key(started: RunStarted, trial: Trial) -> str:
    return digest(
        ENGINE_VERSION,
        trial.test.behave_project.digest,
        trial.test.location,
        trial.test.earlier_lines if trial.in_order else (),
        trial.application.digest or started.epoch,
        trial.source.digest,
        trial.engine,
        trial.variation,
        (started.interpreter, started.browser, started.recordings_digest),
    )
