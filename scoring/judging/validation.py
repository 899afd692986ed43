"""The Evidence Validator (spec 2.4) makes UNKNOWN of whatever does not quote its source."""

import re
from collections.abc import Iterable, Sequence
from typing import TypeVar

from scoring.analysis.narrowing import lines_of
from scoring.analysis.sentences import COMMON_WORDS
from scoring.judging.briefs import Brief, Document
from scoring.model.agents import MOST_BEHAVIORS, Agent, Behavior
from scoring.model.opinions import BehaviorCoverage, Opinion
from scoring.model.reviews import Evidence, Field, Finding, Status

Claim = TypeVar("Claim", Finding, BehaviorCoverage)

COMMENT = re.compile(r"(^|\s)#\s.*|^#.*")
IMPORT = re.compile(r"(from \S+ )?import\b")
# A pass must show the thing that passes. The requirement alone shows only what was wanted.
PROVES_A_PASS = {
    Agent.BDD_TRACEABILITY: Field.GHERKIN,
    Agent.STEP_CODE: Field.STEP_CODE,
    Agent.ORACLE_CRITIC: Field.STEP_CODE,
    Agent.SUITE_COVERAGE: Field.GHERKIN,
}


def validate(opinion: Opinion, brief: Brief) -> Opinion:
    claims: list[Finding | BehaviorCoverage] = [*opinion.findings, *opinion.coverage]
    quotes = [evidence for claim in claims for evidence in claim.evidence] + list(map(_quote_of, opinion.contract))
    located = {evidence: locate(evidence, brief.documents) for evidence in quotes}
    verified = {evidence: found for evidence, found in located.items() if found and _is_meaningful(found.quote or "")}

    def checked(claim: Claim) -> Claim:
        evidence = tuple(verified[quote] for quote in claim.evidence if quote in verified)
        proving = {quote.field for quote in evidence if _is_code(quote, brief)}
        stands = bool(evidence)
        if claim.status is Status.PASS:
            stands = PROVES_A_PASS.get(brief.agent) in proving
        return claim.model_copy(update={"evidence": evidence, "status": claim.status if stands else Status.UNKNOWN})

    said = {coverage.behavior_id: checked(coverage) for coverage in reversed(opinion.coverage)}
    wanted = brief.contract if brief.agent is Agent.SUITE_COVERAGE else ()
    return opinion.model_copy(
        update={
            "findings": tuple(map(checked, opinion.findings)),
            "coverage": tuple(said.get(behavior.behavior_id) or _unanswered(behavior) for behavior in wanted),
            "contract": _numbered(behavior for behavior in opinion.contract if _quote_of(behavior) in verified),
            "quotes_given": len(quotes),
            "quotes_invented": sum(located[quote] is None for quote in quotes),
        }
    )


def locate(evidence: Evidence, documents: Sequence[Document]) -> Evidence | None:
    """Returns the quote as it really stands, with its lines. It must be one span, but case and spacing may differ."""
    quote = (evidence.quote or "").strip()
    # Our own rules know the line, and compiling a pattern for each of their quotes would double their time.
    if evidence.quote and _cited_line(evidence, documents) == quote:
        return evidence
    words = r"\s+".join(map(re.escape, quote.split()))
    if quote[:1].isalpha():  # a span that starts inside a word could turn "invalid" into "valid"
        words = r"(?<![A-Za-z])" + words
    pattern = re.compile(words, re.I)
    found = [
        (document, match[0], document.text.count("\n", 0, match.start()) + 1)
        for document in documents
        if quote and document.field is evidence.field and evidence.file_path in (None, document.path)
        for match in pattern.finditer(document.text)
    ]
    if not found:
        return None
    document, text, line = min(found, key=lambda place: place[2] != evidence.line_start)
    return Evidence(
        field=document.field, quote=text, file_path=document.path, line_start=line, line_end=line + text.count("\n")
    )


def _cited_line(evidence: Evidence, documents: Sequence[Document]) -> str | None:
    """Returns the stripped line at the evidence's own place, if it gives a place that exists."""
    for document in documents:
        if evidence.line_start and (document.field, document.path) == (evidence.field, evidence.file_path):
            lines = lines_of(document.text)[evidence.line_start - 1 : evidence.line_start]
            return lines[0].strip() if lines else None
    return None


def _is_code(quote: Evidence, brief: Brief) -> bool:
    """An import or a comment does nothing, so it cannot show that a test passes."""
    text = quote.quote or ""
    if quote.field is not Field.STEP_CODE or "\n" in text:
        return True
    line = _cited_line(quote, brief.documents) or ""
    comment = COMMENT.search(line)
    return not IMPORT.match(line) and not (comment and text in comment[0])


def _is_meaningful(quote: str) -> bool:
    """Tells whether the quote is more than a word that any text would have."""
    words = re.findall(r"[\u3040-\u9fff]{1,2}|[^\W_]+", quote.lower())
    telling = [word for word in words if word not in COMMON_WORDS]
    return len(telling) >= 2 or (len(telling) == 1 and len(words) >= 3)


def _quote_of(behavior: Behavior) -> Evidence:
    return Evidence(field=Field.REQUIREMENT, quote=behavior.quote)


def _numbered(behaviors: Iterable[Behavior]) -> tuple[Behavior, ...]:
    numbers = range(1, MOST_BEHAVIORS + 1)
    return tuple(b.model_copy(update={"behavior_id": f"B{n}"}) for n, b in zip(numbers, behaviors, strict=False))


def _unanswered(behavior: Behavior) -> BehaviorCoverage:
    return BehaviorCoverage(behavior_id=behavior.behavior_id, status=Status.UNKNOWN, reasoning="No status was given.")
