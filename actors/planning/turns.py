"""With `--since`, tests face the mutants in turns, and a mutant that is killed meets no later turn.

The edited tests have the first turn. Then come the tests that run most of the changed code, in turns of doubling size.
The order follows from the log, so which pairs are run never depends on which job happened to end first.
"""

from collections.abc import Callable, Iterator

from actors.planning.first_runs import first_runs_of
from actors.planning.lookup import AnswerLookup
from actors.planning.sources import ask_survey_run
from scoring.model.changes import Change, ChangedLines, changed_line_among
from scoring.model.coverage import CoverageRun
from scoring.model.inventory import Test
from scoring.model.mutants import Mutant
from scoring.model.pairs import Verdict
from scoring.model.sources import ProjectSources
from scoring.scores.evidence import ProjectEvidence, TestEvidence


def killed_in_earlier_turns(
    lookup: AnswerLookup, test: Test, project: ProjectEvidence, finished: Callable[[Test], TestEvidence | None]
) -> frozenset[str] | None:
    """Returns None until those turns are over, which is when `finished` gives the evidence for each of their tests."""
    known = lookup.state.derived.kills
    killed: frozenset[str] = frozenset()
    for turn in _turns_of(lookup, test.project_id, project):
        if any(member.record_key == test.record_key for member in turn):
            break
        for earlier in turn:
            if earlier.record_key not in known:
                evidence = finished(earlier)
                if evidence is None:
                    return None
                known[earlier.record_key] = _kills_in(evidence)
            killed |= known[earlier.record_key]
    return killed


def _kills_in(evidence: TestEvidence) -> frozenset[str]:
    row = evidence.row
    pairs = row.pairs if row else {}
    return frozenset(mutant_id for mutant_id, pair in pairs.items() if pair and pair.verdict is Verdict.KILLED)


def _turns_of(lookup: AnswerLookup, project_id: str, project: ProjectEvidence) -> list[list[Test]]:
    """Ask this only once the project has its plan, and so its survey."""
    known = lookup.state.derived.turns
    if project_id not in known:
        change = lookup.started.scope.since
        assert change
        known[project_id] = list(_turns(lookup, project_id, project, change))
    return known[project_id]


def may_run(lookup: AnswerLookup, test: Test, project: ProjectEvidence, mutant: Mutant) -> bool:
    """Says False only where the survey shows that the test never ran the mutant's file, or its function."""
    run = _survey_run(lookup, test, project)
    change = lookup.started.scope.since
    if not (run and change and mutant.target and project.survey) or mutant.file in run.run_by_build:
        return True
    if mutant.file not in run.covered:
        return False
    lines = change.lines[test.project_id][mutant.file]
    line = changed_line_among(lines, mutant.line, mutant.last_line)
    head = lines[line] if line else None
    if head is None:
        return True
    units = enumerate(project.survey.sources.files[mutant.file].units)
    functions = {position for position, unit in units if unit.kind == "function" and head.holds(unit.line)}
    return not functions or not functions.isdisjoint(run.covered[mutant.file])


def _turns(lookup: AnswerLookup, project_id: str, project: ProjectEvidence, change: Change) -> Iterator[list[Test]]:
    def breadth(test: Test) -> tuple[int, int]:
        run = _survey_run(lookup, test, project)
        if run is None or project.survey is None:
            return 0, 0
        changed = _changed_units_in(run, project.survey.sources, change.lines.get(project_id, {}))
        return changed, sum(map(len, run.covered.values()))

    tests = [test for test in lookup.started.inventory.tests if test.project_id == project_id]
    yield [test for test in tests if test.record_key in change.edited_tests]
    waiting = sorted((test for test in tests if test.record_key not in change.edited_tests), key=breadth, reverse=True)
    size = 1
    while waiting:
        yield waiting[:size]
        waiting = waiting[size:]
        size *= 2


def _changed_units_in(run: CoverageRun, sources: ProjectSources, lines: ChangedLines) -> int:
    count = 0
    for path in lines.keys() & sources.files.keys():
        units = sources.files[path].units
        count += sum(units[position].line in lines[path] for position in run.covered.get(path, ()))
    return count


def _survey_run(lookup: AnswerLookup, test: Test, project: ProjectEvidence) -> CoverageRun | None:
    """Returns the test's run in the survey, if it passed there."""
    if project.survey is None or project.application is None or test.has_no_rows:
        return None
    first_runs = first_runs_of(lookup, test)
    asked = ask_survey_run(lookup, first_runs, project.application, project.survey.sources) if first_runs else None
    run = asked[1] if asked else None
    return run if run and run.run.passed else None
