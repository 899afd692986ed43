"""The list of fixes says what to fix first. A fault that many tests share is one entry."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from scoring.model.reviews import Severity
from scoring.model.values import Value
from scoring.model.waivers import Waiver, why_waived
from scoring.report.faults import Fault, FixKind, Occurrence
from scoring.scores.dynamic.overruling import OF_WORDS

MOST_OF_A_KIND = 3
ONLY_IF_THERE_IS_ROOM = (FixKind.UNTESTED_CODE, FixKind.HABIT)
# Where one of these matters, a surviving mutant shows it.
MERE_HINTS = (*OF_WORDS, "loose_containment")


class Fix(Value):
    rule: str
    severity: Severity
    advice: str
    occurrences: tuple[Occurrence, ...]
    waived_because: str | None
    kind: FixKind | None = None
    """Release 0.1 did not say."""
    subject: str | None = None
    """It names the function or file of the application that the fix is about."""

    @property
    def example(self) -> Occurrence:
        return self.occurrences[0]

    @property
    def keys(self) -> list[str]:
        return list(dict.fromkeys(occurrence.key for occurrence in self.occurrences))


def fixes_of(faults: Iterable[Fault], waivers: Sequence[Waiver]) -> list[Fix]:
    """They are in the order of their kinds, and then the gravest and the most common first. Waived ones come last."""
    groups = defaultdict(list)
    for fault in faults:
        reason = why_waived(waivers, fault.rule, fault.occurrence.key)
        groups[fault.rule, fault.severity, fault.likeness, reason].append(fault)
    ranks = {}
    for (rule, severity, _, reason), alike in groups.items():
        kind = min((fault.kind for fault in alike), key=list(FixKind).index)
        fix = Fix(
            rule=rule,
            severity=severity,
            advice=alike[0].advice,
            occurrences=tuple(dict.fromkeys(fault.occurrence for fault in alike)),
            waived_because=reason,
            kind=kind,
            subject=alike[0].subject,
        )
        weight = len({occurrence.place for occurrence in fix.occurrences}) if fix.subject else len(fix.keys)
        gravity = list(Severity).index(severity)
        ranks[fix] = (bool(reason), not alike[0].blocks_the_run, list(FixKind).index(kind), -gravity, -weight)
    return sorted(ranks, key=ranks.__getitem__)


def first_fixes(fixes: Iterable[Fix], most: int) -> list[Fix]:
    """Returns the first fixes, each about another test or function. No one kind crowds the others out."""
    distinct: list[Fix] = []
    named: set[object] = set()
    for fix in (fix for fix in fixes if fix.rule not in MERE_HINTS):
        about: set[object] = {(fix.example.project_id, fix.subject)} if fix.subject else set(fix.keys)
        if not fix.waived_because and not named.issuperset(about) and not named.issuperset(fix.keys):
            distinct.append(fix)
            named |= about
    seen = Counter[FixKind | None]()
    urgent = []
    others = []
    for fix in distinct:
        seen[fix.kind] += 1
        if fix.kind and (seen[fix.kind] > MOST_OF_A_KIND or fix.kind in ONLY_IF_THERE_IS_ROOM):
            others.append(fix)
        else:
            urgent.append(fix)
    return sorted([*urgent, *others][:most], key=distinct.index)
