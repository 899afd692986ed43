"""Telling a mutant's effect from what differs between any two runs."""

from hypothesis import given
from hypothesis import strategies as st

from scoring.model.observations import Observation
from scoring.model.reference import Reference
from scoring.model.runs import Step

TOTAL, CLOCK = "page > p#total > @text", "page > p#clock > @text"


def run(*changes):
    types = ["given", "when", "then"]
    return [Observation(step=Step(type=t, text=t, line=1), changes=c) for t, c in zip(types, changes, strict=False)]


def differences(first, second, mutated):
    return [(d.step.type, d.fact, d.original, d.mutated) for d in Reference(first, second).differences(mutated)]


def test_a_difference_belongs_to_the_step_where_it_first_shows():
    usual = run({TOTAL: "0"}, {TOTAL: "43"}, {})
    assert differences(usual, usual, run({TOTAL: "0"}, {TOTAL: "48"}, {})) == [("when", TOTAL, "43", "48")]
    assert differences(usual, usual, run({TOTAL: "1"}, {TOTAL: "44"}, {})) == [("given", TOTAL, "0", "1")]
    assert differences(usual, usual, run({TOTAL: "0"}, {TOTAL: None}, {})) == [("when", TOTAL, "43", None)]


def test_what_differs_between_unmutated_runs_is_left_out_at_every_step():
    first, second = (run({CLOCK: "1"}, {CLOCK: time, TOTAL: "3"}) for time in "23")
    assert differences(first, second, run({CLOCK: "8"}, {CLOCK: "9", TOTAL: "4"})) == [("when", TOTAL, "3", "4")]


def test_generated_ids_are_noise_but_their_steady_neighbours_are_not():
    def with_row(name, total):
        return run({}, {f"page > li#{name} > @text": "Tea", TOTAL: total})

    assert differences(with_row("a", "3"), with_row("b", "3"), with_row("c", "4")) == [("when", TOTAL, "3", "4")]


def test_a_run_that_stopped_early_still_teaches_noise():
    first, cut_short, again = run({CLOCK: "1"}, {TOTAL: "3"}), run({CLOCK: "2"}), run({CLOCK: "1"}, {TOTAL: "4"})
    assert Reference(first, cut_short, again).differences(run({CLOCK: "7"}, {TOTAL: "8"})) == ()


def test_no_named_difference_is_lost_among_many():
    usual = run({f"page > li {n} > @text": f"Row {n}" for n in range(50)} | {TOTAL: "3"})
    assert ("given", TOTAL, "3", None) in differences(usual, usual, run({}))


@given(st.lists(st.dictionaries(st.sampled_from([TOTAL, CLOCK]), st.none() | st.text("ab")), max_size=3), st.data())
def test_neither_unmutated_run_differs_from_the_reference(changes, data):
    first, second = run(*changes), run(*data.draw(st.permutations(changes)))
    assert differences(first, second, first) == differences(first, second, second) == []
