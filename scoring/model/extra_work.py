"""Extra work is what a study or a strengthening asks of a run. No score waits for it."""

from typing import Literal

from scoring.model.inventory import Inventory
from scoring.model.values import Value


class Inspection(Value):
    """An inspection is a closer look at what a test's page shows, unmutated and under some mutants."""

    record_key: str
    mutant_ids: tuple[str, ...]


class PatchedTests(Value):
    """These are a start's tests with some changes made. Their applications and mutants are the start's own."""

    inventory: Inventory
    folder: str | None
    """A project's changed files lie here. A record has its files in itself."""


class Retrial(Value):
    """A retrial runs one of the patched tests."""

    record_key: str
    is_in_full: bool
    """Otherwise it only shows whether the test passes."""
    mutant_ids: tuple[str, ...] | None
    """Its pairs with all other mutants stand as they were before the patch. None runs every pair."""
    shifts: dict[str, tuple[tuple[int, int], ...]] = {}
    """For each changed file, this has the lines from which on the patch has moved the text, each with how far."""

    def moved(self, file: str, line: int) -> int:
        distances = [distance for first, distance in self.shifts.get(file, ()) if first <= line]
        return line + distances[-1] if distances else line


class WritingRequest(Value):
    """A writing request asks the model for a change."""

    task: str
    requirement: str
    files: dict[str, str]
    """These hold the Gherkin and the code that the model may edit."""
    application: dict[str, str]


class TextReplacement(Value):
    file: str
    before: str
    """If it is empty, `after` is added to the end of the file."""
    after: str


class Proposal(Value):
    reason: str
    replacements: tuple[TextReplacement, ...]


class Pairing(Value):
    """A pairing holds two sets of tests for one requirement, for the model to choose between."""

    question: Literal["which_is_better", "which_is_the_reference"]
    suite_key: str
    requirement: str
    arms: tuple[str, str]
    texts: tuple[str, str]
    """They stand in the order in which they are shown: A, then B."""


ExtraWork = Pairing | Inspection | Retrial | WritingRequest
