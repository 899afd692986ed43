"""Under a cap, a project's mutants are chosen once the controls of all its tests have shown what they reach."""

from collections.abc import Callable

from actors.planning.lookup import AnswerLookup
from scoring.model.inventory import Test
from scoring.model.mutants import MutationPlan
from scoring.scores.choosing import ReachedMutants, choose_mutants
from scoring.scores.evidence import TestEvidence

FollowControls = Callable[[AnswerLookup, Test], TestEvidence | None]


def chosen_plan(
    lookup: AnswerLookup, project_id: str, plan: MutationPlan, controlled: FollowControls
) -> MutationPlan | None:
    """Returns None until all controls are in. Each test asks for its own, so waiting for one at a time is enough."""
    derived = lookup.state.derived
    if not plan.pool:
        return plan
    if project_id not in derived.chosen_plans:
        for test in reversed(_tests_of(lookup, project_id)):
            if test.record_key not in derived.reach:
                evidence = controlled(lookup, test)
                if evidence is None:
                    return None
                derived.reach[test.record_key] = _reach_of(evidence)
        derived.chosen_plans[project_id] = plan.with_only(choose_mutants(plan, reach_of_tests(lookup, project_id)))
    return derived.chosen_plans[project_id]


def reach_of_tests(lookup: AnswerLookup, project_id: str) -> dict[str, ReachedMutants]:
    """Returns what each steady test reaches. Ask only once all of a capped project's controls are in."""
    reach = lookup.state.derived.reach
    return {test.record_key: found for test in _tests_of(lookup, project_id) if (found := reach[test.record_key])}


def _tests_of(lookup: AnswerLookup, project_id: str) -> list[Test]:
    return [test for test in lookup.started.inventory.whole.tests if test.project_id == project_id]


def _reach_of(evidence: TestEvidence) -> ReachedMutants | None:
    if not evidence.controls or evidence.why_mutants_do_not_count:
        return None
    controls = evidence.usable_controls
    infected = controls.reached & controls.infected
    return ReachedMutants(infected.intersection(controls.first.in_action), infected, controls.on_server)
