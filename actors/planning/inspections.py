"""Follows an inspection's runs. Those without a mutant differ in time and chance, so neither is taken for a result."""

from dataclasses import replace

from actors.jobs import RunInspection, Trial
from actors.log.events import ControlRan
from actors.planning.browser_runs import BrowserRuns
from actors.planning.lookup import AnswerLookup
from actors.planning.mutant_runs import CLOCK_SHIFT
from actors.planning.projects import follow_project
from sandbox.protocol import Probes
from scoring.model.experiments import Factor, Variation
from scoring.model.extra_work import Inspection
from scoring.model.mutants import MutationPlan
from scoring.model.pairs import ControlRun
from scoring.scores.evidence import TestEvidence
from scoring.strengthening.inspected import InspectionRuns

# Long enough for a clock that shows seconds to move on.
SLOWER = Variation(factor=Factor.PAUSE, value="1.1")
OTHER_SEEDS = [Variation(factor=Factor.CHANCE, value=str(number)) for number in range(1, 7)]
EXTREME_RANDOM_VALUES = (0.000001, 0.999999)


def follow_inspection(lookup: AnswerLookup, inspection: Inspection) -> InspectionRuns | None:
    """Returns None until all runs are in, and where the test does not pass them."""
    test = lookup.started.inventory.by_key[inspection.record_key]
    known = TestEvidence(test, lookup.static(test))
    runs = BrowserRuns(lookup, known)
    project = follow_project(lookup, test.project_id)
    runs.follow()
    plan = project.plan
    if runs.trial is None or known.baseline is None or plan is None:
        return None
    trial = replace(runs.trial, conversation=known.baseline.conversation)
    first = _ask(lookup, trial, plan)
    if first is None or not first.run.passed:
        return None
    others = [_ask(lookup, replace(trial, variation=SLOWER), plan, clock_shift=CLOCK_SHIFT)]
    may_use_random = any(b"random" in content for content in project.files.values())
    if trial.application.is_served:  # its fixtures and libraries may use random numbers too, but each run is costly
        others += [_ask(lookup, replace(trial, variation=OTHER_SEEDS[0]), plan, first_random=EXTREME_RANDOM_VALUES[0])]
    elif may_use_random:
        others += [_ask(lookup, trial, plan, first_random=first_random) for first_random in EXTREME_RANDOM_VALUES]
        others += [_ask(lookup, replace(trial, variation=seed), plan) for seed in OTHER_SEEDS]
    mutated = {
        mutant.mutant_id: _ask(lookup, trial, plan, probe=probe, loop_turns=first.loop_turns)
        for probe, mutant in enumerate(plan.mutants)
        if mutant.mutant_id in inspection.mutant_ids
    }
    if not all([*others, *mutated.values()]):
        return None
    return InspectionRuns(first, list(filter(None, others)), {key: run for key, run in mutated.items() if run})


def _ask(
    lookup: AnswerLookup,
    trial: Trial,
    plan: MutationPlan,
    *,
    clock_shift: float = 0,
    first_random: float | None = None,
    probe: int | None = None,
    loop_turns: int = 0,
) -> ControlRun | None:
    key = lookup.keys.inspection(trial, plan, clock_shift, probe if first_random is None else first_random)
    probes = Probes(active=probe, usual_loop_turns=loop_turns)
    ran = lookup.ask(
        RunInspection(key, lookup.started.start, trial, plan, clock_shift, probes, first_random), ControlRan
    )
    if ran is None:
        return None
    if ran.run.outage:
        lookup.outages.append(str(ran.run.failure))
        return None
    return ran.result
