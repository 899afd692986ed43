"""The tests that add nothing, the time that a run has left, and the pictures that may be kept."""

from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from actors.coordinator import Count
from actors.jobs import Lane
from e2eval.run.commentary import estimate_in_words
from e2eval.run.time_left import TimeLeft
from sandbox.worker.scrubbing import scrubbed
from scoring.report.redundancy import redundant_tests
from scoring.scores.verdicts import TestVerdict as Verdict

# For each test, the mutants that it kills, and whether by a check.
KILLS = st.lists(st.dictionaries(st.integers(0, 5), st.booleans()), min_size=1, max_size=6)


def run_with(kills, not_run=(), depends_on=()):
    tests = [
        SimpleNamespace(
            record_key=str(number),
            project_id="shop",
            verdict=Verdict.PARTIAL,
            rank=0,
            mutation=SimpleNamespace(not_run=not_run),
            runtime=SimpleNamespace(duration_seconds=number, depends_on=depends_on),
        )
        for number in range(len(kills))
    ]
    mutants = [SimpleNamespace(mutant_id=mutant_id, kills={}, survived_record_keys=()) for mutant_id in range(6)]
    for number, own in enumerate(kills):
        for mutant_id, by_check in own.items():
            mutants[mutant_id].kills[str(number)] = SimpleNamespace(by_check_of_a_result=by_check)
    return SimpleNamespace(since=None, complete=True, tests=tests, mutation_results={"shop": mutants})


def caught_by(kills):
    return {mutant for own in kills for mutant in own}, {mutant for own in kills for mutant in own if own[mutant]}


@given(KILLS)
def test_no_fault_is_lost_with_all_redundant_tests_and_one_is_with_any_other(kills):
    found = redundant_tests(run_with(kills))
    named = {int(each.test.record_key) for each in found}
    kept = [own for number, own in enumerate(kills) if number not in named]
    assert caught_by(kept) == caught_by(kills)
    assert all(caught_by(kept[:at] + kept[at + 1 :]) != caught_by(kills) for at in range(len(kept)))
    assert named.isdisjoint(int(key) for each in found for key in each.covered_by)


def test_the_slower_twin_is_named_unless_it_is_needed_or_not_fully_known():
    twins = [{1: True}, {1: True}]
    assert [(each.test.record_key, each.covered_by) for each in redundant_tests(run_with(twins))] == [("1", ["0"])]
    assert redundant_tests(run_with(twins, not_run=("2",))) == []
    assert redundant_tests(run_with(twins, depends_on=("0", "1"))) == []


def start(*, is_quick=False):
    return SimpleNamespace(
        scope=SimpleNamespace(is_quick=is_quick, coverage="cdp", since=None),
        mutation=SimpleNamespace(most=None, most_per_project=100),
        inventory=SimpleNamespace(served_application=True),
        extra_work=(),
    )


def test_the_first_estimate_counts_the_mutants_to_come_and_a_long_one_names_the_ways_out():
    lanes = dict.fromkeys(Lane, Count(0, 0)) | {Lane.BASELINES: Count(20, 80)}
    whole, quick = (TimeLeft(start(is_quick=is_quick)).seconds(lanes, 20) for is_quick in (False, True))
    assert whole > 2 * quick > 2 * 60  # the baselines alone would take 60 s more
    assert {"--quick", "--since"} <= set(estimate_in_words(whole, start()).split())
    assert estimate_in_words(42, start()) == "This will take roughly 40 seconds more."


def test_a_page_that_holds_a_secret_is_not_pictured():
    picture = {"image": "AAAA", "box": [0, 0, 1, 1], "text": "Your token is tok-12345678."}
    assert scrubbed({"picture": picture}, ["tok-12345678"]) == {"picture": None}
    assert scrubbed({"picture": picture}, ["another-secret"]) == {"picture": picture}
