"""The Runtime Trace is what happened in the browser during one run, up to its failure."""

from urllib.parse import urlsplit

from scoring.model.conversations import Conversation
from scoring.model.recording import Recording, Served
from scoring.model.reviews import Artifact
from scoring.model.runs import Run, Step
from scoring.model.source import Frame
from scoring.model.values import Value


class Entry(Value):
    step: int | None
    """This is the position in `Trace.steps` of the step that was under way. It is None before the first."""


class ConsoleEntry(Entry):
    level: str
    """It is the console's method, or `uncaught`."""
    text: str
    stack: tuple[Frame, ...] = ()


class Request(Entry):
    method: str
    url: str
    """A file of the application has a path alone."""
    kind: str
    status: int | None = None
    error: str | None = None
    stack: tuple[Frame, ...] = ()

    @property
    def problem(self) -> str | None:
        if self.status and self.status >= 400:
            return f"status {self.status}"
        return self.error

    @property
    def is_own(self) -> bool:
        """It asked for a file, or was answered by the server that the test started on this machine."""
        return not urlsplit(self.url).netloc or (self.is_local and self.status is not None)

    @property
    def is_local(self) -> bool:
        return urlsplit(self.url).hostname in ("localhost", "127.0.0.1", "::1")


class ApiCall(Entry):
    api: str
    name: str
    detail: str


class Lookup(Entry):
    using: str
    value: str
    found: bool


class Command(Entry):
    """Any WebDriver command but a lookup. What is typed is left out."""

    name: str
    detail: str
    value: str | None


class Element(Value):
    locator: str
    tag: str
    anchors: tuple[str, ...]
    around: tuple[str, ...]
    within: tuple[str, ...]
    is_collapsed: bool
    """It is laid out, but has no width or no height."""


class Scene(Value):
    url: str
    locale: str
    elements: tuple[Element, ...]
    """These are the elements that the test had looked up."""
    dom: Artifact | None = None
    screenshot: Artifact | None = None


class Trace(Value):
    steps: tuple[Step, ...] = ()
    console: tuple[ConsoleEntry, ...] = ()
    requests: tuple[Request, ...] = ()
    calls: tuple[ApiCall, ...] = ()
    lookups: tuple[Lookup, ...] = ()
    commands: tuple[Command, ...] = ()
    anchors: tuple[str, ...] = ()
    """These are all the anchors that any element had at any time."""
    scene: Scene | None = None

    @property
    def errors(self) -> list[ConsoleEntry]:
        return [entry for entry in self.console if entry.level == "uncaught"]

    def failed_requests(self, *kinds: str) -> list[Request]:
        return [request for request in self.requests if request.problem and request.kind in kinds]

    @property
    def lacking(self) -> list[Request]:
        """Returns the code, data and media that did not load. However that bears on a failure, nobody is blamed."""
        return self.failed_requests("Document", "Script", "Fetch", "XHR", "Media")

    @property
    def artifacts(self) -> list[Artifact]:
        if self.scene is None:
            return []
        return [artifact for artifact in (self.scene.screenshot, self.scene.dom) if artifact]


class TracedRun(Run):
    trace: Trace = Trace()
    recording: Recording = ()
    served: tuple[Served, ...] = ()
    conversation: Conversation | None = None
    """Only a served application has one."""
