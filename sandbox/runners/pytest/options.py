"""Sets aside those of a suite's options that would hide its tests from us, or make their outcome depend on chance."""

from collections.abc import Generator
from tempfile import gettempdir
from typing import Any

import pytest

# Each is set only if pytest or one of the suite's plugins has such an option.
OVERRIDES = {
    # Every chosen test is to run, once and in this process.
    "dist": "no",
    "forked": False,
    "lf": False,
    "maxfail": 0,
    "numprocesses": 0,
    "stepwise": False,
    "tx": [],
    "usepdb": False,
    # The suite keeps the order in which it is written.
    "failedfirst": False,
    "newfirst": False,
    "random_order_enabled": False,
    "randomly_reorganize": False,
    "randomly_seed": 0,
    # Nobody sees what these make.
    "screenshot": "off",
    "slowmo": 0,
    "tbstyle": "no",
    "tracing": "off",
    "video": "off",
}


def our_arguments() -> list[str]:
    return [
        "--continue-on-collection-errors",
        "--no-header",  # it reads the metadata of every plugin
        f"--override-ini=cache_dir={gettempdir()}/pytest_cache",
        "--pythonwarnings=ignore::pytest.PytestAssertRewriteWarning",  # a worker imports the plugins ahead
    ]


class Options:
    """This is a pytest plugin."""

    @pytest.hookimpl(hookwrapper=True)
    def pytest_load_initial_conftests(self, early_config: Any) -> Generator[None, Any, None]:
        """pytest-cov starts at this point. Its tracing would take the place of ours."""
        early_config.known_args_namespace.cov_source = []
        yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_cmdline_main(self, config: Any) -> Generator[None, Any, None]:
        for name, value in OVERRIDES.items():
            if hasattr(config.option, name):
                setattr(config.option, name, value)
        yield

    @pytest.hookimpl(optionalhook=True, tryfirst=True)
    def pytest_timeout_set_timer(self) -> bool:
        """A busy machine must not kill a mutant, so only the job's own timeout applies."""
        return True
