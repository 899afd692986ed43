"""Says why a test's survivors have led to no assertion."""

from collections.abc import Iterable
from enum import Enum

from scoring.strengthening.pages.queries import Answer, Aspect, Query
from scoring.strengthening.phrasing import subject_of


class Obstacle(Enum):
    """They stand in the order in which a query meets them. The one that got furthest gives the test's reason."""

    NOT_REPEATED = "Its survivors did not pass, or changed nothing, when they were run again for a closer look."
    NO_QUERY = (
        "What its survivors change varies from run to run, is not for a check to read, as a style or a drawing, "
        "or has no name, role or text to find it by. If so, give the element a test id."
    )
    UNFIT = "Its survivors change the {subject}, which is hidden, too long, or a whole region of the page."
    UNRELATED = "Its survivors change the {subject}, which the test neither brings about, looks at nor names."
    UNSTEADY = "Its survivors change the {subject}, which depends on the time or on chance: {answer!r}."
    ID = "Its survivors change the {subject}, which may hold an id that other data would change: {answer!r}."
    ONE_TOO_MANY = "It could also check the {subject}. That is left out, to keep the patch small."
    NO_PLACE = (
        "It should check the {subject}, but no line could be added for that. Its code may be shared with tests "
        "that see another value or were not run, or its driver cannot read that there."
    )

    @property
    def rank(self) -> int:
        return list(Obstacle).index(self)


class Obstacles:
    """Keeps the furthest obstacle for each survivor, with its reason."""

    def __init__(self) -> None:
        self._furthest: dict[str, tuple[int, str]] = {}

    def note(
        self, obstacle: Obstacle, mutants: Iterable[str], query: Query | None = None, answer: Answer = None
    ) -> None:
        if query and query.aspect in (Aspect.CLASS, Aspect.ATTRIBUTE) and obstacle.rank < Obstacle.UNSTEADY.rank:
            return  # that is a style, which `NO_QUERY` says better
        for mutant in mutants:
            if obstacle.rank > self._furthest.get(mutant, (0, ""))[0]:
                reason = obstacle.value.format(subject=subject_of(query) if query else "", answer=answer)
                self._furthest[mutant] = obstacle.rank, reason

    def reason_for(self, mutants: Iterable[str]) -> str:
        found = (self._furthest[mutant] for mutant in mutants if mutant in self._furthest)
        return max(found, default=(0, Obstacle.NOT_REPEATED.value))[1]
