"""Knows whether a failure in a worker can be blamed on its mutant, and not on what the worker has kept."""

from typing import NamedTuple

from ..protocol import Report


class Conditions(NamedTuple):
    test: str
    has_restored_set_ups: bool


class Proof:
    """It holds once a test has passed as a repeat, and until anything could have changed that."""

    def __init__(self) -> None:
        self.holds = False
        self.was_a_repeat = False
        """The last run had the conditions of the one before."""
        self._conditions: Conditions | None = None
        self._is_in_doubt = False

    def note(self, conditions: Conditions, report: Report) -> None:
        has_passed = report["outcome"] == "pass"
        self.was_a_repeat = conditions == self._conditions
        if self._is_in_doubt or not self.was_a_repeat:
            self.holds = False
        if has_passed and self.was_a_repeat:
            self.holds = True
        self._conditions = conditions
        # A second failure in a row may come from a login that has expired. A server may keep what a mutant has made.
        self._is_in_doubt = not has_passed or report.get("has_mutated_a_follower", False)
