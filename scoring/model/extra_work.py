"""Extra work is what a study or a strengthening asks of a run. No score waits for it."""

from typing import Literal

from scoring.model.values import Value


class Inspection(Value):
    """An inspection is a closer look at what a test's page shows, unmutated and under some mutants."""

    record_key: str
    mutant_ids: tuple[str, ...]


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


ExtraWork = Pairing | Inspection | WritingRequest
