"""The suite's own run takes all selected scenarios once, in their order, on one server.

It says which tests exist, since a hook may fill an Outline's Examples, and how each ends when the team runs them.
"""

from collections import defaultdict
from functools import cached_property

from scoring.model.inventory import ScenarioPlace
from scoring.model.runs import Failure, Outcome, Run
from scoring.model.values import Value


class ScenarioRun(Value):
    """This records a scenario that the runner had, and how it ended."""

    place: ScenarioPlace
    values: dict[str, str] = {}
    """These are the cells of an Outline's row, by their headings."""
    table: int | None = None
    """This is the line of the row's Examples."""
    outcome: Outcome | None = None
    """It is None if the scenario was not chosen, or the run stopped before its end."""
    failure: Failure | None = None


class SuiteRun(Value):
    run: Run
    """It passes if the runner came to its end, however the scenarios ended."""
    scenarios: tuple[ScenarioRun, ...] = ()

    @cached_property
    def by_place(self) -> dict[ScenarioPlace, ScenarioRun]:
        return {scenario.place: scenario for scenario in self.scenarios}

    @cached_property
    def rows(self) -> dict[ScenarioPlace, list[ScenarioRun]]:
        """Returns the rows that each Outline had when its turn came."""
        rows = defaultdict(list)
        for place, scenario in self.by_place.items():
            if place.row is not None:
                rows[place.whole].append(scenario)
        return dict(rows)

    @property
    def seconds_per_scenario(self) -> float:
        return self.run.seconds / max(1, sum(scenario.outcome is not None for scenario in self.scenarios))

    def ended_before(self, place: ScenarioPlace) -> tuple[ScenarioPlace, ...]:
        places = [found for found, scenario in self.by_place.items() if scenario.outcome]
        return tuple(places[: places.index(place)])
