"""Foresees which survivors the mended checks and the new waits will kill, so that no assertion is added for those."""

from collections.abc import Iterator, Sequence
from functools import partial

from scoring.model.data_flow import Check
from scoring.strengthening.changes import Change, ChangeKind
from scoring.strengthening.inspected import InspectedTest
from scoring.strengthening.pages.queries import Aspect, Query
from scoring.strengthening.phrasing import subject_of
from scoring.strengthening.wanted import Wanted


def killed_by_mends(test: InspectedTest, mends: Sequence[Change], candidates: Sequence[Wanted]) -> set[str]:
    """A mended check that expects a value of an element kills what an assertion of its text would."""
    awaited = {pin.subject for mend in mends if mend.kind is ChangeKind.SLEEP for pin in mend.pins}
    killed = {kill for wanted in candidates if subject_of(wanted.query) in awaited for kill in wanted.kills}
    expects_a_value = partial(_is_mended, mends=[mend for mend in mends if mend.pins])
    for wanted in (wanted for wanted in candidates if wanted.query.aspect is Aspect.TEXT):
        if set(wanted.query.places(test.pages[wanted.moment])) & set(test.looks_at(wanted.moment, expects_a_value)):
            killed |= wanted.kills
    for moment in test.steps:
        for query in _asked_at(test, moment, mends):
            answer = query.ask(test.pages[moment])
            killed |= {mutant for mutant, page in test.settled_pages(moment).items() if query.ask(page) != answer}
    return killed


def _asked_at(test: InspectedTest, moment: int, mends: Sequence[Change]) -> Iterator[Query]:
    """Yields what the step's mended checks ask of Playwright's locators."""
    checks = [check for check in test.flow_at(moment).checks if _is_mended(check, mends)]
    aspects = {read.aspect for check in checks for read in check.reads}
    for locator in test.locators_by_moment[moment] if checks else ():
        yield Query(Aspect.COUNT if Aspect.COUNT in aspects else Aspect.VISIBLE, locator, many=Aspect.COUNT in aspects)
        if Aspect.VALUE in aspects:
            yield Query(Aspect.VALUE, locator)


def _is_mended(check: Check, mends: Sequence[Change]) -> bool:
    line = check.evidence.line_start or 0
    splices = (splice for mend in mends for splice in mend.splices if splice.file == check.evidence.file_path)
    return bool(check.flaw) and any(splice.start <= line < splice.end for splice in splices)
