"""Gives the probes to the template engines whose templates are instrumented."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec

from .notes import ORDER


def install(on: Callable[[int], bool], ran: Callable[[int], object]) -> None:
    """A Python that lacks the engine renders none of its templates."""
    if "jinja" in ORDER["targets"] and find_spec("jinja2"):
        import_module("jinja2.defaults").DEFAULT_NAMESPACE.update(e2eval_on=on, e2eval_ran=ran)
    if "django" in ORDER["targets"] and find_spec("django"):
        filters = import_module("django.template.defaultfilters").register.filters
        filters["e2eval_on"] = lambda probe: on(probe)
        filters["e2eval_ran"] = lambda probe: ran(probe)
        filters["e2eval_counted"] = lambda value, probe: ran(probe) or value
        filters["e2eval_blank"] = lambda value, probe: "" if on(probe) else value
