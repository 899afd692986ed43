"""Works out the order in which Behave runs the selected scenarios, and the rows that hooks add to Outlines."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from scoring.analysis.steps.outlines import outlines_in, tables_of, values_of
from scoring.model.inventory import HookRow, Inventory, ScenarioPlace, Test, with_distinct_ids
from scoring.model.naming import name_some, row_ids
from scoring.model.runs import Failure
from scoring.model.suite_run import ScenarioRun, SuiteRun
from scoring.runners.base import SuiteOrder

# Alone, their failure is the test's. In the suite's own run, Behave may hold it against no scenario.
HOOKS_BEYOND_A_SCENARIO = ("after_all", "after_feature", "after_rule", "after_tag", "cleanup")
ROWS_LEFT_OUT = (
    "a hook changes the Outline's Examples, and only some of its written rows are selected, "
    "so the rows that the hook makes were left out. Select whole tables."
)


class BehaveOrder(SuiteOrder):
    """Says where the selected tests of a Behave project stand in it."""

    def __init__(self, tests: Sequence[Test]) -> None:
        self._tests = [test for test in tests if test.line is not None]
        self._written: dict[ScenarioPlace, list[dict[str, str]]] = {}
        self._outlines: dict[ScenarioPlace, Any] = {}
        self._row_places: dict[tuple[str, int], ScenarioPlace] = {}
        for file, project in {test.file: test.project for test in self._tests}.items():
            for line, outline in outlines_in(project.files[file], project.language).items():
                whole = ScenarioPlace(file=file, line=line)
                self._written[whole] = [values_of(row) for row in outline.scenarios]
                self._outlines[whole] = outline
                for number, row in enumerate(outline.scenarios):
                    self._row_places[file, row.line] = ScenarioPlace(file=file, line=line, row=number)
        self._rows_of: dict[ScenarioPlace, list[Test]] = defaultdict(list)
        for test in self._tests:
            place = self.place_of(test)
            if place and place.whole in self._written:
                self._rows_of[place.whole].append(test)

    def place_of(self, test: Test) -> ScenarioPlace | None:
        if test.line is None:
            return None
        if test.row:
            return ScenarioPlace(file=test.file, line=test.line, row=test.row.number)
        return self._place_at(test.file, test.line)

    def earlier_in_its_file(self, test: Test) -> tuple[ScenarioPlace, ...]:
        return tuple(self._place_at(test.file, line) for line in test.earlier_lines)

    @cached_property
    def record_keys(self) -> dict[ScenarioPlace | None, str]:
        return {self.place_of(test): test.record_key for test in self._tests}

    @cached_property
    def chosen(self) -> tuple[ScenarioPlace, ...]:
        """Returns what the suite's own run takes. An Outline or a table with all its rows selected goes in whole."""
        chosen: dict[ScenarioPlace, None] = {}
        for place in dict.fromkeys(place.whole for place in self.record_keys if place):
            chosen |= dict.fromkeys(self._chosen_of.get(place, [place]))
        return tuple(chosen)

    @cached_property
    def _chosen_of(self) -> dict[ScenarioPlace, list[ScenarioPlace]]:
        return {outline: self._chosen_in(outline) for outline in self._rows_of}

    def _chosen_in(self, outline: ScenarioPlace) -> list[ScenarioPlace]:
        tests = self._rows_of[outline]
        rows = {place.row: place for place in map(self.place_of, tests) if place and place.row is not None}
        if tests[0].row:
            if len(rows) == tests[0].row.among:
                return [outline]
            return list(rows.values())
        tables = tables_of(self._outlines[outline])
        whole_tables = [line for test in tests for line in test.empty_tables]
        whole_tables += [line for line, numbers in tables.items() if numbers and rows.keys() >= set(numbers)]
        if len(whole_tables) == len(tables):
            return [outline]
        in_whole_tables = {number for line in whole_tables for number in tables[line]}
        single_rows = [place for number, place in rows.items() if number not in in_whole_tables]
        return [*(ScenarioPlace(file=outline.file, line=line) for line in whole_tables), *single_rows]

    @property
    def needs_a_run(self) -> bool:
        """One plain scenario has no order, and no rows to find."""
        return len(self._tests) > 1 or bool(self._rows_of)

    def may_pass_despite(self, failure: Failure) -> bool:
        return failure.hook in HOOKS_BEYOND_A_SCENARIO

    def awaits_its_rows(self, test: Test, suite: SuiteRun | None) -> bool:
        """Says whether the test may yet be replaced by the rows that a hook makes."""
        place = self.place_of(test)
        if place is None or test.row or place.whole not in self._written:
            return False
        if suite is None or test.has_no_rows:
            return True
        return self._is_changed(place.whole, suite)

    def with_real_rows(self, inventory: Inventory, suite: SuiteRun) -> Inventory | None:
        """Returns the inventory with the rows that hooks made in place of the written ones, or None if none changes."""
        replacements: dict[str, list[Test]] = {}
        warnings = []
        for outline, tests in self._rows_of.items():
            if tests[0].row:
                continue
            if self._is_changed(outline, suite):
                replacements |= {test.record_key: [] for test in tests}
                replacements[tests[0].record_key] = self._real_rows(outline, suite.rows[outline])
                if any(place.row is not None for place in self._chosen_of[outline]):
                    warnings.append(f"{name_some([test.record_key for test in tests])}: {ROWS_LEFT_OUT}")
            elif suite.run.passed:
                replacements |= {test.record_key: [] for test in tests if test.has_no_rows}
        tests = [new for test in inventory.tests for new in replacements.get(test.record_key, [test])]
        if not replacements or not tests:
            return None
        return inventory.changed(tests=with_distinct_ids(tests), warnings=(*inventory.warnings, *warnings))

    def _real_rows(self, outline: ScenarioPlace, rows: list[ScenarioRun]) -> list[Test]:
        """Returns tests for the chosen tables' rows, and for rows that equal a written row chosen by itself."""
        chosen = self._chosen_of[outline]
        tables = {place.line for place in chosen if place.row is None}
        single_rows = [self._written[outline][place.row] for place in chosen if place.row is not None]
        ids = row_ids(self._outlines[outline].name, [list(row.values.values()) for row in rows])
        tests = []
        for number, row in enumerate(rows):
            if outline.line in tables or row.table in tables or row.values in single_rows:
                changes = {
                    "test_id": ids[number],
                    "line": outline.line,
                    "row": HookRow(number=number, among=len(rows), values=row.values),
                    "empty_tables": (),
                }
                tests.append(self._rows_of[outline][0].model_copy(update=changes))
        return tests

    def _is_changed(self, outline: ScenarioPlace, suite: SuiteRun) -> bool:
        return outline in suite.rows and [row.values for row in suite.rows[outline]] != self._written[outline]

    def _place_at(self, file: str, line: int) -> ScenarioPlace:
        return self._row_places.get((file, line)) or ScenarioPlace(file=file, line=line)
