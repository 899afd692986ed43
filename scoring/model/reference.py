"""Finds how a mutant's run differs from the unmutated ones, and which of that an action has brought about."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, islice
from typing import NamedTuple

from scoring.model.false_differences import false_differences
from scoring.model.observations import SEPARATOR, Difference, Facts, Observation, differing, states
from scoring.model.runs import Step

# Enough to show what a test overlooked, while a million pairs stay small.
MOST_DIFFERENCES = 12
# A wrong text at a Then step may decide the verdict, and must not be lost behind a table's cells.
MOST_TEXTS = 100
# A title comes with its page, and a request that only reads matters by what the page then shows.
NO_RESULT = re.compile(r"html > head > |^requests > GET ")
UNDISPLAYED = f"{SEPARATOR}@~undisplayed"
# A hidden field is still sent, and a hidden player is still heard.
ONLY_FOR_THE_EYE = re.compile(r" > @(text|children|class|style|href|title|aria-[\w-]+)$")
FIELD = re.compile(r" > (input|textarea)\b[^>]* > @value$")
POSITION = re.compile(r" \d+(?= > )")


class Moment(NamedTuple):
    step: Step
    facts: Facts
    is_set_up: bool
    while_waiting: Facts
    """The page was like this as the step began, if a request was then in flight."""


Moments = dict[tuple[int, int], Moment]
"""Each key has the step's position, and 0 for just before that step or 1 for after it."""


class Reference:
    """The reference is what the unmutated page does, less whatever differed between unmutated runs."""

    def __init__(self, first: Sequence[Observation], *others: Sequence[Observation]) -> None:
        """The others may have stopped early."""
        self._moments = _settled_moments(first)
        self._places = _places(self._moments.values())
        self._noisy_facts: set[str] = set()
        self._unsteady_parents: set[str] = set()
        on_the_way: set[str] = set()
        for other in others:
            shared = [(ours, theirs) for ours, theirs, _ in self._beside(_settled_moments(other), other)]
            for position, (ours, theirs) in enumerate(shared, 1):
                is_on_the_way = len(other) == len(first) and not ours.is_set_up and position < len(shared)
                unlike = on_the_way if is_on_the_way else self._noisy_facts
                unlike.update(differing(ours.facts, theirs.facts))
            unsteady = _places(ours for ours, _ in shared) ^ _places(theirs for _, theirs in shared)
            self._places -= unsteady
            self._unsteady_parents.update(place.rpartition(SEPARATOR)[0] for place in unsteady)
        self._steady_at_the_end = on_the_way - self._noisy_facts
        self._moments = _put_off(self._steady_at_the_end, self._moments)

    def differences(self, observations: Sequence[Observation]) -> tuple[Difference, ...]:
        """Returns some that an action has made, text first, or else one for each name that could make it matter."""
        found: dict[tuple[str, str | None, str | None], Difference] = {}
        before: tuple[Facts, Facts] = {}, {}
        moments = _put_off(self._steady_at_the_end, _settled_moments(observations))
        for original, mutated, lines_since in self._beside(moments, observations):
            after = original.facts, mutated.facts
            by_the_action = set()
            if not original.is_set_up:
                by_the_action = _done_otherwise(before, after) - _fields_emptied_in_passing(before[0], after[0])
            left_out = false_differences(*after)
            for fact in differing(*after):
                if fact in left_out or fact.endswith(UNDISPLAYED) or self._is_noise(fact):
                    continue
                values = fact, original.facts.get(fact), mutated.facts.get(fact)
                is_of_an_action = fact in by_the_action and _is_a_result(fact, after)
                # A check may have been quick enough to see the right value, before an answer took it away.
                was_right = values[1] is not None and mutated.while_waiting.get(fact) == values[1]
                lines = () if was_right else lines_since
                known = found.get(values)
                if known and (known.follows_an_action or not is_of_an_action):
                    found[values] = known.model_copy(update={"lines": (*(known.lines or ()), *lines)})
                else:
                    found[values] = Difference(
                        step=original.step,
                        fact=fact,
                        original=values[1],
                        mutated=values[2],
                        is_of_an_action=is_of_an_action,
                        lines=lines,
                    )
            before = after
        ranked = sorted(found.values(), key=lambda difference: not difference.fact.endswith("@text"))
        if of_actions := [difference for difference in ranked if difference.follows_an_action]:
            results = {seen.step.line for seen in observations if seen.step.type == "then"}
            texts = (found for found in of_actions if found.is_of_text and results.intersection(found.lines or ()))
            return tuple(dict.fromkeys([*of_actions[:MOST_DIFFERENCES], *islice(texts, MOST_TEXTS)]))
        return tuple({difference.names: difference for difference in ranked}.values())

    def _beside(
        self, theirs: Moments, observations: Sequence[Observation]
    ) -> Iterator[tuple[Moment, Moment, tuple[int, ...]]]:
        """Pairs the moments at which both pages had settled. Each comes with the lines of the steps since the last."""
        steps_done = 0
        for key, ours in self._moments.items():
            if key in theirs:
                yield ours, theirs[key], tuple(seen.step.line for seen in observations[steps_done : sum(key)])
                steps_done = sum(key)

    def _is_noise(self, fact: str) -> bool:
        if fact in self._noisy_facts:
            return True
        # Generated ids give each run places of its own, which no list of noisy facts can foresee.
        for place in _ancestry(fact):
            if place not in self._places:
                parent = place.rpartition(SEPARATOR)[0]
                return parent in self._unsteady_parents
        return False


def _settled_moments(observations: Sequence[Observation]) -> Moments:
    """The last step counts in any case, since the page has then had all the time that it gets."""
    moments: Moments = {}
    beginnings = [position for position, seen in enumerate(observations) if seen.before_action is not None]
    first_action = min(beginnings, default=0)
    earlier: Facts = {}
    tested = _without_clean_up(observations)
    for position, (seen, facts) in enumerate(zip(tested, states(tested), strict=True)):
        if seen.before_action is not None:
            step = observations[max(0, position - 1)].step
            moments[position, 0] = Moment(step, earlier | seen.before_action, is_set_up=True, while_waiting={})
        if seen.is_settled or position == len(observations) - 1:
            is_set_up = position < first_action or seen.step.type == "given"
            was_waiting = position > 0 and not observations[position - 1].is_settled
            moments[position, 1] = Moment(seen.step, facts, is_set_up, earlier if was_waiting else {})
        earlier = facts
    return moments


def _without_clean_up(observations: Sequence[Observation]) -> Sequence[Observation]:
    """Given steps at the end, below a check, only clean up."""
    tested = list(observations)
    while tested and tested[-1].step.type == "given":
        tested.pop()
    if tested and tested[-1].step.type == "then":
        return tested
    return observations


def _put_off(facts: set[str], moments: Moments) -> Moments:
    """Returns the moments as if those facts had changed with the last step and no sooner."""
    if not facts:  # the usual case, which needs no copy of each page
        return moments
    found = dict(moments)
    as_set_up: Facts = dict.fromkeys(facts)
    for key, moment in list(moments.items())[:-1]:
        if moment.is_set_up:
            as_set_up = {fact: moment.facts.get(fact) for fact in facts}
        else:
            found[key] = moment._replace(facts=moment.facts | as_set_up)
    return found


def _done_otherwise(before: tuple[Facts, Facts], after: tuple[Facts, Facts]) -> set[str]:
    """Returns the facts that a step has changed in one of the two runs, unless it did the same in the other."""
    changed = [set(differing(earlier, later)) for earlier, later in zip(before, after, strict=True)]
    unlike_before = (fact.removesuffix("@children") for fact in differing(*before) if fact.endswith("@children"))
    shifted = tuple(unlike_before)
    if not shifted:
        return changed[0] | changed[1]
    # Where a list had other rows already, the same change lands at another position.
    done = [{fact: _without_positions(fact, facts) for fact in own} for own, facts in zip(changed, after, strict=True)]
    alike = set(done[0].values()) & set(done[1].values())
    return {
        fact
        for changes in done
        for fact, change in changes.items()
        if not (fact.startswith(shifted) and change in alike) and fact.removesuffix("@children") not in shifted
    }


def _fields_emptied_in_passing(before: Facts, after: Facts) -> set[str]:
    """A form that is emptied once it is sent is not the result of sending it, if the page shows another."""
    changed = differing(before, after)
    if not any(fact.endswith("@text") and after.get(fact) for fact in changed):
        return set()
    return {fact for fact, value in after.items() if value == "" and FIELD.search(fact)}


def _is_a_result(fact: str, pages: tuple[Facts, Facts]) -> bool:
    if NO_RESULT.search(fact):
        return False
    if not ONLY_FOR_THE_EYE.search(fact):
        return True
    markers = [place + UNDISPLAYED for place in _ancestry(fact)]
    return not all(any(map(page.get, markers)) for page in pages)


def _without_positions(fact: str, facts: Facts) -> tuple[str, str | None]:
    return POSITION.sub("", fact), facts.get(fact)


def _ancestry(fact: str) -> Iterator[str]:
    return accumulate(fact.split(SEPARATOR)[:-1], lambda parent, child: parent + SEPARATOR + child)


def _places(moments: Iterable[Moment]) -> set[str]:
    facts = {fact for moment in moments for fact in moment.facts}
    return {place for fact in facts for place in _ancestry(fact)}
