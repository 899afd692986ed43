"""A test's `source_grounding` review follows from its selectors."""

import re
from collections.abc import Sequence

from scoring.causes.grounding.selectors import Ground, GroundedSelector
from scoring.model.inventory import Test
from scoring.model.reviews import Evidence, Field, Finding, Review, Severity, Status
from scoring.model.source import name_of

# The first of these grounds that any selector has decides the review.
VERDICTS = {
    Ground.INVENTED: (
        Status.FAIL,
        Severity.MAJOR,
        "is neither in the source nor in any page that the run saw, and the requirement does not name it",
        "Use a locator that the application has; a check that this one is absent can never fail.",
    ),
    Ground.REQUIRED_BUT_ABSENT: (
        Status.UNKNOWN,
        Severity.INFO,
        "is named by the requirement, but the application does not have it",
        "Add it to the application, or correct the requirement.",
    ),
    Ground.UNRESOLVED: (Status.WARNING, Severity.INFO, "was not seen, though a script might make it", None),
}


def grounding_review(test: Test, selectors: Sequence[GroundedSelector]) -> Review:
    findings = [
        Finding(
            criterion=ground,
            status=status,
            severity=severity,
            reasoning=f"`{anchor}` {why}.",
            suggested_fix=fix,
            evidence=(first_mention(test, name_of(anchor)),),
        )
        for ground, (status, severity, why, fix) in VERDICTS.items()
        for anchor in dict.fromkeys(s.anchor or s.selector for s in selectors if s.ground is ground)
    ]
    known = [selector for selector in selectors if selector.ground is not Ground.UNCHECKABLE]
    if known and not findings:
        places = dict.fromkeys((name_of(s.anchor), s.place) for s in known if s.anchor and s.place)
        findings.append(
            Finding(
                criterion="grounded",
                status=Status.PASS,
                severity=Severity.INFO,
                reasoning=f"All {len(known)} selectors that can be checked are in the source or the page.",
                evidence=tuple(Evidence.at(Field.APPLICATION, place, name) for name, place in places),
            )
        )
    return Review(
        agent="selector_grounding",
        dimension="source_grounding",
        status=findings[0].status if findings else Status.UNKNOWN,
        record_key=test.record_key,
        findings=tuple(findings),
    )


def first_mention(test: Test, name: str) -> Evidence:
    """Looks in the step code, then in the Gherkin. A name that is put together at run time is only in the trace."""
    files = sorted(test.project.files.items(), key=lambda file: file[0] == test.file)
    lines = [(path, number, line) for path, text in files for number, line in enumerate(text.split("\n"), 1)]
    mentions = [(path, number, line) for path, number, line in lines if name and name in line]
    as_a_word = [mention for mention in mentions if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", mention[2])]
    if mentions:
        path, number, line = (as_a_word or mentions)[0]
        field = Field.GHERKIN if path == test.file and test.has_gherkin else Field.STEP_CODE
        return Evidence(field=field, quote=line.strip(), file_path=path, line_start=number, line_end=number)
    return Evidence(field=Field.RUNTIME, quote=name)
