"""What strengthening asks of a run, beside its scores."""

from scoring.values import Value


class Survey(Value):
    """A closer look at what a test's page shows, unmutated and under some mutants."""

    record_key: str
    mutant_ids: tuple[str, ...]


class Commission(Value):
    """A change that is asked of the model."""

    task: str
    requirement: str
    files: dict[str, str]
    """The Gherkin and the code that it may edit."""
    application: dict[str, str]


class Replacement(Value):
    file: str
    before: str
    """Empty, to add to the end of the file."""
    after: str


class Proposal(Value):
    reason: str
    replacements: tuple[Replacement, ...]
