"""A plugin for the plain way. Of a function's parameters, it keeps those that `ONLY_TEST` names as e2eval does."""

import os


def pytest_collection_modifyitems(items):
    wanted = os.environ["ONLY_TEST"].partition("[")[2]
    items[:] = [item for item in items if item.name.partition("[")[2] in (wanted, f"chromium-{wanted}", "chromium]")]
