"""Finds and samples the mutants of a run's applications."""

from anyio import to_thread

from actors.jobs import PlanMutants
from actors.log.events import MutantsPlanned
from bus.actor import Actor
from bus.broker import Bus
from sandbox.targets.sampling import plan_mutants


class MutationGenerator(Actor[PlanMutants]):
    def __init__(self, bus: Bus) -> None:
        super().__init__(bus, PlanMutants, at_once=1)

    async def answer(self, request: PlanMutants) -> MutantsPlanned:
        plans = await to_thread.run_sync(
            plan_mutants, request.applications, request.policy, request.survey, request.folder
        )
        return MutantsPlanned(key=request.key, start=request.start, result=plans)
