"""Finds and samples the mutants of a run's applications."""

from anyio import to_thread

from actors.events import MutantsPlanned
from actors.jobs import PlanMutants
from bus.actor import Actor
from bus.broker import Bus
from sandbox.mutation.sampling import plan_mutants


class MutationGenerator(Actor[PlanMutants]):
    def __init__(self, bus: Bus) -> None:
        super().__init__(bus, PlanMutants, at_once=1)

    async def answer(self, request: PlanMutants) -> MutantsPlanned:
        plans = await to_thread.run_sync(plan_mutants, request.applications, request.policy)
        return MutantsPlanned(key=request.key, start=request.start, result=plans)
