"""Each job has one observer, which collects the evidence that the job is run for."""

from pathlib import Path

from ...protocol import JobOrder
from .base import Observer
from .coverage import CounterObserver, ProfileObserver
from .inspector import Inspector
from .photographer import Photographer
from .recorder import Recorder
from .tracer import Tracer


def observer_for(job: JobOrder, application: Path) -> Observer:
    watch = job["watch"]
    if job["is_suite_run"]:
        return Observer(application)
    if "inspection" in watch:
        return Inspector(application)
    if "picture" in watch:
        return Photographer(application, watch["picture"])
    if "probes" in watch:
        return Recorder(application, is_a_control=watch["probes"]["active"] is None)
    if "profiled_files" in watch:
        files = None if job["hosting"] else watch["profiled_files"]
        return ProfileObserver(application, files)
    if "counters" in watch:
        return CounterObserver(application)
    return Tracer(application, expects_failure=job["engine"] == "plain")
