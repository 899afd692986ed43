"""Tracks which of Behave's scenarios a job runs, and how those before the job's own one ended."""

import os
from pathlib import Path
from typing import Any

from ...protocol import FailureData, ScenarioPlaceData, ScenarioRunData, StepData
from ..failures import failure_of

OUTCOMES = {"passed": "pass", "skipped": "skipped", "untested": "skipped"}


class Scenarios:
    def __init__(self, project: Path) -> None:
        self._project = project
        self._rows: dict[int, ScenarioPlaceData] = {}
        self._noted: dict[tuple[str, int, int | None], ScenarioRunData] = {}

    @property
    def noted(self) -> list[ScenarioRunData]:
        """Lists the scenarios in the order in which Behave came to them."""
        return list(self._noted.values())

    def file_of(self, part: Any) -> str:
        return Path(os.path.relpath(self._project / part.filename, self._project)).as_posix()

    def place_of(self, scenario: Any) -> ScenarioPlaceData:
        """A row is known by its position, since one that a hook has made has no line of its own."""
        if row := self._rows.get(id(scenario)):
            return row
        return ScenarioPlaceData(file=self.file_of(scenario), line=scenario.line, row=None, node=None)

    def note_rows(self, outline: Any) -> None:
        tables = {id(row): examples.line for examples in outline.examples for row in examples.table or ()}
        for number, scenario in enumerate(outline.scenarios):
            self._rows[id(scenario)] = ScenarioPlaceData(
                file=self.file_of(outline), line=outline.line, row=number, node=None
            )
            cells = zip(scenario._row.headings, scenario._row.cells, strict=False)
            self._entry(scenario)["values"] = {str(heading): str(cell) for heading, cell in cells}
            self._entry(scenario)["table"] = tables.get(id(scenario._row))

    def is_among(self, scenario: Any, chosen: list[ScenarioPlaceData]) -> bool:
        """A row is chosen by itself, with its Examples or with its Outline."""
        place = self.place_of(scenario)
        if place in chosen or place["row"] is None:
            return place in chosen
        lines = place["line"], self._entry(scenario).get("table")
        return any({**place, "line": line, "row": None} in chosen for line in lines)

    def note_ending(self, scenario: Any) -> None:
        """Where the suite tries a scenario again, the last attempt stands."""
        entry = self._entry(scenario)
        entry["outcome"] = OUTCOMES.get(scenario.status.name, "fail")
        entry["failure"] = self._failure_of(scenario) if entry["outcome"] == "fail" else None

    def _entry(self, scenario: Any) -> ScenarioRunData:
        place = self.place_of(scenario)
        return self._noted.setdefault((place["file"], place["line"], place["row"]), ScenarioRunData(place=place))

    def _failure_of(self, scenario: Any) -> FailureData:
        for step in scenario.all_steps:
            written = StepData(type=step.step_type, text=step.name, line=step.line)
            if step.exception:
                return failure_of("step", step.exception, self._project, written, None)
            if step.status.name == "undefined":
                return {"cause": "undefined_step", "message": "No definition matches.", "step": written}
        return {"cause": "hook", "message": "A hook failed."}
