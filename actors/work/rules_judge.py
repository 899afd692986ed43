"""Runs the rules judge as an actor. It stands in for the five reviewing agents."""

from actors.jobs import ApplyRules
from actors.log.events import Judged
from bus.actor import Actor
from bus.broker import Bus
from scoring.judging.rules import judge_by_rules


class RulesJudge(Actor[ApplyRules]):
    def __init__(self, bus: Bus) -> None:
        super().__init__(bus, ApplyRules, at_once=1)

    async def answer(self, request: ApplyRules) -> Judged:
        return Judged(key=request.key, start=request.start, result=judge_by_rules(request.brief()))
