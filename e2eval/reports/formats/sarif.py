"""SARIF 2.1.0: one result for each place of each fix."""

import re
from importlib.metadata import version
from urllib.parse import quote

from e2eval.reports import wording
from e2eval.reports.reported import Reported
from scoring.report.faults import Occurrence
from scoring.report.fixes import Fix
from scoring.reviews import Severity
from scoring.values import digest

LEVELS = {Severity.CRITICAL: "error", Severity.MAJOR: "warning"}


def sarif(reported: Reported) -> dict[str, object]:
    fixes = reported.run.fixes
    rules = [{"id": rule} for rule in dict.fromkeys(fix.rule for fix in fixes)]
    return {
        "version": "2.1.0",
        "runs": [
            {
                "tool": {"driver": {"name": "e2eval", "version": version("e2eval"), "rules": rules}},
                "invocations": [{"executionSuccessful": reported.run.complete}],
                "results": [_result(reported, fix, here) for fix in fixes for here in fix.occurrences],
            }
        ],
    }


def _result(reported: Reported, fix: Fix, here: Occurrence) -> dict[str, object]:
    path, quoted = reported.path_of(here), here.place.quote if here.place else None
    region = {"startLine": (here.place and here.place.line_start) or 1} | (
        {"snippet": {"text": quoted}} if quoted else {}
    )
    uri = ("file://" if path.startswith("/") else "") + quote(path)
    location = {
        "physicalLocation": {"artifactLocation": {"uri": uri}, "region": region},
        "logicalLocations": [{"fullyQualifiedName": here.key}],
    }
    return {
        "ruleId": fix.rule,
        "level": LEVELS.get(fix.severity, "note"),
        "message": {"text": _plain(" ".join(filter(None, [f"{here.key}:", here.problem, here.proof, fix.advice])))},
        "locations": [location],
        "partialFingerprints": {"e2eval/v1": digest(fix.rule, here.key, quoted)},
        "suppressions": [{"kind": "external", "justification": fix.waived_because}] if fix.waived_because else [],
    }


def _plain(text: str) -> str:
    """In a message, brackets make a link and braces a placeholder."""
    return re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[\\\[\]]", r"\\\g<0>", wording.printable(text, 2000)))
