"""A user's own pytest project."""

import pytest

from e2eval import evaluate
from tests.support import write_files


@pytest.fixture
def read(tmp_path):
    """Gives the report of Basic Mode, and its tests by id."""

    def run(files, path=".", **settings):
        folder = write_files(tmp_path / "shop", files)
        report = evaluate(folder / path, output=tmp_path / "out", mode="basic", **settings)
        return report, {test.test_id: test for test in report.tests}

    return run
