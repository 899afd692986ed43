"""The two ways to measure coverage. Each knows an application's units, and reads a worker's report."""

from sandbox.coverage.istanbul import Istanbul
from sandbox.coverage.profiler import Profiler
from sandbox.source.scripts import read_source
from scoring.model.applications import Application
from scoring.model.coverage import CoverageMethod

Meter = Istanbul | Profiler


def meter_for(application: Application, method: CoverageMethod) -> Meter:
    """Left out are handler attributes, which neither way can tell apart, and bundles, which are mostly libraries."""
    source = read_source(application)
    scripts = [script for script in source.scripts if not (script.in_attribute or script.source_map)]
    return Profiler(scripts) if method is CoverageMethod.CDP else Istanbul(source, scripts)
