import gc

import pytest
from hypothesis import HealthCheck, settings

from tests.remembering import remember_in

gc.set_threshold(20_000, 20)  # as in the command

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def shared_overhead(tmp_path_factory):
    remember_in(tmp_path_factory.mktemp("remembered"))
    gc.freeze()  # else each full collection walks all the modules and tests again


@pytest.fixture
def no_trial_start(monkeypatch):
    """Runs in this process do not first try the application in a worker of its own. Their jobs still start it."""
    monkeypatch.setattr("e2eval.run.wiring.require_the_application", lambda *_: [])


@pytest.fixture(autouse=True)
def no_pictures(monkeypatch):
    """They cost each weak test two more runs. Shared fixtures and whole commands still take them."""
    monkeypatch.setattr("e2eval.run.wiring.picture_jobs", None)


@pytest.fixture
def anyio_backend():
    return "asyncio"


def pytest_configure(config):
    config.addinivalue_line("markers", "project(files, *cases, description): what the `report` fixture evaluates")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a run or a browser go to one process, so that it starts once."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group("reports" if item.path.parent.name == "reports" else item.path.stem))
