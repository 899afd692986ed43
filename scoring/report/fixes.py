"""What to fix first. A fault that many tests share is one entry."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from scoring.report.faults import Fault, Occurrence
from scoring.reviews import Severity
from scoring.values import Value
from scoring.waivers import Waiver, why_waived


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
    """The gravest first, then the most widely shared. Waived ones come last."""
    groups = defaultdict(list)
    for fault in faults:
        groups[
            fault.rule, fault.severity, fault.likeness, why_waived(waivers, fault.rule, fault.occurrence.key)
        ].append(fault)
    fixes = (
        Fix(
            rule=rule,
            severity=severity,
            advice=alike[0].advice,
            occurrences=tuple(dict.fromkeys(fault.occurrence for fault in alike)),
            waived_because=reason,
        )
        for (rule, severity, _, reason), alike in groups.items()
    )
    return sorted(
        fixes, key=lambda fix: (bool(fix.waived_because), -list(Severity).index(fix.severity), -len(fix.keys))
    )


def first_fixes(fixes: Iterable[Fix], most: int) -> list[Fix]:
    """Less those whose tests an earlier entry already sends the reader to."""
    chosen, named = list[Fix](), set[str]()
    for fix in fixes:
        if len(chosen) < most and not fix.waived_because and not named.issuperset(fix.keys):
            chosen.append(fix)
            named.update(fix.keys)
    return chosen
