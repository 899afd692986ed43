"""A WebTestPilot task: prose steps, each with the Playwright code that does or checks it."""

from scoring.model.values import Value


class Snippet(Value):
    code: str
    line: int
    """Where the code starts in the task's file."""


class TaskStep(Value):
    type: str
    """`when` for an action, and `then` for an expectation."""
    text: str
    line: int
    snippets: tuple[Snippet, ...]


class Task(Value):
    name: str
    steps: tuple[TaskStep, ...]
    setup_function: str | None = None
    setup_file: str | None = None
    """The one among the test's files that defines it."""
    setup_code: str = ""
