"""Finds the faults that go uncaught because the only tests that caught them are removed or skipped."""

from collections.abc import Sequence

from scoring.comparing.baseline import Snapshot, TestSnapshot
from scoring.model.values import Value
from scoring.model.waivers import Waiver, why_waived

RULE = "lost_kills"


class LostKills(Value):
    record_key: str
    title: str | None
    faults: tuple[str, ...]
    waived_because: str | None


def lost_kills(
    base: Snapshot,
    head: Snapshot,
    matched: Sequence[tuple[TestSnapshot, TestSnapshot]],
    removed: Sequence[TestSnapshot],
    waivers: Sequence[Waiver],
) -> list[LostKills]:
    """A mutant that the later run lacks is lost too, unless its code is known to be gone or a kept test caught it."""
    gone = [*removed, *(old for old, new in matched if not new.passes)]
    caught_by_kept = {(old.project_id, each) for old, new in matched if new.passes for each in _caught_by(old)}
    caught_now = head.caught
    found = []
    for test in gone:
        project = test.project_id
        faults = []
        for mutant_id in _caught_by(test):
            if mutant_id in head.mutants.get(project, {}):
                is_lost = mutant_id not in caught_now[project]
            else:
                is_lost = (project, mutant_id) not in caught_by_kept and not _is_gone(mutant_id, project, base, head)
            if is_lost:
                faults.append(base.mutants.get(project, {}).get(mutant_id, mutant_id))
        if faults:
            reason = why_waived(waivers, RULE, test.record_key)
            found.append(LostKills(record_key=test.record_key, title=test.title, faults=faults, waived_because=reason))
    return found


def _is_gone(mutant_id: str, project: str, base: Snapshot, head: Snapshot) -> bool:
    """A served application's mutants also vanish with the only test that opened their page."""
    would_have_it = project in (*head.with_all_mutants, *head.with_caught_mutants)
    may_have_changed = head.has_another_application_than(base, project) is not False
    return would_have_it and may_have_changed and mutant_id not in head.unjudged.get(project, "").split()


def _caught_by(test: TestSnapshot) -> list[str]:
    return (test.caught or "").split()
