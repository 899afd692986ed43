"""Formulas, thresholds, statuses, gates and risk."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.causes.attribution.origins import Origin
from scoring.model.gates import Gate
from scoring.model.reviews import Finding, Review, status_of
from scoring.model.runs import Run
from scoring.runners.behave import ANALYSER
from scoring.scores import formulas
from scoring.scores.evidence import TestEvidence
from scoring.scores.formulas import full_test_quality, scenario_diversity
from scoring.scores.gates import gates_of
from scoring.scores.risk import risk_of
from scoring.scores.statistics import wilson_interval
from tests.support import case, make_test

FORMULAS = [value for value in vars(formulas).values() if isinstance(value, formulas.Formula)]
UNIT = st.floats(0, 1)


def findings(text):
    pairs = (word.split("/") for word in text.split())
    return tuple(Finding(criterion="c", status=status, severity=severity, reasoning="") for status, severity in pairs)


def review(text, dimension="robustness"):
    return Review(agent="a", dimension=dimension, status=status_of(findings(text)), findings=findings(text))


@pytest.mark.parametrize(
    ("formula", "values", "expected"),
    [
        (formulas.BASIC_TEST_QUALITY, [1, 0.5, 0, 1], 52.5),
        (formulas.BASIC_TEST_QUALITY, [None, 1, 0.5, 0], 100 * 42.5 / 70),
        (formulas.BASIC_TEST_QUALITY, [1, 1, None, 1], None),
        (formulas.FULL_TEST_QUALITY, [1, 0.5, 0, 1, 0.4, 0.5], 55),
        (formulas.FULL_TEST_QUALITY, [None, None, None, 1, 0.6, 0.5], 75),
        (formulas.FULL_TEST_QUALITY, [None, None, None, 1, 1, None], None),
        (formulas.BASIC_REQUIREMENT_ADEQUACY, [0.5, 1, 0], 55),
        (formulas.BASIC_REQUIREMENT_ADEQUACY, [1, None, None], None),
        (formulas.FULL_REQUIREMENT_ADEQUACY, [1, 0, 0.5, 1, 0.25, 1], 60),
        (formulas.FULL_REQUIREMENT_ADEQUACY, [1, None, 0, None, None, 1], 60),
        (formulas.FULL_REQUIREMENT_ADEQUACY, [None, None, 1, None, 1, 1], None),
    ],
)
def test_weights_and_thresholds(formula, values, expected):
    assert formula.apply(dict(zip(formula.weights, values, strict=True))).value == pytest.approx(expected)


@given(st.sampled_from(FORMULAS), st.data())
def test_a_score_lies_among_its_known_dimensions_and_rises_with_them(formula, data):
    dimensions = data.draw(st.fixed_dictionaries({name: st.none() | UNIT for name in formula.weights}))
    known = {name: value for name, value in dimensions.items() if value is not None}
    score = formula.apply(dimensions)

    assert sum(formula.weights.values()) == 100
    assert (score.value is None) == (round(100 * score.known_weight) < formula.threshold)
    if score.value is not None:
        assert 100 * min(known.values()) - 1e-9 <= score.value <= 100 * max(known.values()) + 1e-9
        assert formula.apply(known | {data.draw(st.sampled_from(list(known))): 1}).value >= score.value


def test_the_lowest_cap_holds():
    perfect = dict.fromkeys(formulas.FULL_TEST_QUALITY.weights, 1)
    assert [full_test_quality(perfect, [gate]).value for gate in Gate] == [20, 20, 40, 50, 60, 60, 65, 75]
    assert full_test_quality(perfect, [Gate.FLAKY_RUNTIME, Gate.CRITICAL_ORACLE_GAP]).value == 50
    assert full_test_quality({}, list(Gate)).value is None


@pytest.mark.parametrize(
    ("text", "status", "risk"),
    [
        ("FAIL/critical PASS/info", "FAIL", "major"),
        ("FAIL/major FAIL/major", "FAIL", "major"),
        ("FAIL/major PASS/info", "WARNING", "major"),
        ("FAIL/minor PASS/info", "WARNING", "medium"),
        ("WARNING/major PASS/info", "WARNING", "major"),
        ("WARNING/minor PASS/info", "PASS", "medium"),
        ("WARNING/minor", "WARNING", "medium"),
        ("UNKNOWN/critical PASS/info", "PASS", "low"),
        ("UNKNOWN/critical", "UNKNOWN", "unknown"),
        ("", "UNKNOWN", "unknown"),
    ],
)
def test_status_and_risk(text, status, risk):
    assert (review(text).status, risk_of([review(text)], [])) == (status, risk)
    assert risk_of([review(text)], [Gate.FLAKY_RUNTIME]) == "critical"


def test_an_unexplained_failure_is_never_low_risk():
    assert risk_of([review("PASS/info")], [], unexplained=True) == "unknown"


@pytest.mark.parametrize(
    ("outcomes", "origin", "when", "gates"),
    [
        ("fail", Origin.TEST_DEFECT, "pass", ["baseline_test_failed"]),
        ("timeout", Origin.TEST_DEFECT, "pass", ["baseline_test_timeout"]),
        ("fail", Origin.INDETERMINATE, "pass", []),
        ("pass fail", Origin.NO_FAILURE, "time.sleep(1)", ["flaky_runtime"]),
        ("pass fail", Origin.NO_FAILURE, "pass", []),
        ("pass env_error", Origin.NO_FAILURE, "time.sleep(1)", []),
    ],
)
def test_runtime_gates_need_a_fault_of_the_tests_own(outcomes, origin, when, gates):
    test = make_test(*case(when=when))
    baseline, *repeats = (Run(engine="plain", outcome=outcome, seconds=1) for outcome in outcomes.split())
    assert gates_of(TestEvidence(test, ANALYSER.verify(test), baseline=baseline, repeats=repeats), [], origin) == gates


def test_only_a_critical_failure_of_the_oracle_is_a_gap():
    evidence = TestEvidence(make_test(*case()))
    assert gates_of(evidence, [review("FAIL/critical", "oracle_strength")], None) == ["critical_oracle_gap"]
    assert gates_of(evidence, [review("FAIL/major FAIL/major", "oracle_strength"), review("FAIL/critical")], None) == []


def test_diversity_counts_labels_without_case():
    assert scenario_diversity(["Edge", "edge", "Error", None]) == pytest.approx(2 / 3)
    assert scenario_diversity("abcd") == 1
    assert scenario_diversity([None]) is None


def test_wilson_interval():
    assert wilson_interval(8, 10) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert wilson_interval(0, 5) == pytest.approx((0, 0.4345), abs=1e-4)
