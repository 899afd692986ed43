"""Writes JUnit XML. A test fails if it has a critical finding or a failed run, unless that is waived."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from e2eval.reports import wording
from e2eval.reports.reported import Reported
from scoring.model.reviews import Severity
from scoring.model.runs import Outcome
from scoring.report.tests import TestReport
from scoring.scores.risk import Risk


def junit(reported: Reported) -> bytes:
    root = Element("testsuites", name="e2eval")
    for requirement in reported.run.requirements:
        suite = SubElement(root, "testsuite", name=wording.printable(requirement.suite_key))
        suite.extend([_case(reported, test) for test in reported.tests_of(requirement.suite_key)])
    for counted in (root, *root):
        for name, tag in {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}.items():
            counted.set(name, str(len(counted.findall(f".//{tag}"))))
    indent(root)
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True))


def _case(reported: Reported, test: TestReport) -> Element:
    """XML cannot hold control characters, so every text goes through `printable`."""
    case = Element(
        "testcase",
        classname=wording.printable(test.suite_key),
        name=wording.printable(f"{test.record_key} {test.scenario_title or ''}"),
        time=f"{test.runtime.duration_seconds if test.runtime else 0:.3f}",
    )
    found = [(fix, here) for fix, here in reported.fixes_for(test.record_key) if not fix.waived_because]
    lines = [
        wording.printable(f"{fix.rule} at {wording.place(here)}: {here.problem} {fix.advice}", 2000)
        for fix, here in found
    ]
    cause = test.runtime_trace.failure_attribution.signals[0] if test.runtime_trace else None
    is_skipped = test.runtime is not None and test.runtime.status is Outcome.SKIPPED
    grave = [
        (fix, here)
        for fix, here in found
        if fix.severity is Severity.CRITICAL or (fix.rule == cause and not is_skipped)
    ]
    if grave:
        fix, here = grave[0]
        kind = "failure" if fix.severity is Severity.CRITICAL else "error"
        SubElement(case, kind, type=wording.printable(fix.rule), message=wording.printable(here.problem))
        case[0].text = "\n".join(lines)
    elif is_skipped:
        SubElement(case, "skipped", message="A hook or one of its steps skipped it.")
    elif not test.complete or (test.risk is Risk.UNKNOWN and test.shown_score is None):
        SubElement(case, "skipped", message="There is too little evidence for a verdict.")
    verdict = wording.printable(f"Verdict: {wording.verdict(test)}. {wording.why_that_verdict(test)}", 2000)
    score = f"Score {wording.test_score(test)}, risk {test.risk}."
    SubElement(case, "system-out").text = "\n".join([verdict, score, *lines])
    return case
