"""Chooses the fewest assertions that tell a test's page from what it was under each of its survivors."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice

from scoring.model.observations import differing
from scoring.model.values import Place
from scoring.strengthening.changes import Change, ChangeKind, Refusal
from scoring.strengthening.doubts import doubt_about
from scoring.strengthening.group import Group
from scoring.strengthening.inspected import InspectedTest
from scoring.strengthening.mending.foresight import killed_by_mends
from scoring.strengthening.obstacles import Obstacle, Obstacles
from scoring.strengthening.pages.identifiers import holds_an_id
from scoring.strengthening.pages.page import Page, are_nested
from scoring.strengthening.pages.queries import Aspect, Query
from scoring.strengthening.pages.questions import may_be_asked, queries_for
from scoring.strengthening.placing import placings
from scoring.strengthening.relevance import is_relevant
from scoring.strengthening.wanted import Wanted
from scoring.strengthening.weighing import Candidate, weighed

# More than these, and a scenario is no longer about one thing.
MOST_ASSERTIONS = 3
MOST_FACTS_FOR_A_MUTANT = 200
# A second assertion must kill a mutant by a value that is named, or else several.
LEAST_GAIN_OF_ANOTHER = 0.95
# A real project seldom has a requirement that could name one.
LEAST_GAIN_IN_A_PROJECT = 0.45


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
        self._obstacles = Obstacles()
        self._candidates = list(self._find())

    def why_not(self, survivors: Collection[str]) -> str:
        """Says why no assertion is offered for these survivors."""
        return self._obstacles.reason_for(survivors)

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
        own = [mend for mend in mends if self._test.test.record_key in mend.record_keys]
        killed = killed_by_mends(self._test, own, [each.wanted for each in left])
        least_gain = LEAST_GAIN_OF_ANOTHER if self._test.test.is_record else LEAST_GAIN_IN_A_PROJECT
        while len(chosen) < MOST_ASSERTIONS:
            left = [each for each in left if each.kills - killed and (each.is_central or not chosen)]
            if not left:
                break
            best = max(left, key=lambda each: (len(each.kills - killed) * each.worth, -len(each.wanted.query.selector)))
            left.remove(best)
            if chosen and len(best.kills - killed) * best.worth < least_gain:
                break
            follows = any(self._waits_for(each.wanted, best.wanted) for each in chosen.values())
            if change := self._best_placing(best.wanted._replace(follows_another=follows), refused):
                chosen[change] = best
                killed |= best.kills
                left = [each for each in left if not self._clashes(each.wanted, best.wanted)]
        return _without_redundant(chosen)

    def _best_placing(self, wanted: Wanted, refused: Collection[Change]) -> Change | None:
        for change in placings(self._group, self._test, wanted):
            if change and (laid_out := self._group.formatted(change)) not in refused:
                return laid_out
        self._obstacles.note(Obstacle.NO_PLACE, wanted.kills, wanted.query)
        return None

    def _waits_for(self, earlier: Wanted, later: Wanted) -> bool:
        test = self._test
        is_new = earlier.answer(test) != earlier.query.ask(test.before_last_action(earlier.moment))
        is_awaited = earlier.query.aspect is Aspect.TEXT and not earlier.query.many and is_new
        return is_awaited and earlier.moment == later.moment

    def _clashes(self, ours: Wanted, theirs: Wanted) -> bool:
        """One check among the actions is enough, and nothing is read twice."""
        test = self._test
        if ours.query.aspect.is_an_event and theirs.query.aspect.is_an_event:
            return True
        if not (test.is_an_outcome(ours.moment) and test.is_an_outcome(theirs.moment)):
            return not (test.is_an_outcome(ours.moment) or test.is_an_outcome(theirs.moment))
        read = [wanted.query.places(test.pages[wanted.moment]) for wanted in (ours, theirs)]
        is_alike = ours.query.aspect is theirs.query.aspect and ours.query.detail == theirs.query.detail
        return are_nested(read[0], read[1]) and is_alike and ours.moment in test.outcomes_around(theirs.moment)

    def _find(self) -> Iterator[Candidate]:
        test = self._test
        for moment in test.steps:
            page = test.pages[moment]
            others = {key: other for key, other in test.settled_pages(moment).items() if other.facts != page.facts}
            self._obstacles.note(Obstacle.NO_QUERY, others)
            for query, prompted_by in self._queries_at(moment, others).items():
                answer = query.ask(page)
                if obstacle := self._obstacle_to(query, moment):
                    changed_by = (mutant for mutant in prompted_by if query.ask(others[mutant]) != answer)
                    self._obstacles.note(obstacle, changed_by, query, answer)
                    continue
                answers = {mutant: query.ask(other) for mutant, other in others.items()}
                if query.aspect.is_an_event:  # a test that waits for one in vain has tripped, and checked nothing
                    answers = {mutant: theirs for mutant, theirs in answers.items() if theirs is not None}
                kills = frozenset(mutant for mutant, theirs in answers.items() if theirs != answer)
                if not kills:
                    continue
                if doubt := doubt_about(test, query, moment):
                    self._note_doubt(doubt, moment, kills)
                else:
                    self._obstacles.note(Obstacle.ONE_TOO_MANY, kills, query)
                    yield weighed(test, query, moment, kills)

    def _queries_at(self, moment: int, others: Mapping[str, Page]) -> dict[Query, set[str]]:
        """Returns each query with the survivors whose differences have led to it."""
        page = self._test.pages[moment]
        alike = defaultdict(list)
        for mutant, other in others.items():
            for fact in islice(self._worth_asking(moment, differing(page.facts, other.facts)), MOST_FACTS_FOR_A_MUTANT):
                alike[fact, other.facts.get(fact)].append(mutant)
        describer = self._test.describer(page)
        queries = defaultdict[Query, set[str]](set)
        for (fact, _), mutants in alike.items():
            for query in queries_for(fact, describer, others[mutants[0]]):
                queries[query].update(mutants)
        return queries

    def _worth_asking(self, moment: int, facts: list[str]) -> Iterator[str]:
        """Between two actions there is room for a check of what the first has done. An event is caught anywhere."""
        test = self._test
        facts = [fact for fact in facts if test.is_steady_fact(fact, moment)]
        if test.is_an_outcome(moment):
            return filter(may_be_asked, facts)
        following = test.step_after(moment)
        has_room = following is not None and following.type == "when"
        done = test.runs.first.observations[moment].changes
        events = test.pages[moment].events
        own = (fact for fact in facts if fact in events or (has_room and (test.test.is_record or fact in done)))
        return filter(may_be_asked, own)

    def _obstacle_to(self, query: Query, moment: int) -> Obstacle | None:
        test = self._test
        page = test.pages[moment]
        if not query.is_fit_to_assert(page):
            return Obstacle.UNFIT
        if not is_relevant(test, query, moment):
            return Obstacle.UNRELATED
        if not test.is_steady(query, moment):
            return Obstacle.UNSTEADY
        if not test.test.is_record and holds_an_id(query, page, test.promises.scenario):
            return Obstacle.ID
        return None

    def _note_doubt(self, reason: str, moment: int, kills: frozenset[str]) -> None:
        if not self._test.is_an_outcome(moment):  # midway, the requirement may not apply yet
            return
        step = self._test.steps[moment]
        refusal = Refusal(
            record_key=self._test.test.record_key,
            kind=ChangeKind.ASSERTION,
            place=Place(file=step.file, line=step.line),
            reason=reason,
            doubts_the_application=True,
        )
        self._doubts.append((kills, refusal))
