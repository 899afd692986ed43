"""Says why a test's survivors have led to no assertion."""

from enum import Enum


class Obstacle(Enum):
    """They stand in the order in which a query meets them. The one that got furthest gives the test's reason."""

    NOT_REPEATED = "Its survivors did not pass, or changed nothing, when they were run again for a closer look."
    NO_QUERY = (
        "What its survivors change varies from run to run, is not for a check to read, as a style or a drawing, "
        "or has no name, role or text to find it by. A test id on the element would mend the last."
    )
    UNFIT = "Its survivors change the {subject}, which is hidden, too long, or a whole region of the page."
    UNRELATED = "Its survivors change the {subject}, which the test neither brings about, looks at nor names."
    UNSTEADY = "Its survivors change the {subject}, which depends on the time or on chance."
    ID = "Its survivors change the {subject}, which holds an id that other data would change."
    NO_PLACE = (
        "It should check the {subject}, but no line could be added for that. Its code may be shared with tests "
        "that see another value or were not run, or its driver cannot read that there."
    )

    @property
    def rank(self) -> int:
        return list(Obstacle).index(self)
