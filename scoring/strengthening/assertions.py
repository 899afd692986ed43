"""The fewest assertions that tell a test's page from what it was under each of its survivors."""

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
from scoring.strengthening.queries import Aspect, Probe, probes_for, texts_in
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


class Assertions:
    def __init__(self, group: Group, test: InspectedTest) -> None:
        self._group, self._test = group, test
        self._doubts: list[tuple[frozenset[str], Refusal]] = []
        self._candidates = list(self._find())

    @property
    def refusals(self) -> list[Refusal]:
        """The weightiest doubt about the application that keeps a survivor alive."""
        killable = {kill for candidate in self._candidates for kill in candidate.kills}
        doubts = sorted(self._doubts, key=lambda doubt: -len(doubt[0] - killable))
        return [refusal for kills, refusal in doubts[:1] if kills - killable]

    def choose(self, mends: Sequence[Change], refused: Collection[Change]) -> list[Change]:
        """For what the mended checks will not kill. Greedily, and then without those that later ones made idle."""
        chosen: dict[Change, Candidate] = {}
        left = list(self._candidates)
        killed = {kill for each in left if self._is_mended(each.wanted, mends) for kill in each.kills}
        while len(chosen) < MOST_ASSERTIONS and (left := [each for each in left if each.kills - killed]):
            best = max(left, key=lambda each: (len(each.kills - killed) * each.worth, -len(each.wanted.probe.selector)))
            left.remove(best)
            if chosen and len(best.kills - killed) * best.worth < LEAST_GAIN_OF_ANOTHER:
                break
            places = placings(self._group, self._test, best.wanted)
            if change := next((found for found in places if found and found not in refused), None):
                chosen[change] = best
                killed |= best.kills
                left = [each for each in left if not self._clashes(each.wanted, best.wanted)]
        for change in sorted(chosen, key=lambda change: chosen[change].worth):
            if chosen[change].kills <= {
                kill for other, each in chosen.items() if other != change for kill in each.kills
            }:
                del chosen[change]
        return list(chosen)

    def _is_mended(self, wanted: Wanted, mends: Sequence[Change]) -> bool:
        """One of them expects a value of the same element."""

        def counts(check: Check) -> bool:
            lines = (
                splice
                for mend in mends
                if mend.pins
                for splice in mend.splices
                if splice.file == check.evidence.file_path
            )
            return bool(check.flaw) and any(s.start <= (check.evidence.line_start or 0) < s.end for s in lines)

        places = wanted.probe.places(self._test.pages[wanted.moment])
        return wanted.probe.aspect is Aspect.TEXT and bool(
            set(places) & set(self._test.looks_at(wanted.moment, counts))
        )

    def _clashes(self, ours: Wanted, theirs: Wanted) -> bool:
        """One check among the actions is enough, and nothing is read twice."""
        test = self._test
        if test.steps[ours.moment].type != "then" or test.steps[theirs.moment].type != "then":
            return test.steps[ours.moment].type != "then" and test.steps[theirs.moment].type != "then"
        read = [wanted.probe.places(test.pages[wanted.moment]) for wanted in (ours, theirs)]
        is_alike = ours.probe.aspect is theirs.probe.aspect and ours.probe.detail == theirs.probe.detail
        return are_nested(read[0], read[1]) and is_alike and ours.moment in test.outcomes_around(theirs.moment)

    def _find(self) -> Iterator[Candidate]:
        test = self._test
        for moment, step in test.steps.items():
            if step.type != "then" and not ((following := test.step_after(moment)) and following.type == "when"):
                continue
            page, others = test.pages[moment], {mutant: pages[moment] for mutant, pages in test.mutated_pages.items()}
            probes = dict.fromkeys(
                probe
                for other in others.values()
                for fact in islice(differing(page.facts, other.facts), MOST_FACTS_FOR_A_MUTANT)
                for probe in probes_for(fact, page, other)
            )
            for probe in probes:
                answer = probe.ask(page)
                kills = frozenset(mutant for mutant, other in others.items() if probe.ask(other) != answer)
                is_wanted = kills and probe.is_fit_to_assert(page) and self._is_its_business(probe, moment)
                if is_wanted and test.is_steady(probe, moment) and not self._is_doubtful(probe, moment, kills):
                    yield self._weighed(probe, moment, kills)

    def _is_its_business(self, probe: Probe, moment: int) -> bool:
        test, promises = self._test, self._test.promises
        answer, at_the_outset = probe.ask(test.pages[moment]), probe.ask(test.pages[test.outset(moment)])
        if test.asks_the_outside and not promises.source_of(probe, answer):
            return False
        if test.steps[moment].type != "then":
            is_its_typing = probe.aspect is Aspect.VALUE and answer in test.typed
            return not is_its_typing and self._shows_what_is_later_undone(probe, moment)
        match probe.aspect:
            case Aspect.ATTRIBUTE if probe.detail == "style":
                return at_the_outset != answer and bool(terms(" ".join(texts_in(answer))) & terms(promises.requirement))
            case Aspect.ATTRIBUTE:
                return promises.mention(probe.detail)
            case Aspect.CLASS:  # one that an element always has is no state
                varies = any(probe.ask(page) not in (answer, None, ()) for page in test.pages)
                is_named = re.search(rf"""['"`]{probe.detail}['"`]""", promises.requirement + promises.scenario)
                return f".{probe.detail}" not in probe.selector and (
                    bool(is_named) or (varies and promises.speak_of(probe))
                )
            case Aspect.VISIBLE:
                return at_the_outset not in (answer, None) or bool(promises.source_of(probe, answer))
        return at_the_outset != answer or promises.speak_of(probe)

    def _shows_what_is_later_undone(self, probe: Probe, moment: int) -> bool:
        """A scenario that ends where it began passes on a page that does nothing, unless it looks midway."""
        test, answer = self._test, probe.ask(self._test.pages[moment])
        later = (at for at, step in test.steps.items() if at > moment and step.type == "then")
        is_checked_later = any(self._is_checked(probe, at) and probe.ask(test.pages[at]) != answer for at in later)
        return (
            is_checked_later
            and probe.aspect not in (Aspect.CLASS, Aspect.ATTRIBUTE)
            and probe.ask(test.pages[0]) != answer
        )

    def _is_checked(self, probe: Probe, moment: int) -> bool:
        """A look midway must not lend a blind Then step a good score."""
        checks = self._test.flow_at(moment).checks
        compares = any(
            check.kind is not CheckKind.LOOKUP and not check.flaw and "is not None" not in check.expression
            for check in checks
        )
        return compares and self._fit(probe, moment) > 0

    def _is_doubtful(self, probe: Probe, moment: int, kills: frozenset[str]) -> bool:
        test, step = self._test, self._test.steps[moment]
        answer, outcomes = probe.ask(test.pages[moment]), [test.steps[at].text for at in test.outcomes_around(moment)]
        text = probe._replace(aspect=Aspect.TEXT, detail="")
        is_shown = probe.aspect in (Aspect.VISIBLE, Aspect.COUNT, Aspect.CLASS) and any(
            texts_in(text.ask(test.pages[moment]))
        )
        if is_shown and self._is_doubtful(text, moment, kills):  # to assert anything else of it would hide the fault
            return True
        broken = (found[0] for text in texts_in(answer) for found in LOOKS_BROKEN.finditer(text))
        if sentence := test.promises.contradiction(probe, answer, outcomes, midway=not outcomes):
            why = f"which may contradict this: {sentence}"
        elif not all(map(test.promises.mention, broken)):
            why = "which looks like a fault of the application."
        else:
            return False
        place, reason = Place(file=step.file, line=step.line), f"The {subject_of(probe)} is {answer!r}, {why}"
        if outcomes:  # midway, the requirement may not apply yet
            self._doubts.append(
                (
                    kills,
                    Refusal(
                        record_key=test.test.record_key,
                        kind=ChangeKind.ASSERTION,
                        place=place,
                        reason=reason,
                        doubts_the_application=True,
                    ),
                )
            )
        return True

    def _weighed(self, probe: Probe, moment: int, kills: frozenset[str]) -> Candidate:
        test, answer, fit = self._test, probe.ask(self._test.pages[moment]), self._fit(probe, moment)
        source = test.promises.source_of(probe, answer)
        drawbacks = (
            not source,
            not test.promises.speak_of(probe),
            not source and probe.ask(test.pages[test.outset(moment)]) == answer and test.steps[moment].type == "then",
            test.steps[moment].type != "then",
            probe.selector.endswith(" div"),
            *[bool(re.search(r"\.\D+\d+$", probe.selector))] * 2,  # a numbered class says nothing to a reader
            probe.aspect is Aspect.TEXT and any("\n" in text for text in texts_in(answer)),
        )
        worth = WORTH.get(probe.aspect, 1) * prod(DRAWBACK for applies in drawbacks if applies)
        # Among equals: the step that fits best, then the last, and a single element before a row of them.
        worth *= 1 + fit / 20 + moment / 10_000 - probe.many / 100
        return Candidate(
            Wanted(probe, moment, source, belongs=fit > 0 and test.steps[moment].type == "then"), kills, worth
        )

    def _fit(self, probe: Probe, moment: int) -> int:
        """How many signs there are that the step is about the probe's subject."""
        test, text = self._test, self._test.steps[moment].text
        if probe.aspect is Aspect.STORED:
            return bool(ABOUT_STORAGE.search(text))
        looked_at, places = test.looks_at(moment), probe.places(test.pages[moment])
        return are_nested(places, looked_at) + bool(set(places) & set(looked_at)) + 2 * speaks_of(text, probe)
