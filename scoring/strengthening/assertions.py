"""Chooses the fewest assertions that tell a test's page from what it was under each of its survivors."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from math import prod
from typing import NamedTuple

from scoring.analysis.sentences import terms
from scoring.model.data_flow import Check, CheckKind
from scoring.model.observations import differing
from scoring.model.values import Place
from scoring.strengthening.changes import Change, ChangeKind, Refusal
from scoring.strengthening.group import Group
from scoring.strengthening.inspected import InspectedTest
from scoring.strengthening.page import are_nested
from scoring.strengthening.phrasing import subject_of
from scoring.strengthening.placing import placings
from scoring.strengthening.queries import Aspect, Query, queries_for, texts_in
from scoring.strengthening.statements import speaks_of
from scoring.strengthening.wanted import Wanted

# More than these, and a scenario is no longer about one thing.
MOST_ASSERTIONS = 3
MOST_FACTS_FOR_A_MUTANT = 200
# What a user sees comes before how the page brings it about.
WORTH = {Aspect.CLASS: 0.7, Aspect.ATTRIBUTE: 0.6, Aspect.STORED: 0.7, Aspect.COUNT: 0.8}
DRAWBACK = 0.7
# A second assertion must kill a mutant by a value that is named, or else several.
LEAST_GAIN_OF_ANOTHER = 0.95
ABOUT_STORAGE = re.compile(r"stor(age|ed?)|\bsave[ds]?\b|persist", re.IGNORECASE)
LOOKS_BROKEN = re.compile(r"\b(NaN|undefined|Infinity|Invalid Date)\b|\[object |^null$")


class Candidate(NamedTuple):
    wanted: Wanted
    kills: frozenset[str]
    worth: float


def _without_redundant(chosen: dict[Change, Candidate]) -> list[Change]:
    """Drops each change whose kills the others make too, starting with the least valuable."""
    kept = dict(chosen)
    for change in sorted(chosen, key=lambda change: chosen[change].worth):
        killed_by_others = {kill for other, each in kept.items() if other != change for kill in each.kills}
        if kept[change].kills <= killed_by_others:
            del kept[change]
    return list(kept)


class Assertions:
    def __init__(self, group: Group, test: InspectedTest) -> None:
        self._group = group
        self._test = test
        self._doubts: list[tuple[frozenset[str], Refusal]] = []
        self._candidates = list(self._find())

    @property
    def refusals(self) -> list[Refusal]:
        """Returns the doubt about the application that keeps the most survivors alive, if there is one."""
        killable = {kill for candidate in self._candidates for kill in candidate.kills}
        doubts = sorted(self._doubts, key=lambda doubt: -len(doubt[0] - killable))
        return [refusal for kills, refusal in doubts[:1] if kills - killable]

    def choose(self, mends: Sequence[Change], refused: Collection[Change]) -> list[Change]:
        """Chooses assertions for what the mended checks will not kill. It picks the most valuable one each time."""
        chosen: dict[Change, Candidate] = {}
        left = list(self._candidates)
        killed = {kill for each in left if self._is_mended(each.wanted, mends) for kill in each.kills}
        while len(chosen) < MOST_ASSERTIONS:
            left = [each for each in left if each.kills - killed]
            if not left:
                break
            best = max(left, key=lambda each: (len(each.kills - killed) * each.worth, -len(each.wanted.query.selector)))
            left.remove(best)
            if chosen and len(best.kills - killed) * best.worth < LEAST_GAIN_OF_ANOTHER:
                break
            if change := self._best_placing(best.wanted, refused):
                chosen[change] = best
                killed |= best.kills
                left = [each for each in left if not self._clashes(each.wanted, best.wanted)]
        return _without_redundant(chosen)

    def _best_placing(self, wanted: Wanted, refused: Collection[Change]) -> Change | None:
        for change in placings(self._group, self._test, wanted):
            if change and change not in refused:
                return change
        return None

    def _is_mended(self, wanted: Wanted, mends: Sequence[Change]) -> bool:
        """Tells whether one of the mended checks expects a value of the same element."""

        def is_mended_check(check: Check) -> bool:
            if not check.flaw:
                return False
            line = check.evidence.line_start or 0
            splices = (splice for mend in mends if mend.pins for splice in mend.splices)
            return any(s.file == check.evidence.file_path and s.start <= line < s.end for s in splices)

        places = wanted.query.places(self._test.pages[wanted.moment])
        if wanted.query.aspect is not Aspect.TEXT:
            return False
        return bool(set(places) & set(self._test.looks_at(wanted.moment, is_mended_check)))

    def _clashes(self, ours: Wanted, theirs: Wanted) -> bool:
        """One check among the actions is enough, and nothing is read twice."""
        test = self._test
        if test.steps[ours.moment].type != "then" or test.steps[theirs.moment].type != "then":
            return test.steps[ours.moment].type != "then" and test.steps[theirs.moment].type != "then"
        read = [wanted.query.places(test.pages[wanted.moment]) for wanted in (ours, theirs)]
        is_alike = ours.query.aspect is theirs.query.aspect and ours.query.detail == theirs.query.detail
        return are_nested(read[0], read[1]) and is_alike and ours.moment in test.outcomes_around(theirs.moment)

    def _find(self) -> Iterator[Candidate]:
        test = self._test
        for moment, step in test.steps.items():
            if step.type != "then":
                following = test.step_after(moment)
                if following is None or following.type != "when":
                    continue
            page = test.pages[moment]
            others = {mutant: pages[moment] for mutant, pages in test.mutated_pages.items()}
            queries = dict.fromkeys(
                query
                for other in others.values()
                for fact in islice(differing(page.facts, other.facts), MOST_FACTS_FOR_A_MUTANT)
                for query in queries_for(fact, page, other)
            )
            for query in queries:
                answer = query.ask(page)
                kills = frozenset(mutant for mutant, other in others.items() if query.ask(other) != answer)
                if not (kills and query.is_fit_to_assert(page) and self._is_relevant(query, moment)):
                    continue
                if test.is_steady(query, moment) and not self._is_doubtful(query, moment, kills):
                    yield self._weighed(query, moment, kills)

    def _is_relevant(self, query: Query, moment: int) -> bool:
        """Tells whether it is this test's job to check the answer at that moment."""
        test = self._test
        promises = test.promises
        answer = query.ask(test.pages[moment])
        at_the_outset = query.ask(test.pages[test.outset(moment)])
        if test.asks_the_outside and not promises.source_of(query, answer):
            return False
        if test.steps[moment].type != "then":
            was_typed = query.aspect is Aspect.VALUE and answer in test.typed
            return not was_typed and self._shows_what_is_later_undone(query, moment)
        match query.aspect:
            case Aspect.ATTRIBUTE if query.detail == "style":
                return at_the_outset != answer and bool(terms(" ".join(texts_in(answer))) & terms(promises.requirement))
            case Aspect.ATTRIBUTE:
                return promises.mention(query.detail)
            case Aspect.CLASS:  # one that an element always has is no state
                varies = any(query.ask(page) not in (answer, None, ()) for page in test.pages)
                is_named = re.search(rf"""['"`]{query.detail}['"`]""", promises.requirement + promises.scenario)
                return f".{query.detail}" not in query.selector and (
                    bool(is_named) or (varies and promises.speak_of(query))
                )
            case Aspect.VISIBLE:
                return at_the_outset not in (answer, None) or bool(promises.source_of(query, answer))
        return at_the_outset != answer or promises.speak_of(query)

    def _shows_what_is_later_undone(self, query: Query, moment: int) -> bool:
        """A scenario that ends where it began passes on a page that does nothing, unless it looks midway."""
        test = self._test
        answer = query.ask(test.pages[moment])
        later = (at for at, step in test.steps.items() if at > moment and step.type == "then")
        is_checked_later = any(self._is_checked(query, at) and query.ask(test.pages[at]) != answer for at in later)
        return (
            is_checked_later
            and query.aspect not in (Aspect.CLASS, Aspect.ATTRIBUTE)
            and query.ask(test.pages[0]) != answer
        )

    def _is_checked(self, query: Query, moment: int) -> bool:
        """A look midway must not lend a blind Then step a good score."""
        checks = self._test.flow_at(moment).checks
        compares = any(
            check.kind is not CheckKind.LOOKUP and not check.flaw and "is not None" not in check.expression
            for check in checks
        )
        return compares and self._fit(query, moment) > 0

    def _is_doubtful(self, query: Query, moment: int, kills: frozenset[str]) -> bool:
        test = self._test
        step = test.steps[moment]
        answer = query.ask(test.pages[moment])
        outcomes = [test.steps[at].text for at in test.outcomes_around(moment)]
        text = query._replace(aspect=Aspect.TEXT, detail="")
        can_have_text = query.aspect in (Aspect.VISIBLE, Aspect.COUNT, Aspect.CLASS)
        is_shown = can_have_text and any(texts_in(text.ask(test.pages[moment])))
        if is_shown and self._is_doubtful(text, moment, kills):  # to assert anything else of it would hide the fault
            return True
        broken = (found[0] for text in texts_in(answer) for found in LOOKS_BROKEN.finditer(text))
        if sentence := test.promises.contradiction(query, answer, outcomes, midway=not outcomes):
            why = f"which may contradict this: {sentence}"
        elif not all(map(test.promises.mention, broken)):
            why = "which looks like a fault of the application."
        else:
            return False
        place = Place(file=step.file, line=step.line)
        reason = f"The {subject_of(query)} is {answer!r}, {why}"
        if outcomes:  # midway, the requirement may not apply yet
            refusal = Refusal(
                record_key=test.test.record_key,
                kind=ChangeKind.ASSERTION,
                place=place,
                reason=reason,
                doubts_the_application=True,
            )
            self._doubts.append((kills, refusal))
        return True

    def _weighed(self, query: Query, moment: int, kills: frozenset[str]) -> Candidate:
        test = self._test
        answer = query.ask(test.pages[moment])
        fit = self._fit(query, moment)
        source = test.promises.source_of(query, answer)
        is_then = test.steps[moment].type == "then"
        has_numbered_class = bool(re.search(r"\.\D+\d+$", query.selector))
        drawbacks = (
            not source,
            not test.promises.speak_of(query),
            not source and query.ask(test.pages[test.outset(moment)]) == answer and is_then,
            not is_then,
            query.selector.endswith(" div"),
            has_numbered_class,  # it says nothing to a reader, so it counts twice
            has_numbered_class,
            query.aspect is Aspect.TEXT and any("\n" in text for text in texts_in(answer)),
        )
        worth = WORTH.get(query.aspect, 1) * prod(DRAWBACK for applies in drawbacks if applies)
        # Among equals: the step that fits best, then the last, and a single element before a row of them.
        tie_breaker = 1 + fit / 20 + moment / 10_000
        if query.many:
            tie_breaker -= 0.01
        return Candidate(Wanted(query, moment, source, belongs=fit > 0 and is_then), kills, worth * tie_breaker)

    def _fit(self, query: Query, moment: int) -> int:
        """Counts the signs that the step is about the query's subject."""
        test = self._test
        text = test.steps[moment].text
        if query.aspect is Aspect.STORED:
            return 1 if ABOUT_STORAGE.search(text) else 0
        looked_at = test.looks_at(moment)
        places = query.places(test.pages[moment])
        signs = 0
        if are_nested(places, looked_at):
            signs += 1
        if set(places) & set(looked_at):
            signs += 1
        if speaks_of(text, query):
            signs += 2
        return signs
