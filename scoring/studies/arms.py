"""A study compares its arms. Each difference is paired, over the requirements that both arms have tests for."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations

from scoring.comparing.baseline import snapshot_of
from scoring.comparing.comparison import OverallChange, overall_change
from scoring.comparing.overview import Estimate, mean_estimate, share
from scoring.model.extra_work import Pairing
from scoring.model.inventory import Inventory
from scoring.model.values import Value
from scoring.report.evaluation import Evaluation
from scoring.scores.formulas import mean_of_known
from scoring.studies.pairings import REFERENCE
from scoring.studies.structure import alignment

MEASURES = ("quality", "adequacy", "kills", "alignment")

Measured = dict[str, dict[str, float]]
"""The values are keyed by measure and suite key."""
Choices = Sequence[tuple[Pairing, str | None]]
"""Each pairing comes with the arm that the judge chose, or None for a tie."""


class Arm(Value):
    name: str
    tests: int
    unscored_tests: int
    warnings: tuple[str, ...]
    missing_requirements: tuple[str, ...]
    means: dict[str, Estimate | None]
    told_from_reference: Estimate | None
    """It says how often the judge picked out the reference beside it. Guessing gives 50."""


class Contrast(Value):
    arm: str
    against: str
    differences: dict[str, OverallChange | None]
    win_rate: Estimate | None
    """It is taken over the requirements where the judge preferred either."""
    ties: int


class Study(Value):
    schema_version: int = 1
    complete: bool
    spent_usd: float | None
    arms: tuple[Arm, ...]
    contrasts: tuple[Contrast, ...]
    unanswered: dict[str, int] = {}
    """It counts the pairs that the judge did not decide, by reason."""
    outages: int = 0


def study_of(
    runs: Mapping[str, Evaluation],
    inventories: Mapping[str, Inventory],
    reference: Inventory | None,
    choices: Choices,
    *,
    complete: bool,
) -> Study:
    measured = {name: _measure(run, inventories[name], reference) for name, run in runs.items()}
    all_inventories = list(inventories.values())
    if reference:
        all_inventories.append(reference)
    keys = dict.fromkeys(suite.key for inventory in all_inventories for suite in inventory.suites)
    return Study(
        complete=complete,
        spent_usd=list(runs.values())[-1].accounts.total.cost_usd,
        arms=tuple(
            _arm(name, run, inventories[name], measured[name], list(keys), choices) for name, run in runs.items()
        ),
        contrasts=tuple(_contrast(arm, against, measured, choices) for against, arm in combinations(runs, 2)),
    )


def _measure(run: Evaluation, inventory: Inventory, reference: Inventory | None) -> Measured:
    reference_tests = dict(reference.suites) if reference else {}
    tests = defaultdict(list)
    for test in snapshot_of(run).tests:
        tests[test.suite_key].append(test)
    unfinished = {test.suite_key for test in run.tests if not test.complete}
    # Left out as unknown, these would raise their writer's mean.
    unloadable = {test.record_key for test in run.tests if test.static_facts and test.static_facts.gates}
    found: Measured = {measure: {} for measure in MEASURES}
    for suite, report in zip(inventory.suites, run.requirements, strict=True):
        caught = {mutant for test in tests[suite.key] for mutant in (test.caught or "").split()}
        none_loads = all(test.record_key in unloadable for test in suite.tests)
        values = {
            "quality": mean_of_known(0 if test.record_key in unloadable else test.score for test in tests[suite.key]),
            "adequacy": 0 if none_loads else report.requirement_adequacy_score,
        }
        if run.mutation_results.get(report.project_id):
            values["kills"] = len(caught)
        if suite.key in reference_tests:
            values["alignment"] = alignment(suite.tests, reference_tests[suite.key])
        for measure, value in values.items():
            if value is not None and report.complete and suite.key not in unfinished:
                found[measure][suite.key] = value
    return found


def _arm(
    name: str, run: Evaluation, inventory: Inventory, measured: Measured, keys: list[str], choices: Choices
) -> Arm:
    own = {suite.suite_key for suite in run.requirements}
    picks = _chosen_between(name, REFERENCE, choices)
    return Arm(
        name=name,
        tests=len(run.tests),
        unscored_tests=sum(test.comparable_score is None for test in run.tests),
        warnings=inventory.warnings,
        missing_requirements=tuple(key for key in keys if key not in own),
        means={measure: mean_estimate(list(found.values())) for measure, found in measured.items()},
        told_from_reference=share(picks.count(REFERENCE) + picks.count(None) / 2, len(picks)),
    )


def _contrast(arm: str, against: str, measured: Mapping[str, Measured], choices: Choices) -> Contrast:
    differences = {}
    for measure in MEASURES:
        ours = measured[arm][measure]
        theirs = measured[against][measure]
        differences[measure] = overall_change([value - theirs[key] for key, value in ours.items() if key in theirs])
    picks = _chosen_between(arm, against, choices)
    return Contrast(
        arm=arm,
        against=against,
        differences=differences,
        win_rate=share(picks.count(arm), len(picks) - picks.count(None)),
        ties=picks.count(None),
    )


def _chosen_between(first: str, second: str, choices: Choices) -> list[str | None]:
    return [chosen for pairing, chosen in choices if set(pairing.arms) == {first, second}]
