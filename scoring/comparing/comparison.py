"""A comparison sets two runs side by side, test by test and as a whole. A gate follows from it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean

from scoring.comparing.baseline import Snapshot, TestSnapshot
from scoring.comparing.changes import Pair, Ruling, Trend, ruling_of
from scoring.comparing.lost_kills import LostKills, lost_kills
from scoring.model.naming import name_some
from scoring.model.values import Value
from scoring.model.waivers import Waiver, why_waived
from scoring.scores.statistics import SIGNIFICANT, bootstrap_interval, fisher_exact, paired_permutation, wilson_interval
from scoring.scores.verdicts import TestVerdict

# A test's id may be its position, so removing one renumbers the next. The surest likeness goes first.
IDENTITIES: tuple[Callable[[TestSnapshot], object], ...] = (
    lambda test: (test.record_key, test.content_digest),
    lambda test: (test.suite_key, test.content_digest, test.title),
    lambda test: (test.record_key, test.title),
    lambda test: (test.suite_key, test.title),
    lambda test: test.record_key,
)
UNCOMPARED = {Trend.NEW, Trend.REMOVED, Trend.NOT_COMPARABLE}


class Rate(Value):
    successes: int
    trials: int
    interval: tuple[float, float]


class TestChange(Value):
    record_key: str
    title: str | None
    verdict: TestVerdict | None = None
    """A removed test has the one that it had."""
    change: Trend
    rule: str
    detail: str
    before: Rate | None = None
    after: Rate | None = None
    p_value: float | None = None
    waived_because: str | None = None

    @property
    def is_significant(self) -> bool:
        return self.p_value is not None and self.p_value < SIGNIFICANT


class OverallChange(Value):
    tests: int
    points: float
    """This is the mean change for each test, from -100 to 100."""
    interval: tuple[float, float] | None
    p_value: float
    is_significant: bool


class Comparison(Value):
    schema_version: int = 1
    complete: bool
    shared_mutants: int
    no_longer_caught: tuple[str, ...]
    """A check of some test killed these shared mutants, and now none does."""
    lost_kills: tuple[LostKills, ...] = ()
    overall: OverallChange | None
    tests: tuple[TestChange, ...]
    """The tests that regressed come first."""

    def gate_failures(self, *, significant_only: bool, on_lost_kills: bool = False) -> list[str]:
        regressed = [test for test in self.tests if test.change is Trend.REGRESSED and not test.waived_because]
        counted = [test.record_key for test in regressed if test.is_significant or not significant_only]
        compared = {test.change for test in self.tests} - UNCOMPARED
        reasons = []
        if not self.complete:
            reasons.append("one of the runs is incomplete")
        if not compared:
            reasons.append("no test can be compared; make both runs with one mode and judge")
        if self.overall is None and compared == {Trend.UNCHANGED}:
            reasons.append("nothing is known of the tests")
        if counted:
            others = " and more" if len(counted) > 3 else ""
            reasons.append(f"{', '.join(counted[:3])}{others} regressed")
        if self.overall and self.overall.is_significant and self.overall.points < 0:
            reasons.append("the suite as a whole is significantly worse")
        gone = [lost.record_key for lost in self.lost_kills if not lost.waived_because]
        if on_lost_kills and gone:
            reasons.append(f"without {name_some(gone)}, some faults are no longer caught")
        return reasons


def compare(base: Snapshot, head: Snapshot, waivers: Sequence[Waiver] = ()) -> Comparison:
    shared = {}
    for project, mutants in head.mutants.items():
        in_base = base.mutants.get(project, {})
        shared[project] = {mutant_id: edit for mutant_id, edit in mutants.items() if mutant_id in in_base}
    matched, removed, new = _matched(base.tests, head.tests)
    changes = [_change(test, Ruling(Trend.REMOVED, "removed", "")) for test in removed]
    changes += [_change(test, Ruling(Trend.NEW, "new", "")) for test in new]
    differences = []
    still_caught = head.caught
    for old, test in matched:
        pair = Pair(
            old,
            test,
            shared.get(test.project_id, {}),
            still_caught[test.project_id],
            has_one_judge=base.judge == head.judge,
            has_all_mutants=_had_all_mutants(base, head, test.project_id),
            is_on_another_version=bool(head.has_another_application_than(base, test.project_id)),
        )
        change = _change(test, ruling_of(pair), [*waivers, *head.waivers])
        changes.append(change)
        if pair.difference is not None and not change.waived_because:
            differences.append(100 * pair.difference)
    lost = {project: caught - still_caught[project] for project, caught in base.caught.items()}
    no_longer_caught = []
    for project, mutants in shared.items():
        no_longer_caught += [edit for mutant_id, edit in mutants.items() if mutant_id in lost.get(project, ())]
    return Comparison(
        complete=base.complete and head.complete,
        shared_mutants=sum(map(len, shared.values())),
        no_longer_caught=tuple(no_longer_caught),
        lost_kills=lost_kills(base, head, matched, removed, [*waivers, *head.waivers]),
        overall=overall_change(differences),
        tests=tuple(sorted(changes, key=lambda found: list(Trend).index(found.change))),
    )


def _had_all_mutants(base: Snapshot, head: Snapshot, project: str) -> bool:
    had_the_same = head.mutants.get(project, {}).keys() <= base.mutants.get(project, {}).keys()
    return project in head.with_all_mutants and (had_the_same or project in base.with_all_mutants)


def overall_change(differences: Sequence[float]) -> OverallChange | None:
    if not differences:
        return None
    p_value = paired_permutation(differences)
    return OverallChange(
        tests=len(differences),
        points=fmean(differences),
        interval=bootstrap_interval(differences, fmean),
        p_value=p_value,
        is_significant=p_value < SIGNIFICANT,
    )


def _matched(
    base: Sequence[TestSnapshot], head: Sequence[TestSnapshot]
) -> tuple[list[tuple[TestSnapshot, TestSnapshot]], list[TestSnapshot], list[TestSnapshot]]:
    """Returns the pairs in the head's order, the removed tests, and the new ones."""
    earlier: dict[str, TestSnapshot] = {}
    unmatched = list(base)
    for identity in IDENTITIES:
        waiting = defaultdict(list)
        for test in unmatched:
            waiting[identity(test)].append(test)
        for test in head:
            if test.record_key not in earlier and waiting[identity(test)]:
                earlier[test.record_key] = waiting[identity(test)].pop(0)
        unmatched = [test for alike in waiting.values() for test in alike]
    pairs = [(earlier[test.record_key], test) for test in head if test.record_key in earlier]
    return pairs, unmatched, [test for test in head if test.record_key not in earlier]


def _change(test: TestSnapshot, ruling: Ruling, waivers: Sequence[Waiver] = ()) -> TestChange:
    rates = [
        Rate(successes=successes, trials=trials, interval=wilson_interval(successes, trials))
        for successes, trials in ruling.rates or ()
    ]
    return TestChange(
        record_key=test.record_key,
        title=test.title,
        verdict=test.verdict,
        change=ruling.change,
        rule=ruling.rule,
        detail=ruling.detail,
        before=rates[0] if rates else None,
        after=rates[1] if rates else None,
        p_value=fisher_exact(*ruling.rates) if ruling.rates else None,
        waived_because=_why_waived(ruling, test, waivers),
    )


def _why_waived(ruling: Ruling, test: TestSnapshot, waivers: Sequence[Waiver]) -> str | None:
    """A waiver of the cause accepts what follows from it: of a check that is taken out, or a test that is skipped."""
    if ruling.change is not Trend.REGRESSED:
        return None
    reasons = (why_waived(waivers, rule, test.record_key) for rule in (ruling.rule, *ruling.follows_from))
    return next(filter(None, reasons), None)
