"""The list of fixes says what to fix first. A fault that many tests share is one entry."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from scoring.model.reviews import Severity
from scoring.model.values import Value
from scoring.model.waivers import Waiver, why_waived
from scoring.report.faults import Fault, Occurrence


class Fix(Value):
    rule: str
    severity: Severity
    advice: str
    occurrences: tuple[Occurrence, ...]
    waived_because: str | None

    @property
    def example(self) -> Occurrence:
        return self.occurrences[0]

    @property
    def keys(self) -> list[str]:
        return list(dict.fromkeys(occurrence.key for occurrence in self.occurrences))


def fixes_of(faults: Iterable[Fault], waivers: Sequence[Waiver]) -> list[Fix]:
    """What keeps tests from running comes first, then the gravest and the most widely shared. Waived ones come last."""
    groups = defaultdict(list)
    for fault in faults:
        reason = why_waived(waivers, fault.rule, fault.occurrence.key)
        groups[fault.rule, fault.severity, fault.likeness, reason].append(fault)
    ranks = {}
    for (rule, severity, _, reason), alike in groups.items():
        fix = Fix(
            rule=rule,
            severity=severity,
            advice=alike[0].advice,
            occurrences=tuple(dict.fromkeys(fault.occurrence for fault in alike)),
            waived_because=reason,
        )
        ranks[fix] = (bool(reason), not alike[0].blocks_the_run, -list(Severity).index(severity), -len(fix.keys))
    return sorted(ranks, key=ranks.__getitem__)


def first_fixes(fixes: Iterable[Fix], most: int) -> list[Fix]:
    """Returns the first fixes, less those whose tests an earlier entry already sends the reader to."""
    chosen: list[Fix] = []
    named: set[str] = set()
    for fix in fixes:
        is_of_the_application = fix.example.key == fix.example.project_id
        is_new = is_of_the_application or not named.issuperset(fix.keys)
        if len(chosen) < most and not fix.waived_because and is_new:
            chosen.append(fix)
            named.update(fix.keys)
    return chosen
