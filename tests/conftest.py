import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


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
