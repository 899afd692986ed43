"""Writes SARIF 2.1.0, with what GitHub's code scanning requires: one result for each place of each fix."""

import re
from collections import Counter, defaultdict
from importlib.metadata import version

from e2eval.reports import wording
from e2eval.reports.formats.locations import Repository
from e2eval.reports.reported import Reported
from scoring.model.reviews import Severity
from scoring.model.values import digest
from scoring.report.faults import Occurrence
from scoring.report.fixes import Fix
from scoring.report.tests import TestReport

SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
LEVELS = {Severity.CRITICAL: "error", Severity.MAJOR: "warning"}
# GitHub refuses a file with more. The gravest come first.
MOST_RESULTS = 25_000
LONGEST_RULE = 200
GENERAL_HELP = "Each alert ends with its cure. `e2eval explain RUN TEST` shows the evidence."


def sarif(reported: Reported) -> dict[str, object]:
    # GitHub ignores suppressions, and would show a waived finding as an open alert.
    fixes = [fix for fix in reported.run.fixes if not fix.waived_because]
    advice = defaultdict(set)
    for fix in fixes:
        advice[_rule_id(fix)].add(fix.advice)
    repository = Repository(reported)
    seen = Counter[str]()
    tests = {test.record_key: test for test in reported.run.tests}
    places = [(fix, here) for fix in fixes for here in fix.occurrences]
    rules = [_rule(rule_id, cures) for rule_id, cures in advice.items()]
    run = {
        "tool": {"driver": {"name": "e2eval", "version": version("e2eval"), "rules": rules}},
        "invocations": [{"executionSuccessful": reported.run.complete}],
        "columnKind": "utf16CodeUnits",
        "results": [_result(repository, fix, here, tests.get(here.key), seen) for fix, here in places[:MOST_RESULTS]],
    }
    return {"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule_id(fix: Fix) -> str:
    """A model names its own criteria, so one may be long or empty."""
    return wording.printable(fix.rule, LONGEST_RULE).strip() or "finding"


def _rule(rule_id: str, cures: set[str]) -> dict[str, object]:
    title = rule_id.replace("_", " ").strip().capitalize() or "Finding"
    help_text = GENERAL_HELP
    if len(cures) == 1:
        help_text = f"{min(cures)} {GENERAL_HELP}"
    return {
        "id": rule_id,
        "shortDescription": {"text": _plain(title)},
        "fullDescription": {"text": _plain(f"{title}: a weakness that e2eval found in the end-to-end tests.")},
        "help": {"text": _plain(help_text)},
    }


def _result(
    repository: Repository, fix: Fix, here: Occurrence, test: TestReport | None, seen: Counter[str]
) -> dict[str, object]:
    """`seen` counts the fingerprints so far, which keeps equal lines of one test apart."""
    location = repository.locate(here)
    quoted = here.place.quote if here.place else None
    said = [f"{here.key}:", here.problem, here.proof]
    if test:
        said.insert(1, f"{wording.verdict(test)}.")
    if here.place and here.place.file_path and not location.is_exact:
        said.append(f"It is at {here.place.file_path}:{here.place.line_start or 1}.")
    fingerprint = digest(fix.rule, here.key, quoted)
    seen[fingerprint] += 1
    physical = {"artifactLocation": {"uri": repository.uri(location)}, "region": repository.region(location)}
    return {
        "ruleId": _rule_id(fix),
        "level": LEVELS.get(fix.severity, "note"),
        "message": {"text": _plain(" ".join(filter(None, [*said, fix.advice])))},
        "locations": [{"physicalLocation": physical, "logicalLocations": [{"fullyQualifiedName": here.key}]}],
        "partialFingerprints": {
            "e2eval/v1": fingerprint,
            "primaryLocationLineHash": f"{fingerprint[:16]}:{seen[fingerprint]}",  # the only one that GitHub reads
        },
    }


def _plain(text: str) -> str:
    """In a message, brackets make a link and braces a placeholder."""
    escaped = re.sub(r"[\\\[\]]", r"\\\g<0>", wording.printable(text, 2000))
    return re.sub(r"[{}]", r"\g<0>\g<0>", escaped)
