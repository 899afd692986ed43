"""The two ways to measure coverage. Each knows an application's units, and reads a worker's report."""

from pathlib import Path

from sandbox.coverage.istanbul import Istanbul
from sandbox.coverage.profiler import Profiler
from sandbox.source.scripts import read_source
from scoring.coverage import CoverageMethod
from scoring.inventory import Application

Meter = Istanbul | Profiler


def meter_for(application: Application, method: CoverageMethod) -> Meter:
    """Handler attributes are left out: neither way can tell them apart."""
    source = read_source(Path(application.folder))
    scripts = [script for script in source.scripts if not script.in_attribute]
    return Profiler(scripts) if method is CoverageMethod.CDP else Istanbul(source, scripts)
