"""Notices a model that is paid for every call, and never answers in the format."""

from scoring.model.agents import Agent

# One agent's format may be too hard for a model that manages the others.
AGENTS_BEFORE_GIVING_UP = 3


class Usefulness:
    """Holds what all agents know of one model. One usable answer, in this start or an earlier one, settles it."""

    def __init__(self, *, has_answered: bool) -> None:
        self.has_answered = has_answered
        self.failed_for: set[Agent] = set()

    @property
    def is_hopeless(self) -> bool:
        return not self.has_answered and len(self.failed_for) >= AGENTS_BEFORE_GIVING_UP
