"""Writes the report of Mutation Testing Elements, which Stryker's viewer and dashboard read."""

from importlib.metadata import version
from pathlib import PurePosixPath

from e2eval.reports.reported import Reported
from scoring.model.pairs import Verdict
from scoring.report.mutants import MutantReport
from scoring.scores.formulas import PASSING_MUTATION_SCORE

LANGUAGES = {
    ".py": "python",
    **dict.fromkeys((".ts", ".tsx", ".mts", ".cts"), "typescript"),
    **dict.fromkeys((".html", ".htm", ".j2", ".jinja", ".jinja2", ".svelte", ".vue"), "html"),
}
STATUSES = {
    Verdict.KILLED: "Killed",
    Verdict.SURVIVED: "Survived",
    Verdict.SKIPPED: "Pending",
    Verdict.TIMEOUT: "Timeout",
    Verdict.INVALID: "RuntimeError",
}


def mutation_elements(reported: Reported) -> dict[str, object] | None:
    files = {
        f"{project}/{file}": {
            "language": LANGUAGES.get(PurePosixPath(file).suffix.lower(), "javascript"),
            "source": content.decode("utf-8-sig", errors="replace"),
            "mutants": [_mutant(project, mutant, content) for mutant in mutants if mutant.file == file],
        }
        for project, mutants in reported.run.mutation_results.items()
        for file, content in reported.projects[project].files.items()
    }
    tests = {
        suite.suite_key: {
            "tests": [
                {"id": test.record_key, "name": test.scenario_title or test.record_key}
                for test in reported.tests_of(suite.suite_key)
            ]
        }
        for suite in reported.run.requirements
    }
    report = {
        "schemaVersion": "2",
        "thresholds": {"high": PASSING_MUTATION_SCORE, "low": 60},
        "framework": {"name": "e2eval", "version": version("e2eval")},
    }
    return {**report, "files": files, "testFiles": tests} if files else None


def _mutant(project: str, mutant: MutantReport, content: bytes) -> dict[str, object]:
    reached_by = [*mutant.killed_by_record_keys, *mutant.survived_record_keys]
    status = STATUSES[mutant.status]
    if mutant.status is Verdict.SURVIVED:
        if mutant.suspected_equivalent:
            status = "Ignored"
        elif not reached_by:
            status = "NoCoverage"
    return {
        "id": f"{project}/{mutant.mutant_id}",
        "mutatorName": mutant.operator,
        "replacement": mutant.replacement,
        "location": {"start": _position(content, mutant.start), "end": _position(content, mutant.end)},
        "status": status,
        "statusReason": mutant.error_summary or mutant.suspected_equivalent or "",
        "coveredBy": reached_by,
        "killedBy": mutant.killed_by_record_keys,
    }


def _position(content: bytes, offset: int) -> dict[str, int]:
    """Columns count from 1, in JavaScript's units."""
    lines = content[:offset].decode("utf-8-sig", errors="replace").split("\n")
    return {"line": len(lines), "column": len(lines[-1].encode("utf-16-le")) // 2 + 1}
