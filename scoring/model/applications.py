"""An application is what tests drive. It can be run in several ways."""

from enum import StrEnum

from scoring.model.values import Value


class ApplicationKind(StrEnum):
    """The kind says where an application comes from, how it starts, and how its data goes back to the start."""

    STATIC_FILES = "static_files"
    """The browser opens a copy of the folder. A test that changes the copy gets a new one for its next run."""
    STARTED_BY_US = "started_by_us"
    """Each worker runs `--app-command` in a copy of the project, and starts anew or runs `--reset-command`."""
    STARTED_BY_THE_SUITE = "started_by_the_suite"
    """The suite's own hooks or launcher start it in a copy of the project, and it ends with each job."""
    ALREADY_RUNNING = "already_running"
    """All tests share the server at `--app-url`. Only `--reset-command` can reset it."""
    MIRROR = "mirror"
    """It is not run. It holds what a served application sent, so that this can be read as source."""

    @property
    def is_served(self) -> bool:
        """Says whether pages come from a server, so that the source is known only from what the browser receives."""
        return self is not ApplicationKind.STATIC_FILES

    @property
    def runs_from_its_folder(self) -> bool:
        """A server that is already running may write to the folder, and the folder need not be what it serves."""
        return self is not ApplicationKind.ALREADY_RUNNING


class Application(Value):
    kind: ApplicationKind
    folder: str
    entry_page: str | None = None
    """This is the page of static files that a test opens if it names none."""
    digest: str = ""
    """It hashes every file's relative path and content, for an application that runs from its folder."""

    @property
    def is_served(self) -> bool:
        return self.kind.is_served

    def version(self, epoch: int) -> str | int:
        """Says which application a result is about. One that is already running may differ in each epoch."""
        if self.kind.runs_from_its_folder:
            return self.digest
        return epoch


class Mirror(Application):
    """A mirror is what a served application sent to the tests' browsers, laid out as files."""

    kind: ApplicationKind = ApplicationKind.MIRROR
    requests: dict[str, str] = {}
    """It maps each file of data to the request that it answered, as in `GET /api/cart`."""
