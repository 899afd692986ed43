"""Joins a run's evaluation with the texts that it speaks of."""

import os
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from actors.log.state import State
from actors.planning.lookup import AnswerLookup
from actors.planning.pictures import follow_pictures
from actors.planning.plan import own_tests, projects
from e2eval.reports.patches import current, stored_in
from scoring.model.inventory import Inventory, Test
from scoring.model.pictures import PicturePair
from scoring.report.evaluation import Evaluation
from scoring.report.faults import Occurrence
from scoring.report.fixes import Fix
from scoring.report.guarding import GuardedFile, guarded_files
from scoring.report.mutants import MutantReport
from scoring.report.redundancy import RedundantTest, redundant_tests
from scoring.report.requirements import RequirementReport
from scoring.report.tests import TestReport
from scoring.scores.evidence import ProjectEvidence
from scoring.strengthening.patches import Patch, Strengthening


@dataclass(frozen=True)
class Reported:
    folder: Path
    run: Evaluation
    inventory: Inventory
    projects: dict[str, ProjectEvidence]
    inputs: dict[str, Test]
    """This maps each record key to its test, with no line that only other scenarios use."""
    pictures: dict[tuple[str, str], PicturePair]
    """They are keyed by record key and mutant id."""

    @classmethod
    def of(cls, folder: Path, evaluation: Evaluation, state: State) -> "Reported":
        pictures = follow_pictures(AnswerLookup(state), evaluation)
        return cls(folder, evaluation, state.current.inventory, projects(state), own_tests(state), pictures)

    def name_of(self, record_key: str) -> str:
        """Returns the test's title, or its key if it has none."""
        return self._titles.get(record_key) or record_key

    def missed_by(self, project_id: str, mutant_id: str) -> list[str]:
        """Returns the keys of the tests that should have caught the mutant."""
        return self._missed_by[project_id, mutant_id]

    def tests_of(self, key: str) -> list[TestReport]:
        """Returns the tests of a project or a requirement."""
        return self._tests[key]

    def requirements_of(self, project_id: str) -> list[RequirementReport]:
        return [suite for suite in self.run.requirements if suite.project_id == project_id]

    def fixes_for(self, key: str) -> list[tuple[Fix, Occurrence]]:
        return self._fixes[key]

    def shared_files_of(self, record_key: str) -> dict[str, list[str]]:
        """Returns its project's shared files, unless the lines that the test uses are known."""
        test = self.inputs[record_key]
        if not self._has_whole_files(test):
            return {}
        return self.shared_files.get(test.project_id, {})

    def _has_whole_files(self, test: Test) -> bool:
        return not test.is_record and test.project is self.inventory.by_key[test.record_key].project

    @cached_property
    def shared_files(self) -> dict[str, dict[str, list[str]]]:
        """Gives by project and path the lines of each file that several tests have whole. The page shows it once."""
        users = defaultdict[str, Counter[str]](Counter)
        texts = defaultdict[str, dict[str, str]](dict)
        for test in filter(self._has_whole_files, self.inputs.values()):
            users[test.project_id].update(test.project.files.keys())
            texts[test.project_id] |= test.project.files
        found = defaultdict[str, dict[str, list[str]]](dict)
        for project_id, counts in users.items():
            for path in counts:
                if counts[path] > 1:
                    found[project_id][path] = texts[project_id][path].rstrip().split("\n")
        return dict(found)

    def application_path(self, project_id: str, file: str) -> str:
        """A response that is none of the project's files has only its copy in the run's folder."""
        path = Path(self.inventory.applications[project_id].folder, file)
        read = self.projects[project_id].application
        if read and not path.is_file():
            path = Path(read.folder, file).absolute()
        return _from_here(path)

    @cached_property
    def mutants(self) -> dict[tuple[str, str], MutantReport]:
        """Gives them by project and id."""
        results = self.run.mutation_results.items()
        return {(project_id, mutant.mutant_id): mutant for project_id, mutants in results for mutant in mutants}

    @cached_property
    def guarded(self) -> dict[str, list[GuardedFile]]:
        return {project.project_id: guarded_files(self.run, project) for project in self.run.projects}

    @cached_property
    def redundant(self) -> list[RedundantTest]:
        return redundant_tests(self.run)

    @cached_property
    def strengthening(self) -> Strengthening:
        return stored_in(self.folder)

    @cached_property
    def patches(self) -> dict[str, Patch]:
        return current(self.strengthening, self.run)

    @cached_property
    def _titles(self) -> dict[str, str | None]:
        return {test.record_key: test.scenario_title for test in self.run.tests}

    @cached_property
    def _missed_by(self) -> dict[tuple[str, str], list[str]]:
        found = defaultdict(list)
        for test in self.run.tests:
            for survivor in test.mutation.survivors if test.mutation else ():
                found[test.project_id, survivor.mutant.mutant_id].append(test.record_key)
        return found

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


def _from_here(path: Path) -> str:
    """Returns the path relative to the working folder if it lies there, since other tools look for it so."""
    if path.is_relative_to(Path.cwd()):
        return Path(os.path.relpath(path)).as_posix()
    return path.as_posix()
