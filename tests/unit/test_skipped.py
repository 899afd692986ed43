"""A scenario that is skipped is not spoken of as failing."""

from xml.etree import ElementTree

import pytest

from actors.log.state import State
from actors.planning.plan import score
from e2eval.reports.formats.junit import junit
from e2eval.reports.reported import Reported
from e2eval.reports.terminal import print_closing_table
from tests.unit.test_fold_and_plan import drive, started


@pytest.mark.parametrize(("outcome", "tag", "fails"), [("skipped", "skipped", False), ("fail", "error", True)])
def test_only_a_failed_run_is_reported_as_failing(tmp_path, capsys, outcome, tag, fails):
    state = State()
    drive(state, started(), lambda _job: outcome)
    evaluation = score(state)
    written = junit(Reported.of(tmp_path, evaluation, state))
    print_closing_table(evaluation, tmp_path)
    said = capsys.readouterr().out

    assert ElementTree.fromstring(written).find(".//testcase")[0].tag == tag
    assert (b"It fails" in written, "It fails" in said, "Causes of failure" in said) == (fails, fails, fails)
