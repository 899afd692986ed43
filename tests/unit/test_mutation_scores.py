"""Verdicts, and the scores of a test, a requirement and a project."""

import pytest

from scoring.model.mutants import Mutant
from scoring.model.observations import Difference
from scoring.model.pairs import MutantRun
from scoring.model.runs import Failure, Run, Step
from scoring.scores.matrix import Matrix, Row


def step(kind):
    return Step(type=kind, text="", line=1)


def failed(kind="then", *, outcome="fail", cause="step", ran=True, **failure):
    details = Failure(cause=cause, message="", step=step(kind) if kind else None, **failure)
    return MutantRun(run=Run(engine="fast", outcome=outcome, seconds=0, failure=details), mutant_ran=ran)


def passed(kind=None, fact="page > p > @text", original="x", *, ran=True):
    seen = [Difference(step=step(kind), fact=fact, original=original, mutated="")] if kind else []
    return MutantRun(run=Run(engine="fast", outcome="pass", seconds=0), mutant_ran=ran, differences=seen)


PAIRS = {
    "K": failed(),
    "i": failed("when"),
    "S": passed("when"),
    "e": passed(),
    "o": passed("given"),
    "t": failed(outcome="timeout", cause="endless_loop"),
    "?": None,
}


def matrix(*rows, equivalent=()):
    """A letter of PAIRS for each mutant; a dot is one that the test does not reach."""
    place = {"operator": "x", "file": "a.js", "start": 0, "end": 1, "line": 1, "original": "", "replacement": ""}
    mutants = [
        Mutant(mutant_id=str(n), suspected_equivalent="why" if n in equivalent else None, **place)
        for n in range(len(rows[0]))
    ]
    return Matrix(mutants, {row: Row("", {str(n): PAIRS[c] for n, c in enumerate(row) if c != "."}) for row in rows})


@pytest.mark.parametrize(
    ("pair", "standing"),
    [
        (failed("then"), "killed_by_check"),
        (failed("given", assertion=True), "incidental_kill"),
        (failed(None, cause="hook", hook="after_scenario"), "killed_by_check"),
        (failed(None, cause="hook", hook="before_step"), "incidental_kill"),
        (failed("when"), "incidental_kill"),
        (failed(outcome="env_error", cause="tab_crashed"), "invalid"),
        (failed(cause="unfinished"), "invalid"),
        (failed(ran=False), "invalid"),
        (passed("when", ran=False), "invalid"),
        (passed("then"), "own_survivor"),
        (passed(), "suspected_equivalent"),
        (passed("given"), "other_survivor"),
        (passed("given", "page > div#app > p[data-testid=cart-total] > b > @class"), "own_survivor"),
        (passed("given", "page > div#app > p > @text"), "other_survivor"),
        (passed("given", "page > p#sum > @text"), "own_survivor"),
        (passed("given", "page > localStorage > theme > @value"), "own_survivor"),
        (passed("given", original="Your cart is empty"), "own_survivor"),
    ],
)
def test_what_a_pair_means_for_its_test(pair, standing):
    assert pair.standing("The app shows cart-total and #sum, keeps 'theme', and says Your cart is empty.") == standing


def test_an_assertion_that_only_guards_the_set_up_catches_nothing():
    assert failed("given", assertion=True).standing("") == "incidental_kill"
    assert failed("when", assertion=True).standing("") == "killed_by_check"


def test_a_tests_score_counts_its_checks_kills_and_its_own_survivors():
    score = matrix("KKKSieot.").test_score("KKKSieot.")
    assert (score.score, score.killed, score.survived) == (75, 3, 1)
    assert score.excluded == {"incidental_kill": 1, "suspected_equivalent": 1, "other_survivor": 1, "timeout": 1}
    assert score.interval[0] < 75 < score.interval[1]


@pytest.mark.parametrize("row", ["KSiii", "KKKK?"])
def test_too_few_or_unfinished_mutants_give_no_score(row):
    assert matrix(row).test_score(row).score is None


def test_a_mutant_that_timed_out_counts_against_no_test():
    assert matrix("KKKS", "...t").test_score("KKKS").score == 100


def test_a_requirement_counts_what_counts_for_any_of_its_tests():
    score = matrix("KSSi.", "SK.e.", "..K.K").requirement_score(["KSSi.", "SK.e."])
    assert (score.killed, score.survived) == (2, 1)


def test_a_project_counts_every_kill_and_all_that_no_test_noticed():
    score = matrix("KiSe.t.K", equivalent=(6, 7)).project_score()
    assert (score.killed, score.survived, score.excluded) == (3, 3, {"suspected_equivalent": 1, "timeout": 1})


def test_a_project_without_a_steady_test_or_a_mutant_is_unknown():
    assert Matrix(matrix("K").mutants, {}).project_score().score is None
    assert matrix("").project_score().score is None
