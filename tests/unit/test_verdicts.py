"""What a test is shown to be worth, and which mutants show it."""

import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st

from e2eval.inputs.requirements import without_a_story
from scoring.model.mutants import Mutant, MutationPlan
from scoring.model.reviews import Status
from scoring.model.runs import Outcome
from scoring.report import mutants, tests
from scoring.scores.choosing import ENOUGH_FOR_A_TEST, ReachedMutants, choose_mutants
from scoring.scores.matrix import Matrix, mutation_score
from scoring.scores.verdicts import Tally
from tests.bench.twins import HARMLESS, WEAKER, twin_of

RANKS = ["not_shown", "blind", "partial", "strong"]
COUNTS = st.integers(0, 12)


@pytest.mark.parametrize(
    ("tally", "verdict"),
    [
        ((4, 1, 0), "strong"),
        ((4, 1, 1), "partial"),
        ((4, 0, 0), "partial"),
        ((7, 2, 0), "partial"),
        ((0, 3, 0), "blind"),
        ((2, 0, 0), "not_shown"),
    ],
)
def test_verdicts(tally, verdict):
    assert Tally(*tally).verdict == verdict


def scored(caught, missed, *, candidates=20, checks=Status.PASS):
    score = mutation_score({"caught": caught, "missed": missed}, "caught", "missed", fewest=3)
    mutation = mutants.TestMutationReport(**dict(score), survivors=())
    mutation = mutation.unless_inconclusive(Matrix([None] * 20, {}, candidates=candidates), checks)
    runtime = tests.RuntimeReport.model_construct(status=Outcome.PASS)
    return tests.TestReport.model_construct(runtime=runtime, mutation=mutation)


def rank_of(caught, missed):
    return scored(caught, missed).rank


def test_a_thin_sample_alone_does_not_make_a_test_blind():
    narrow = scored(0, 9, candidates=2000)
    loose = scored(0, 9, candidates=2000, checks=Status.WARNING)
    assert (narrow.verdict, loose.verdict, scored(0, 9).verdict) == ("not_shown", "blind", "blind")
    assert scored(1, 8, candidates=2000).rank < narrow.rank < loose.rank


def test_too_few_mutants_for_a_verdict_still_order_the_tests_that_are_not_shown():
    assert rank_of(0, 3) < rank_of(2, 0) < rank_of(1, 1) < rank_of(0, 2) == rank_of(0, 0)


@given(COUNTS, COUNTS, st.integers(0, 1), st.integers(0, 1))
def test_losing_a_kill_never_gives_a_better_verdict(caught, missed, in_checked_text, stays_its_own):
    weaker = Tally(caught, missed + stays_its_own, in_checked_text)
    assert RANKS.index(weaker.verdict) <= RANKS.index(Tally(caught + 1, missed, in_checked_text).verdict)


@given(COUNTS, COUNTS, st.integers(0, 1), st.tuples(*[st.integers(0, 4)] * 3))
def test_a_quick_verdict_rests_on_a_catch_and_is_partial_only_after_misses(caught, missed, in_checked_text, left):
    so_far = Tally(caught, missed, in_checked_text)
    if so_far.is_enough(sum(left)):
        assert so_far.verdict in ("strong", "partial")
        at_best = Tally(caught + sum(left), missed, in_checked_text)
        assert missed >= 2 or at_best.verdict == so_far.verdict


def plan_of(size, places):
    edit = {"operator": "", "file": "", "start": 0, "end": 0, "line": 1, "original": "", "replacement": ""}
    pool = [f"m{number}" for number in range(size)]
    return MutationPlan(mutants=[Mutant(mutant_id=name, **edit) for name in pool], pool=pool, places=places)


@given(st.integers(1, 39), st.lists(st.sets(st.integers(0, 39)), max_size=4))
def test_the_cap_is_filled_and_each_test_gets_its_share_of_what_it_reaches(places, reached):
    own = [{f"m{number}" for number in numbers} for numbers in reached]
    chosen = choose_mutants(plan_of(40, places), {str(n): ReachedMutants(each, each) for n, each in enumerate(own)})
    assert len(set(chosen)) == places
    for each in own:
        assert len(each.intersection(chosen)) >= min(len(each), places // len(own), ENOUGH_FOR_A_TEST)


def test_the_server_and_the_page_take_turns():
    plan = plan_of(30, 6)
    on_server = set(plan.pool[20:])
    chosen = choose_mutants(plan, {"test": ReachedMutants(set(plan.pool), set(plan.pool), on_server)})
    assert len(on_server.intersection(chosen)) == 3


def test_what_an_action_reaches_goes_before_what_only_the_set_up_does():
    assert choose_mutants(plan_of(9, 2), {"t": ReachedMutants({"m7", "m8"}, {"m1", "m7", "m8"})}) == ["m7", "m8"]


@pytest.mark.parametrize(
    ("description", "kept"),
    [
        (["As a librarian", "I need a catalogue", "So that I keep track", "of my stock"], ""),
        (
            ["In order to sell more", "As the owner", "I'd like coupons", "A coupon halves the total."],
            "A coupon halves the total.",
        ),
        (["As the user types, the list is filtered."], "As the user types, the list is filtered."),
        (["As a buyer, I want a cart so that I pay once."], ""),
    ],
)
def test_a_user_story_is_no_requirement(description, kept):
    assert without_a_story(description) == kept


@pytest.mark.parametrize("kind", [*WEAKER, *HARMLESS])
def test_only_a_weaker_twin_lets_a_wrong_value_pass(kind):
    class Page:
        driver = property(lambda self: self)
        text = "12.5"

        def find_element(self, *_):
            return self

        def is_displayed(self):
            return True

    code = "@then('it is 12')\ndef total(context):\n    shown = context.driver.text\n    assert shown == '12'\n"
    twin, changed = twin_of(kind, code, {4})
    steps = []
    exec(compile(ast.parse(twin), "twin", "exec"), {"then": lambda _: steps.append})
    assert changed == {4}
    if kind in HARMLESS:
        with pytest.raises(AssertionError):
            steps[0](Page())
    else:
        assert steps[0](Page()) is None
