"""There are two ways to measure coverage. Each knows an application's units, and reads a worker's report."""

from sandbox.coverage.istanbul import Istanbul
from sandbox.coverage.profiler import Profiler
from sandbox.source.scripts import read_source
from scoring.model.applications import Application
from scoring.model.coverage import CoverageMethod

Meter = Istanbul | Profiler


def meter_for(application: Application, method: CoverageMethod) -> Meter:
    """It leaves out handler attributes, which neither way can tell apart, and bundles, which are mostly libraries."""
    source = read_source(application)
    scripts = [script for script in source.scripts if not (script.in_attribute or script.source_map)]
    if method is CoverageMethod.CDP:
        return Profiler(scripts)
    return Istanbul(source, scripts)
