"""The two pure views of a state: what to do next, and what it all comes to."""

from actors.events import MutantsPlanned
from actors.jobs import Job
from actors.state import State
from actors.trail import Trail, mutant_planning
from scoring.inventory import Test
from scoring.mutation.mutants import MutationPlan
from scoring.report.evaluation import Evaluation, evaluation_of


def plan(state: State, test: Test) -> list[Job]:
    """The jobs that are ready and unanswered. It goes test by test, so that an answer costs one test's planning."""
    return Trail(state, test).jobs


def plan_ahead(state: State) -> list[Job]:
    """Jobs that need no test's results, and that tests will wait for later."""
    planning = mutant_planning(state.current)
    return [planning] if planning and not state.answer(planning.key, MutantsPlanned) else []


def mutation_plans(state: State) -> dict[str, MutationPlan]:
    planning = mutant_planning(state.current)
    planned = state.answer(planning.key, MutantsPlanned) if planning else None
    return planned.result if planned else {}


def score(state: State) -> Evaluation:
    started = state.current
    evidence = [Trail(state, test).evidence for test in started.inventory.tests]
    return evaluation_of(
        evidence, mutation_plans(state), started.inventory, started.scope, run_id=started.run_id, config=started.config
    )
