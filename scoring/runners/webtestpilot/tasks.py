"""A WebTestPilot task is a list of prose steps, each with the Playwright code that does or checks it."""

from scoring.model.values import Value


class Snippet(Value):
    code: str
    line: int
    """The code starts on this line of the task's file."""


class TaskStep(Value):
    type: str
    """It is `when` for an action, and `then` for an expectation."""
    text: str
    line: int
    snippets: tuple[Snippet, ...]


class Task(Value):
    name: str
    steps: tuple[TaskStep, ...]
    setup_function: str | None = None
    setup_file: str | None = None
    """This is the one among the test's files that defines the setup function."""
    setup_code: str = ""
