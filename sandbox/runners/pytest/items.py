"""Tracks which of pytest's items a job runs, and how those before the job's own one ended."""

import os
from pathlib import Path
from typing import Any

from ...protocol import FailureData, ScenarioPlaceData, ScenarioRunData

# pytest-playwright gives every test this parameter. It says nothing here, so the name does without it.
BROWSER_PARAMETER = "browser_name"
OUR_BROWSER = "chromium"


def file_of(place: ScenarioPlaceData) -> str:
    """Returns the module that pytest collects the test from, which need not be where it is written."""
    return (place["node"] or "").partition("::")[0]


class Items:
    def __init__(self, project: Path, earlier: list[ScenarioPlaceData], own: ScenarioPlaceData | None) -> None:
        self._project = project
        self._earlier = {place["node"]: place for place in earlier}
        self._own = own
        self._noted: dict[str | None, ScenarioRunData] = {}
        self.own_item: Any = None

    @property
    def files(self) -> list[str]:
        places = [*self._earlier.values(), *filter(None, [self._own])]
        return list(dict.fromkeys(map(file_of, places)))

    @property
    def noted(self) -> list[ScenarioRunData]:
        """Lists the earlier tests in pytest's order. One that has not ended has no outcome."""
        return list(self._noted.values())

    def choose(self, items: list[Any]) -> list[Any]:
        """Returns the items to run. A name without parameters stands for all of them, or for the first if it is own."""
        named = {self._name_of(item): item for item in items}
        if self._own:
            own = self._own["node"] or ""
            of_its_function = (item for name, item in named.items() if _function_of(name) == own)
            self.own_item = named.get(own) or next(of_its_function, None)
        chosen = []
        for name, item in named.items():
            asked = self._earlier.get(name)
            if self._own is None:  # the tests before an own one have their real names
                asked = asked or self._earlier.get(_function_of(name))
            if asked and item is not self.own_item:
                self._noted[name] = ScenarioRunData(place={**asked, "node": name})
                chosen.append(item)
        if self.own_item:
            chosen.append(self.own_item)
        return chosen

    def note_ending(self, item: Any, outcome: str, failure: FailureData | None) -> None:
        self._noted[self._name_of(item)].update({"outcome": outcome, "failure": failure})

    def note_uncollected(self, file: Path, outcome: str, failure: FailureData) -> bool:
        """The tests in that file or folder end so. Returns whether the job's own test is among them."""
        for name, place in self._earlier.items():
            if (self._project / file_of(place)).is_relative_to(file):
                self._noted[name] = ScenarioRunData(place=place, outcome=outcome, failure=failure)
        return self._own is not None and (self._project / file_of(self._own)).is_relative_to(file)

    def _name_of(self, item: Any) -> str:
        """pytest's own names start at its root folder, and ours at the project's."""
        file = Path(os.path.relpath(item.path, self._project)).as_posix()
        name: str = item.nodeid.partition("::")[2]
        function, _, parameters = name.partition("[")
        if hasattr(item, "callspec") and item.callspec.params.get(BROWSER_PARAMETER) == OUR_BROWSER:
            others = f"-{parameters[:-1]}-".replace(f"-{OUR_BROWSER}-", "-", 1)[1:-1]
            name = f"{function}[{others}]" if len(item.callspec.params) > 1 else function
        return f"{file}::{name}"


def _function_of(name: str) -> str:
    """Returns the name without its parameters."""
    file, _, function = name.partition("::")
    return f"{file}::{function.partition('[')[0]}"
