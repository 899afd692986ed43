"""Defines what a rule is, and how a list of rules is applied."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from scoring.model.data_flow import DataFlow
from scoring.model.reviews import Evidence, Finding, Severity, Status

S = TypeVar("S")


class Said(NamedTuple):
    reasoning: str
    evidence: Iterable[Evidence | None]
    fix: str | None = None
    """It stands in for the rule's own, where this case has a better one."""


@dataclass(frozen=True)
class Rule(Generic[S]):
    name: str
    status: Status
    severity: Severity
    applies: Callable[[S], Said | None]
    fix: str | None
    example: tuple[str, str]
    """These two texts set the rule off. Its list explains what they are, and the tests run each."""

    def finding(self, subject: S) -> Finding | None:
        said = self.applies(subject)
        if said is None:
            return None
        return Finding(
            criterion=self.name,
            status=self.status,
            severity=self.severity,
            reasoning=said.reasoning,
            suggested_fix=said.fix or self.fix,
            evidence=tuple(dict.fromkeys(filter(None, said.evidence))),
        )


class Rules(list[Rule[S]]):
    """Holds rules in order of precedence."""

    def add(
        self, status: Status, severity: Severity, *, example: tuple[str, str], fix: str | None = None
    ) -> Callable[[Callable[[S], Said | None]], None]:
        return lambda applies: self.append(Rule(applies.__name__, status, severity, applies, fix, example))

    def first(self, subjects: Sequence[S]) -> list[Finding]:
        """Returns, for each subject, the finding of the first rule that applies."""
        findings = []
        for subject in subjects:
            for rule in self:
                if finding := rule.finding(subject):
                    findings.append(finding)
                    break
        return findings


def passing_only_if_all_is_known(findings: Sequence[Finding], flow: DataFlow) -> tuple[Finding, ...]:
    """A part of a scenario that passes does not pass the whole. Code promises no result beyond those that it checks."""
    is_unsure = flow.has_gherkin and any(finding.status is Status.UNKNOWN for finding in findings)
    return tuple(finding for finding in findings if not (is_unsure and finding.status is Status.PASS))
