"""A stop is heard while the reports are made, and leaves a run that can be resumed."""

import signal
import threading
from contextlib import nullcontext

import pytest

from e2eval import evaluate, load_evaluation
from e2eval.run import stopping, wiring
from e2eval.settings import load_settings
from tests.bench.shapes import write_project


@pytest.mark.parametrize(
    ("phase", "signals", "has_reports"),
    [
        ("score", [signal.SIGINT], True),
        ("score", [signal.SIGINT, signal.SIGINT], False),
        ("write_reports", [signal.SIGTERM, signal.SIGPROF], False),
    ],
)
def test_a_second_stop_or_the_timer_abandons_the_reports(tmp_path, monkeypatch, phase, signals, has_reports):
    if threading.current_thread() is not threading.main_thread():
        pytest.skip("Only the main thread hears signals.")
    project = write_project(tmp_path / "shop", "scenarios", 1)
    real = getattr(wiring, phase)

    def stopped(*arguments):
        for number in signals:
            signal.raise_signal(number)
        return real(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(stopping, "ECHO_SECONDS", -1)
        patch.setattr(stopping, "SECONDS_FOR_REPORTS", 600)
        patch.setattr(wiring, phase, stopped)
        settings = load_settings({"input": project, "output": tmp_path / "out", "offline": True, "quiet": True})
        with nullcontext() if has_reports else pytest.raises(KeyboardInterrupt):
            assert wiring.run(settings).interrupted
        with pytest.raises(KeyboardInterrupt):
            evaluate(project, output=tmp_path / "from_python", offline=True)

    assert (tmp_path / "out/evaluation.json").exists() == has_reports
    assert (tmp_path / "from_python/evaluation.json").exists()
    evaluate(project, output=tmp_path / "out", offline=True, resume=True)
    assert load_evaluation(tmp_path / "out").complete


def test_tests_that_were_not_analysed_share_one_listing_of_their_files(tmp_path):
    project = write_project(tmp_path / "shop", "scenarios", 3)

    evaluation = evaluate(project, output=tmp_path / "out", offline=True, max_time=0.001)

    assert [test.static_facts for test in evaluation.tests] == [None] * 3
    assert (tmp_path / "out/report.html").read_text().count("def check_total") == 1
