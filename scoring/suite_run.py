"""The suite's own run: all selected scenarios once, in their order, on one server.

It says which tests exist, since a hook may fill an Outline's Examples, and how each ends when the team runs them.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from scoring.inventory import HookRow, Inventory, ScenarioPlace, Test
from scoring.naming import name_some, row_id
from scoring.runs import Failure, Outcome, Run
from scoring.static.outlines import outlines_in, values_of
from scoring.values import Value

ROWS_LEFT_OUT = (
    "a hook changes the Outline's Examples, and only some of its written rows are selected, "
    "so the rows that the hook makes were left out. Select the whole Outline."
)


class ScenarioRun(Value):
    """A scenario that the runner had, and how it ended."""

    place: ScenarioPlace
    values: dict[str, str] = {}
    """The cells of an Outline's row, by their headings."""
    outcome: Outcome | None = None
    """None if it was not chosen, or the run stopped before its end."""
    failure: Failure | None = None


class SuiteRun(Value):
    run: Run
    """It passes if the runner came to its end, however the scenarios ended."""
    scenarios: tuple[ScenarioRun, ...] = ()

    @cached_property
    def by_place(self) -> dict[ScenarioPlace, ScenarioRun]:
        return {scenario.place: scenario for scenario in self.scenarios}

    @cached_property
    def rows(self) -> dict[ScenarioPlace, list[dict[str, str]]]:
        """The rows that each Outline had when its turn came."""
        rows = defaultdict(list)
        for place, scenario in self.by_place.items():
            if place.row is not None:
                rows[place.whole].append(scenario.values)
        return dict(rows)

    def ended_before(self, place: ScenarioPlace) -> tuple[ScenarioPlace, ...]:
        places = [found for found, scenario in self.by_place.items() if scenario.outcome]
        return tuple(places[: places.index(place)])


class SuiteOrder:
    """Where the selected tests of a Behave project stand in it."""

    def __init__(self, tests: Sequence[Test]) -> None:
        self._tests = [test for test in tests if test.line is not None and not test.task]
        self._written: dict[ScenarioPlace, list[dict[str, str]]] = {}
        self._outline_names: dict[ScenarioPlace, str] = {}
        self._row_places: dict[tuple[str, int], ScenarioPlace] = {}
        for file, project in {test.feature_file: test.behave_project for test in self._tests}.items():
            for line, outline in outlines_in(project.files[file], project.language).items():
                whole = ScenarioPlace(file=file, line=line)
                self._written[whole] = [values_of(row) for row in outline.scenarios]
                self._outline_names[whole] = outline.name
                for number, row in enumerate(outline.scenarios):
                    self._row_places[file, row.line] = ScenarioPlace(file=file, line=line, row=number)
        self._rows_of: dict[ScenarioPlace, list[Test]] = defaultdict(list)
        for test in self._tests:
            if (place := self.place_of(test)) and place.whole in self._written:
                self._rows_of[place.whole].append(test)

    def place_of(self, test: Test) -> ScenarioPlace | None:
        """None for a test that is everything in its file."""
        if test.line is None:
            return None
        if test.row:
            return ScenarioPlace(file=test.feature_file, line=test.line, row=test.row.number)
        return self._place_at(test.feature_file, test.line)

    def earlier_in_its_file(self, test: Test) -> tuple[ScenarioPlace, ...]:
        return tuple(self._place_at(test.feature_file, line) for line in test.earlier_lines)

    @cached_property
    def record_keys(self) -> dict[ScenarioPlace | None, str]:
        return {self.place_of(test): test.record_key for test in self._tests}

    @cached_property
    def chosen(self) -> tuple[ScenarioPlace, ...]:
        """What the suite's own run takes. An Outline with all its rows selected goes in whole."""
        whole = {outline for outline in self._rows_of if self._is_wholly_selected(outline)}
        places = (place for place in self.record_keys if place)
        return tuple(dict.fromkeys(place.whole if place.whole in whole else place for place in places))

    @property
    def needs_a_run(self) -> bool:
        """One plain scenario has no order, and no rows to find."""
        return len(self._tests) > 1 or bool(self._rows_of)

    def awaits_its_rows(self, test: Test, suite: SuiteRun | None) -> bool:
        """Whether the test may yet be replaced by the rows that a hook makes."""
        place = self.place_of(test)
        if place is None or test.row or place.whole not in self._written:
            return False
        if suite is None or not self._written[place.whole]:
            return True
        return self._is_changed(place.whole, suite)

    def with_real_rows(self, inventory: Inventory, suite: SuiteRun) -> Inventory | None:
        """The inventory with the rows that hooks made in place of the written ones. None if nothing changes."""
        replacements: dict[str, list[Test]] = {}
        warnings = []
        for outline, tests in self._rows_of.items():
            stayed_empty = tests[0].has_no_rows and suite.run.passed
            needs_replacing = stayed_empty or self._is_changed(outline, suite)
            if tests[0].row or not needs_replacing:
                continue
            replacements |= {test.record_key: [] for test in tests}
            replacements[tests[0].record_key] = self._real_rows(outline, suite.rows.get(outline, []))
            if not self._is_wholly_selected(outline):
                warnings.append(f"{name_some([test.record_key for test in tests])}: {ROWS_LEFT_OUT}")
        tests = [new for test in inventory.tests for new in replacements.get(test.record_key, [test])]
        if not replacements or not tests:
            return None
        changes = {"tests": _with_distinct_ids(tests), "warnings": (*inventory.warnings, *warnings)}
        return Inventory(**dict(inventory) | changes)

    def _real_rows(self, outline: ScenarioPlace, rows: list[dict[str, str]]) -> list[Test]:
        tests, written = self._rows_of[outline], self._written[outline]
        wanted = rows
        if not self._is_wholly_selected(outline):
            wanted = [written[place.row] for place in map(self.place_of, tests) if place and place.row is not None]
        cells = [list(values.values()) for values in rows]
        return [
            tests[0].model_copy(
                update={
                    "test_id": row_id(self._outline_names[outline], cells[number], cells),
                    "line": outline.line,
                    "row": HookRow(number=number, among=len(rows), values=values),
                    "has_no_rows": False,
                }
            )
            for number, values in enumerate(rows)
            if values in wanted
        ]

    def _is_changed(self, outline: ScenarioPlace, suite: SuiteRun) -> bool:
        return outline in suite.rows and suite.rows[outline] != self._written[outline]

    def _is_wholly_selected(self, outline: ScenarioPlace) -> bool:
        tests = self._rows_of[outline]
        if tests[0].row:
            return len(tests) == tests[0].row.among
        return len(tests) >= len(self._written[outline])

    def _place_at(self, file: str, line: int) -> ScenarioPlace:
        return self._row_places.get((file, line)) or ScenarioPlace(file=file, line=line)


def _with_distinct_ids(tests: Sequence[Test]) -> list[Test]:
    distinct: dict[str, Test] = {}
    for test in tests:
        renamed, number = test, 1
        while renamed.record_key in distinct:
            number += 1
            renamed = test.model_copy(update={"test_id": f"{test.test_id}~{number}"})
        distinct[renamed.record_key] = renamed
    return list(distinct.values())
