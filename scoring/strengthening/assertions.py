"""The fewest assertions that tell a test's page from what it was under each of its survivors."""

from collections.abc import Collection, Iterator
from itertools import islice
from typing import NamedTuple

from scoring.mutation.observations import differing
from scoring.sentences import terms
from scoring.strengthening.changes import Change, Kind, Refusal
from scoring.strengthening.page import is_within
from scoring.strengthening.placing import Wanted, placed
from scoring.strengthening.probes import Aspect, Probe, probes_for
from scoring.strengthening.promises import speaks_of
from scoring.strengthening.surveyed import Surveyed
from scoring.strengthening.workshop import Workshop
from scoring.strengthening.writing import subject_of
from scoring.values import Place

# More than these, and a scenario is no longer about one thing.
MOST_ASSERTIONS = 3
MOST_FACTS_FOR_A_MUTANT = 60
# What a user sees comes before how the page brings it about.
WORTH = {Aspect.CLASS: 0.7, Aspect.ATTRIBUTE: 0.6, Aspect.STORED: 0.7, Aspect.COUNT: 0.8}
UNNAMED = 0.7


class Candidate(NamedTuple):
    wanted: Wanted
    kills: frozenset[str]
    worth: float


class Assertions:
    def __init__(self, workshop: Workshop, test: Surveyed) -> None:
        self._workshop, self._test = workshop, test
        self.refusals: list[Refusal] = []
        self._candidates = list(self._find())

    def choose(self, refused: Collection[Change]) -> list[Change]:
        """Greedily, and then without those that later ones made idle."""
        chosen: dict[Change, Candidate] = {}
        left, killed = list(self._candidates), set[str]()
        while len(chosen) < MOST_ASSERTIONS and (left := [each for each in left if each.kills - killed]):
            best = max(left, key=lambda each: (len(each.kills - killed) * each.worth, -len(each.wanted.probe.selector)))
            left.remove(best)
            if (change := placed(self._workshop, self._test, best.wanted)) and change not in refused:
                chosen[change] = best
                killed |= best.kills
        for change in sorted(chosen, key=lambda change: chosen[change].worth):
            if chosen[change].kills <= {
                kill for other, each in chosen.items() if other != change for kill in each.kills
            }:
                del chosen[change]
        return list(chosen)

    def _find(self) -> Iterator[Candidate]:
        test = self._test
        for moment in (moment for moment, step in test.steps.items() if step.type == "then"):
            page = test.pages[moment]
            others = {mutant_id: pages[moment] for mutant_id, pages in test.mutated_pages.items()}
            probes = dict.fromkeys(
                probe
                for other in others.values()
                for fact in islice(differing(page.facts, other.facts), MOST_FACTS_FOR_A_MUTANT)
                for probe in probes_for(fact, page, other)
            )
            for probe in probes:
                answer = probe.ask(page)
                kills = frozenset(mutant_id for mutant_id, other in others.items() if probe.ask(other) != answer)
                if kills and probe.can_be_written(page) and test.is_steady(probe, moment):
                    yield from self._weighed(probe, moment, kills)

    def _weighed(self, probe: Probe, moment: int, kills: frozenset[str]) -> Iterator[Candidate]:
        test, page = self._test, self._test.pages[moment]
        answer, promises, step = probe.ask(page), test.promises, test.steps[moment]
        source, is_spoken_of = promises.source_of(probe, answer), promises.speak_of(probe)
        is_an_effect = probe.ask(test.pages[test.outset(moment)]) != answer
        if probe.aspect in (Aspect.CLASS, Aspect.ATTRIBUTE):
            is_relevant = promises.mention(probe.detail) or (
                is_an_effect and is_spoken_of and probe.aspect is Aspect.CLASS
            )
        else:
            is_relevant = is_an_effect or is_spoken_of
        if not is_relevant:
            return
        outcomes = [test.steps[at] for at in test.outcomes_around(moment)]
        if sentence := promises.contradiction(probe, answer, outcomes):
            reason = f"The {subject_of(probe)} is {answer!r}, which may be a fault of the application: {sentence}"
            place = Place(file=step.file, line=outcomes[0].line)
            self.refusals.append(
                Refusal(record_key=test.test.record_key, kind=Kind.ASSERTION, place=place, reason=reason)
            )
            return
        fit = self._fit(probe, moment)
        worth = WORTH.get(probe.aspect, 1) * (1 if source else UNNAMED) * (1 if is_spoken_of else UNNAMED)
        worth *= UNNAMED if "\n" in str(answer).replace("\\n", "\n") else 1
        # Among equals: the step that fits best, then the last, and a single element before a row of them.
        worth *= 1 + fit / 20 + moment / 10_000 - probe.many / 100
        yield Candidate(Wanted(probe, moment, source, belongs=fit > 0), kills, worth)

    def _fit(self, probe: Probe, moment: int) -> int:
        """How many signs there are that the step is about the probe's subject."""
        test, text = self._test, self._test.steps[moment].text
        if probe.aspect is Aspect.STORED:
            return bool(terms(text) & terms("storage localStorage stored saved"))
        looked_at, places = test.looks_at(moment), probe.places(test.pages[moment])
        is_near = any(is_within(ours, theirs) or is_within(theirs, ours) for ours in places for theirs in looked_at)
        return is_near + bool(set(places) & set(looked_at)) + speaks_of(text, probe)
