"""A run's evaluation, with the texts that it speaks of."""

import os
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from actors.planning import projects
from actors.state import State
from scoring.evidence import ProjectEvidence
from scoring.inventory import Inventory, Test
from scoring.report.evaluation import Evaluation
from scoring.report.faults import Occurrence
from scoring.report.fixes import Fix
from scoring.report.requirements import RequirementReport
from scoring.report.tests import TestReport
from scoring.reviews import Field


@dataclass(frozen=True)
class Reported:
    folder: Path
    run: Evaluation
    inventory: Inventory
    projects: dict[str, ProjectEvidence]

    @classmethod
    def of(cls, folder: Path, evaluation: Evaluation, state: State) -> "Reported":
        return cls(folder, evaluation, state.current.inventory, projects(state))

    @cached_property
    def inputs(self) -> dict[str, Test]:
        return {test.record_key: test for test in self.inventory.tests}

    def tests_of(self, key: str) -> list[TestReport]:
        """Of a project or a requirement."""
        return self._tests[key]

    def requirements_of(self, project_id: str) -> list[RequirementReport]:
        return [suite for suite in self.run.requirements if suite.project_id == project_id]

    def fixes_for(self, key: str) -> list[tuple[Fix, Occurrence]]:
        return self._fixes[key]

    def application_path(self, project_id: str, file: str) -> str:
        """From the working folder, where other tools look for it, if it lies there."""
        path = Path(self.inventory.applications[project_id].folder, file)
        return Path(os.path.relpath(path)).as_posix() if path.is_relative_to(Path.cwd()) else path.as_posix()

    def path_of(self, occurrence: Occurrence) -> str:
        """A test's own files are not on disk, so they stand under its key."""
        place, folder = occurrence.place, occurrence.key.replace("::", "/")
        if place and place.file_path and place.field is Field.APPLICATION:
            return self.application_path(occurrence.project_id, place.file_path)
        test = self.inputs.get(occurrence.key)
        return f"{folder}/{(place and place.file_path) or (test.feature_file if test else 'requirement')}"

    @cached_property
    def _tests(self) -> dict[str, list[TestReport]]:
        found = defaultdict(list)
        for test in self.run.tests:
            found[test.project_id].append(test)
            found[test.suite_key].append(test)
        return found

    @cached_property
    def _fixes(self) -> dict[str, list[tuple[Fix, Occurrence]]]:
        found = defaultdict(list)
        for fix in self.run.fixes:
            for occurrence in fix.occurrences:
                found[occurrence.key].append((fix, occurrence))
        return found
