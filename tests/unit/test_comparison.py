from random import Random

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from scoring.comparing.baseline import Snapshot
from scoring.comparing.comparison import compare
from scoring.model.waivers import Waiver
from scoring.scores.statistics import fisher_exact, paired_permutation, wilson_interval

RATES = st.integers(1, 60).flatmap(lambda trials: st.tuples(st.integers(0, trials), st.just(trials)))
MUTANTS = "a b c d e f g h"


@given(RATES, RATES)
def test_wilson_and_fisher_match_scipy(first, second):
    table = [[successes, trials - successes] for successes, trials in (first, second)]
    assert fisher_exact(first, second) == pytest.approx(stats.fisher_exact(table).pvalue)
    assert wilson_interval(*first) == pytest.approx(tuple(stats.binomtest(*first).proportion_ci(method="wilson")))


@pytest.mark.parametrize(("size", "tolerance"), [(2, 1e-9), (7, 1e-9), (13, 1e-9), (16, 0.015)])
def test_the_permutation_test_matches_scipy(size, tolerance):
    dice = Random(size)
    differences = [dice.randint(-5, 8) / 10 for _ in range(size)]
    exact = stats.permutation_test((differences,), numpy.mean, permutation_type="samples", n_resamples=numpy.inf)
    assert paired_permutation(differences) == pytest.approx(exact.pvalue, abs=tolerance)


def run(*tests, judge="rules", mutants=MUTANTS, **more):
    usual = {"suite_key": "p::1", "project_id": "p", "content_digest": "", "score": 80, "basic_score": 80, "gates": []}
    usual |= {"checks": 2, "passes": 1, "attempts": 1, "caught": "a b", "missed": "c"}
    return Snapshot(
        format="e2eval-baseline",
        version=1,
        complete=True,
        judge=judge,
        tests=[usual | {"record_key": f"p::1::{n}", "title": str(n)} | test for n, test in enumerate(tests)],
        mutants={"p": {name: name for name in mutants.split()}},
        waivers=[],
        **more,
    )


EDITED, READ = {"content_digest": "new"}, {"attempts": 0, "passes": 0, "caught": None}


@pytest.mark.parametrize(
    ("before", "after", "rule"),
    [
        ({}, {}, "unchanged"),
        ({}, {"passes": 0, "caught": None}, "now_fails"),
        ({"passes": 0, "caught": None}, {}, "now_passes"),
        ({"passes": 3, "attempts": 3}, {"passes": 2, "attempts": 3, "caught": None}, "flaky"),
        ({"passes": 10, "attempts": 10}, {"passes": 2, "attempts": 10, "caught": None}, "now_fails"),
        ({}, EDITED | {"caught": "a"}, "catches_less"),
        ({}, EDITED | {"caught": "a b c"}, "catches_more"),
        ({}, EDITED | {"basic_score": 70}, "unchanged"),
        ({}, {"caught": "a"}, "kills_vary"),
        ({"caught": MUTANTS}, {"caught": ""}, "catches_less"),
        ({}, EDITED | {"gates": ["critical_oracle_gap"]}, "new_gate"),
        (READ, READ | EDITED | {"basic_score": 70}, "scores_less"),
        (READ, READ | {"basic_score": 70}, "unchanged"),
        (READ, READ | EDITED | {"checks": 1}, "fewer_checks"),
        ({}, EDITED | {"checks": 1}, "fewer_checks"),
        ({}, EDITED | {"caught": "a", "not_run": "b"}, "unchanged"),
        ({}, READ, "not_run"),
        ({}, READ | EDITED, "kills_not_shown"),
        ({}, EDITED | {"caught": "c d"}, "catches_less"),
        ({}, EDITED | {"passes": 1, "attempts": 3, "caught": None}, "now_flaky"),
    ],
)
def test_what_became_of_a_test(before, after, rule):
    assert compare(run(before), run(after)).tests[0].rule == rule


WHOLE = {"with_all_mutants": ["p"]}


def test_a_check_may_go_only_if_the_test_faced_all_its_mutants_and_lost_no_kill():
    def rule(base, **after):
        return compare(base, run(EDITED | {"checks": 1} | after, {"caught": "b"}, **WHOLE)).tests[0].rule

    assert rule(run({}, {"caught": "b"})) == "unchanged"
    assert rule(run({}, {"caught": "b"}), caught="a c") == "fewer_checks"
    assert rule(run({}, {"caught": "b"}), not_run="d") == "fewer_checks"
    assert rule(run({}, {"caught": "b"}, mutants="a b c")) == "fewer_checks"


@pytest.mark.parametrize(
    ("head", "fails"),
    [
        (run({}), True),
        (run({}, {"passes": 0, "caught": None}), True),
        (run({}, mutants="a b"), True),
        (run({}, mutants="a b", **WHOLE), False),
        (run({}, mutants="a b", with_caught_mutants=["p"]), False),
        (run({}, mutants="a b", unjudged={"p": "d"}, **WHOLE), True),
        (run(EDITED | {"caught": "a b d"}), False),
    ],
)
def test_losing_the_only_test_that_caught_a_fault_fails_unless_its_code_is_gone(head, fails):
    base = run({}, {"caught": "a d"})

    def failures(*waivers):
        found = compare(base, head, [Waiver(finding=name, reason="Meant.") for name in ("now_fails", *waivers)])
        return found.gate_failures(significant_only=False, on_lost_kills=True)

    assert bool(failures()) is fails
    assert failures("lost_kills") == []


def test_only_shared_mutants_count():
    assert compare(run({}), run(EDITED | {"caught": "a x"}, mutants="a c x")).tests[0].change == "unchanged"


@pytest.mark.parametrize(("score", "said"), [(40, "fails"), (None, "fails or is skipped")])
def test_a_test_that_may_be_skipped_is_not_said_to_fail(score, said):
    found = compare(run({}), run({"passes": 0, "caught": None, "score": score}))
    assert found.tests[0].detail == f"It passed, and now {said}."
    assert found.gate_failures(significant_only=False)


def test_another_judge_hides_reviews_but_not_failures():
    found = compare(run({}, {}), run({"passes": 0}, EDITED | {"basic_score": 0}, judge="model:m"))
    assert [test.change for test in found.tests] == ["regressed", "not_comparable"]
    assert compare(run(READ), run(READ, judge="none")).gate_failures(significant_only=False)
    assert compare(run({}), run(READ)).gate_failures(significant_only=False)


def test_removing_a_test_that_renumbers_the_rest_regresses_none():
    weak = {"title": "weak", "content_digest": "w", "caught": ""}
    found = compare(run({}, weak), run(weak, {"title": "other", "record_key": "p::1::9", "caught": "a"}))
    assert [(test.title, test.change) for test in found.tests] == [
        ("other", "new"),
        ("0", "removed"),
        ("weak", "unchanged"),
    ]
    assert found.no_longer_caught == ("b",)


def test_the_overall_test_fires_about_one_time_in_twenty_on_noise_and_sees_a_real_drop():
    dice = Random(0)

    def fires(before, after):
        differences = [sum((dice.random() < after) - (dice.random() < before) for _ in range(5)) for _ in range(12)]
        return paired_permutation(differences) < 0.05

    assert sum(fires(0.7, 0.7) for _ in range(600)) <= 36
    assert sum(fires(0.9, 0.4) for _ in range(50)) >= 47
