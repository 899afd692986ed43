"""A conversation is what passed between a test's browser and a served application. It shows whether haste mattered."""

from collections import Counter

from scoring.model.values import Value


class Conversation(Value):
    exchanges: tuple[str, ...] = ()
    """Each hashes a request with its answer, leaving out tokens and times. They end with the test's failure."""
    is_whole: bool = False
    """The test and the application had no other contact once the first page had loaded."""
    skipped: float = 0
    """The server got this many seconds less than the test meant to give it."""
    slept: float = 0
    """So many of those were more than pauses between the tries of a wait, on a page with no timer."""

    def follows(self, other: "Conversation") -> bool:
        """Says whether it is the other one or the beginning of it. Requests made together may end in any order."""
        return Counter(self.exchanges) == Counter(other.exchanges[: len(self.exchanges)])

    def agrees_with(self, other: "Conversation") -> bool:
        """A request that is under way as a test ends may be missing from either."""
        return self.follows(other) or other.follows(self)
