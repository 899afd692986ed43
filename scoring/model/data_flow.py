"""A data flow is the result of following a scenario's code. Both judges read it."""

from collections.abc import Collection
from enum import StrEnum
from typing import NamedTuple

from pydantic import computed_field

from scoring.model.reviews import Evidence
from scoring.model.values import Value

HOLE = "\u2026"
"""It stands for a part of a string that is only known at run time."""


class Source(StrEnum):
    PAGE = "page"
    DIALOG = "dialog"
    STORAGE = "storage"
    CLIPBOARD = "clipboard"
    SPEECH = "speech"
    MEDIA = "media"
    CONSOLE = "console"
    EVENT_PAYLOAD = "event_payload"
    DATA_TRANSFER = "data_transfer"
    SCRIPT = "script"
    """The value is a variable of the application's, or of a spy that the test put in."""
    OWN_PAYLOAD = "own_payload"
    OWN_STORAGE = "own_storage"
    OWN_MOCK = "own_mock"
    """The value is an answer that the test's own route gave."""
    UNKNOWN = "unknown"

    @property
    def set_by_the_test(self) -> bool:
        return self in (Source.OWN_PAYLOAD, Source.OWN_STORAGE, Source.OWN_MOCK)


class Read(NamedTuple):
    source: Source
    locator: str = ""
    aspect: str = ""
    """For an element, it is presence, count, visible, text, value, enabled, selected, style or an attribute's name."""
    moment: int = 0
    """It counts the actions that came before the read."""

    def __str__(self) -> str:
        return " of ".join(filter(None, [self.aspect or self.source.replace("_", " "), self.locator]))


class Flaw(StrEnum):
    CONSTANT = "constant"
    """It looks only at literals and at what the test itself set."""
    SWALLOWED = "swallowed"
    DROPPED = "dropped"
    """It asks a question and ignores the answer."""
    UNFINISHED = "unfinished"
    """It names the subject of a fluent assertion, and nothing that should hold of it."""
    LOCATOR = "locator"
    """It asserts a locator, which only describes an element and is true whether or not there is one."""
    NOT_AWAITED = "not_awaited"
    """It makes a coroutine, and never runs it."""
    LIST_OF_ANSWERS = "list_of_answers"
    """It asserts a list of comparisons, which is true whatever they give."""
    NO_MATCHER = "no_matcher"
    """It gives a plain value where a matcher belongs, and the library takes that for the message."""

    @property
    def may_fail(self) -> bool:
        """Such a check compares nothing, but it still fails where there is nothing at all."""
        return self in (Flaw.LIST_OF_ANSWERS, Flaw.NO_MATCHER)


class CheckKind(StrEnum):
    ASSERTION = "assertion"
    RAISE = "raise"
    WAIT = "wait"
    LOOKUP = "lookup"
    """It is a call of `find_element`, which raises if there is none."""
    TEXT_LOOKUP = "text_lookup"
    """It is a lookup that asks for the very text that its Then step expects."""
    RECORD = "record"
    """A Then step keeps what it saw, and a later step or a teardown checks that."""


class Check(Value):
    kind: CheckKind
    expression: str
    evidence: Evidence
    reads: tuple[Read, ...] = ()
    literals: tuple[str, ...] = ()
    """These are the constants and step arguments that went into it."""
    flaw: Flaw | None = None
    skippable: bool = False
    """It stands in a loop over elements that may be none, or in an `if` with no `else`."""
    loose: bool = False
    """It uses `in` so that wrong values pass: 1 is also in 10, and the empty text is in any."""
    denies: str | None = None
    """This is the text that it asserts a reading not to be, or not to hold."""
    spans_a_pause: bool = False
    """It reads one thing twice, and time passes in between."""
    compares_with_itself: bool = False
    """Both sides of its `==` read the same thing, and nothing happens in between."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def sources(self) -> list[Source]:
        return sorted({read.source for read in self.reads})

    @computed_field  # type: ignore[prop-decorator]
    @property
    def classification(self) -> str:
        """In the original evaluator's words, which label files use."""
        if self.flaw is Flaw.CONSTANT:
            return "constant"
        if not self.reads:
            return "unknown"
        if {read.aspect for read in self.reads} <= BEHAVIOUR_ATTRIBUTES:
            return "element_attribute_proxy"
        kinds = {CLASSES.get(read.source, "unknown") for read in self.reads}
        if len(kinds) > 1:
            return "mixed"
        return kinds.pop()


CLASSES = {
    Source.PAGE: "dom_observation",
    Source.EVENT_PAYLOAD: "event_payload_observation",
    Source.DATA_TRANSFER: "data_transfer_observation",
    Source.OWN_PAYLOAD: "self_fulfilled_event_payload",
}
# These say what an element allows, not what has happened.
BEHAVIOUR_ATTRIBUTES = {"draggable", "contenteditable", "onclick", "required"}


class ActionKind(StrEnum):
    OPEN = "open"
    CLICK = "click"
    TYPE = "type"
    CLEAR = "clear"
    SELECT = "select"
    POINTER = "pointer"
    SCRIPT = "script"
    DIALOG = "dialog"
    WINDOW = "window"
    SWITCH = "switch"
    """The test turns to another frame or window."""


class Action(Value):
    kind: ActionKind
    evidence: Evidence
    locator: str = ""
    text: str | None = None
    """This is what is typed, chosen or run."""


class StepFlow(Value):
    type: str
    text: str
    evidence: Evidence
    definition: Evidence | None = None
    """It is None for a step that does not bind."""
    moment: int = 0
    """It counts the actions that came before the step."""
    actions: tuple[Action, ...] = ()
    checks: tuple[Check, ...] = ()
    opaque: bool = False
    """It calls code that is not in sight, which may act or check."""
    keeps_something: bool = False
    """It stores something that a later step can read."""
    table: tuple[str, ...] = ()
    """These are the cells below the headings of its table, or the lines of its doc string."""


class DataFlow(Value):
    steps: tuple[StepFlow, ...] = ()
    hook_checks: tuple[Check, ...] = ()
    """These are the checks of after-hooks, cleanups and the teardowns of fixtures."""
    has_gherkin: bool = True
    """Without it, a step is a statement of the test, and its text is code that claims nothing."""

    @property
    def checks(self) -> list[Check]:
        """Waits and raises count only where a result is expected, and plain lookups not at all."""
        expected = (CheckKind.WAIT, CheckKind.RAISE, CheckKind.TEXT_LOOKUP)
        checks_of_steps = [(step.type, step.checks) for step in self.steps]
        checks_of_steps.append(("then", self.hook_checks))
        return [
            check
            for step_type, checks in checks_of_steps
            for check in checks
            if check.kind is CheckKind.ASSERTION or (step_type == "then" and check.kind in expected)
        ]

    def steps_on(self, lines: Collection[int] | None) -> list[StepFlow]:
        """If the lines are not known, it returns all steps."""
        return [step for step in self.steps if lines is None or step.evidence.line_start in lines]

    def checks_on(self, lines: Collection[int] | None) -> list[Check]:
        """Returns the checks of those steps and of the hooks."""
        return DataFlow(steps=self.steps_on(lines), hook_checks=self.hook_checks).checks

    @computed_field  # type: ignore[prop-decorator]
    @property
    def assertions(self) -> list[Check]:
        """One for each place in the code. A helper's counts as sound if any caller lets it fail."""
        found: dict[Evidence, Check] = {}
        for check in self.checks:
            is_new = check.evidence not in found or check.flaw is None
            if is_new and check.kind is CheckKind.ASSERTION and check.flaw is not Flaw.DROPPED:
                found[check.evidence] = check
        return list(found.values())
