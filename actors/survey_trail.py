"""The runs of a survey. Those without a mutant differ in time and chance, so that neither is taken for a result."""

from dataclasses import replace

from actors.asking import Asker
from actors.browser_trail import CLOCK_SHIFT, BrowserTrail
from actors.events import ControlRan
from actors.jobs import RunSurvey, Trial
from actors.project_trail import follow_project
from sandbox.runner.protocol import Probes
from scoring.evidence import TestEvidence
from scoring.experiments import Factor, Variation
from scoring.mutation.mutants import MutationPlan
from scoring.mutation.pairs import ControlRun
from scoring.strengthening.errands import Survey
from scoring.strengthening.surveyed import SurveyRuns

# Long enough for a clock that shows seconds to move on.
SLOWER = Variation(factor=Factor.PAUSE, value="1.1")
OTHER_SEEDS = [Variation(factor=Factor.CHANCE, value=str(number)) for number in range(1, 7)]
BOTH_ENDS = (0.000001, 0.999999)


def follow_survey(asker: Asker, survey: Survey) -> SurveyRuns | None:
    """None until all are in, and where the test does not pass them."""
    test = asker.started.inventory.by_key[survey.record_key]
    trail, project = BrowserTrail(asker, TestEvidence(test, asker.static(test))), follow_project(asker, test.project_id)
    trail.follow()
    trial, plan = trail.trial, project.plan
    if not (trial and plan and (first := _ask(asker, trial, plan)) and first.run.passed):
        return None
    others = [_ask(asker, replace(trial, variation=SLOWER), plan, clock_shift=CLOCK_SHIFT)]
    if any(b"random" in content for content in project.files.values()):
        others += [_ask(asker, replace(trial, variation=seed), plan) for seed in OTHER_SEEDS]
        others += [_ask(asker, trial, plan, luck=luck) for luck in BOTH_ENDS]
    mutated = {
        mutant.mutant_id: _ask(asker, trial, plan, probe=probe, loop_turns=first.loop_turns)
        for probe, mutant in enumerate(plan.mutants)
        if mutant.mutant_id in survey.mutant_ids
    }
    if not all([*others, *mutated.values()]):
        return None
    return SurveyRuns(first, list(filter(None, others)), {key: run for key, run in mutated.items() if run})


def _ask(
    asker: Asker,
    trial: Trial,
    plan: MutationPlan,
    *,
    clock_shift: float = 0,
    luck: float | None = None,
    probe: int | None = None,
    loop_turns: int = 0,
) -> ControlRun | None:
    key = asker.keys.survey(trial, plan, clock_shift, probe if luck is None else luck)
    probes = Probes(active=probe, usual_loop_turns=loop_turns)
    ran = asker.ask(RunSurvey(key, asker.started.start, trial, plan, clock_shift, probes, luck), ControlRan)
    if ran and ran.run.outage:
        asker.outages.append(str(ran.run.failure))
    return ran.result if ran and not ran.run.outage else None
