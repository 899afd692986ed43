"""Defines the messages of a worker: one line of JSON in for each job, and one line out."""

import json
import re
from typing import Any, TypedDict
from urllib.parse import urlsplit

SERVER_START_SECONDS = 60
BUILD_SECONDS = 1200
# Instrumented Python finds this folder beside the worker's copy of the project, and imports this package from it.
PROBES_FOLDER = "probes"
PROBES_PACKAGE = "e2eval_probes"
# No probe has this number, so with it nothing is switched on and nothing is noted.
NO_PROBE = -1


class Chrome(TypedDict):
    binary: str
    shell: str | None
    """This is the lighter headless shell, where one of the same version is installed."""
    driver: str
    width: int
    height: int
    locale: str
    offline: bool
    headless: bool
    confined: bool
    forwarded: list[tuple[int, int]]
    """Each pair has the port that tests ask for, and that of this worker's own server."""


class Postgres(TypedDict):
    """Says how a worker makes a PostgreSQL database of its own. With no dump and no command, that starts empty."""

    programs: str
    """This folder holds `initdb` and the others."""
    version: str
    dump: str | None
    """This file of the project has the first data."""
    command: str | None
    """This shell command makes the first data."""


class Hosting(TypedDict):
    """Says how a user's own project runs. In a job, the worker has filled in `{port}`, `{url}` and `{database}`."""

    launcher: list[str]
    """These words start the runner. For one in Python, they are its arguments: a script, or `-m` and a module."""
    session: str | None
    """This runner keeps a session in each worker; see `Session` in `sandbox/runners/base.py`."""
    app_command: str | None
    api_command: str | None
    api_url: str | None
    reset_command: str | None
    postgres: Postgres | None
    url: str | None
    expected_port: int | None
    """Tests ask for this port."""
    ready: str | None
    variables: dict[str, str]
    force_chrome: bool
    left_out: list[str]
    linked: list[str]


class Setup(TypedDict):
    chrome: Chrome
    hosting: Hosting | None
    folder: str
    """The worker makes this scratch folder, and removes it when it ends."""
    ports: list[int]
    bridge: int | None
    """Sockets that listen on those ports are handed out over this descriptor; see `sandbox/machine/bridge.py`."""


class ExchangeData(TypedDict):
    """Mirrors `Exchange` in `scoring/model/recording.py`. In a report, the body is the content in base64."""

    method: str
    url: str
    sent: str
    exact: str
    status: int
    headers: list[tuple[str, str]]
    body: str


class FileReplacement(TypedDict):
    path: str
    sha256: str
    """This is the hash of the original, so that any URL which serves it gets the replacement."""
    base64: str


class PagePatch(TypedDict):
    """Holds bytes, as Latin-1, to replace within whichever served page has them."""

    before: str
    after: str
    probes: list[int]
    """The patch brings these probes to the browser."""


class ResponseMutant(TypedDict):
    """Mirrors `ResponseEdit` in `scoring/model/mutants.py`."""

    probe: int
    request: str | None
    before: str
    after: str
    status: int | None


class ServedData(TypedDict):
    """Mirrors `Served` in `scoring/model/recording.py`, but the body is the content in base64."""

    kind: str
    request: str
    body: str


class Probes(TypedDict):
    active: int | None
    """The mutant with this probe is switched on."""
    usual_loop_turns: int


class Guarding(TypedDict):
    """Says what lies outside a worker; see `sandbox/probes/guard.py`."""

    is_confined: bool
    has_own_network: bool
    outside_ports: list[int]
    """Other programs of this machine listen on these."""
    allowed: list[str]


class ServerOrder(TypedDict):
    """Says what the probes in a project's own sources do on its servers."""

    active: int | None
    """The mutant with this probe is switched on. With None, every probe that runs is noted."""
    is_mutated: bool
    is_heard: bool
    """What the servers run matters to the job, so they start anew."""
    targets: list[str]
    guard: Guarding | None
    """It is None where nothing outside the worker can be reached."""


class Inspecting(TypedDict):
    first_random: float | None
    """`Math.random` gives this at first."""


class PictureOrder(TypedDict):
    """Asks for a picture after the step on this line, or a later one, once the fact has this value."""

    line: int
    fact: str
    value: str | None


class PictureData(TypedDict):
    image: str
    """It is a JPEG, in base64."""
    box: list[float]
    text: str
    """This is all that the page holds, in which secrets are looked for."""


class Watch(TypedDict, total=False):
    """Names the evidence that a job is run for. An empty one asks for a baseline's trace."""

    replacements: list[FileReplacement]
    patches: list[PagePatch]
    responses: list[ResponseMutant]
    fault: str
    """These are the declarations of a bug script, where that is the active mutant."""
    fault_is_idle: bool
    """The fault is seeded and triggers as usual, but its effect is left out."""
    probes: Probes
    servers: ServerOrder
    """The job's application is an instrumented copy."""
    inspection: Inspecting
    picture: PictureOrder
    counters: bool
    """The job reads Istanbul's counters."""
    profiled_files: list[str]


class ScenarioPlaceData(TypedDict):
    """Mirrors `ScenarioPlace` in `scoring/model/inventory.py`."""

    file: str
    line: int
    row: int | None
    node: str | None


class Libraries(TypedDict):
    """Says what a project's tests and servers import; see `sandbox/worker/libraries.py`."""

    modules: list[str]
    own_packages: list[str]
    """These are the project's own code."""
    variables: dict[str, str]
    """The modules were imported under these variables."""


class ReplayOrder(TypedDict):
    """Asks for the test's runs under many mutants; see `sandbox/replay/`."""

    probes: list[int]
    answers: str
    """This is the digest of the answers that the test's control got."""
    has_raced: bool
    """In a control, a timer or an animation came due in real time."""
    patience: float
    """One run may take this many seconds of real time."""


class JobOrder(TypedDict):
    """Holds all that a worker needs to know to do one job."""

    runner: str
    runner_folders: list[str]
    """The runners' packages lie in these folders."""
    engine: str
    files: dict[str, str]
    base: str | None
    file: str
    scenario: ScenarioPlaceData | None
    """None stands for everything in the test's file."""
    earlier: list[ScenarioPlaceData]
    """These scenarios run first, whatever comes of them."""
    is_suite_run: bool
    """If this is true, only the earlier scenarios run."""
    details: dict[str, Any]
    """Only the test's runner reads these."""
    hosting: Hosting | None
    application: str
    entry_page: str | None
    timeout: float
    """Each scenario may take this many seconds."""
    seed: int | None
    """None leaves `Math.random` as it is."""
    locale: str
    viewport: list[int]
    stubs: list[str]
    clock_shift: float
    pause: float
    """The job sleeps this many seconds before each step."""
    toolbar_height: int
    """Chrome's own controls take this much of its window, and the headless shell has to do without it too."""
    watch: Watch
    replay: ReplayOrder | None
    records: bool
    recording: list[ExchangeData]
    responses: str
    """This folder holds the recording's bodies."""
    streams: list[str]
    """These answers are known to stay open. `sandbox/browser/streams.py` names them."""
    libraries: Libraries | None
    """The worker imports these before it forks the job and its server."""
    seeds_python: bool
    """The forked test and server get the seed for `random` too."""
    may_keep_server: bool
    patience: float | None
    """One command to the browser may take this many seconds."""
    awaits_answers: bool
    """A Selenium command first gives the page's new requests a moment to be answered."""
    skips_sleeps: bool
    """If this is false, only the waits that no server can notice are cut short."""


class ApplicationCheck(TypedDict):
    """This is sent in place of a job, to see if the application starts. The answer may hold a failure."""

    try_application: str


class BuildOrder(TypedDict):
    """This is sent in place of a job, to build an instrumented copy. The answer has `built`, or a failure."""

    build: str
    application: str
    servers: ServerOrder


class StepData(TypedDict):
    type: str
    text: str
    line: int


class PlaceData(TypedDict):
    file: str
    line: int


class FailureData(TypedDict, total=False):
    cause: str
    message: str
    step: StepData | None
    hook: str | None
    exception: str
    assertion: bool
    code: PlaceData | None


class ScenarioRunData(TypedDict, total=False):
    """Mirrors `ScenarioRun` in `scoring/model/suite_run.py`."""

    place: ScenarioPlaceData
    values: dict[str, str]
    table: int | None
    outcome: str
    failure: FailureData | None


class ProfiledScript(TypedDict):
    path: str
    source: str
    takes: list[list[tuple[int, int, int]]]
    """Each has blocks: where they start and end, in UTF-16 units, and how often they ran since the take before."""


class ConversationData(TypedDict):
    """Mirrors `Conversation` in `scoring/model/conversations.py`."""

    exchanges: list[str]
    is_whole: bool
    skipped: float
    slept: float


class Report(TypedDict, total=False):
    outcome: str
    failure: FailureData | None
    seconds: float
    retried: list[FailureData]
    scenarios: list[ScenarioRunData]
    in_doubt: bool
    own_browser: bool
    unusual_options: list[str]
    unwatched: str | None
    served: list[ServedData]
    streams: list[str]
    """The job held these answers back, but they stay open. If there are any, nothing else in the report holds."""
    delivered: list[int]
    toolbar_height: int
    server_log: str
    kept_server: bool
    conversation: ConversationData
    imported: Libraries
    preloaded: bool
    reached: list[int]
    infected: list[int]
    on_server: list[int]
    """These probes ran in a server, whereas `reached` has those that ran in a page."""
    in_test: list[int]
    """These ran in the test's own thread."""
    infected_on_server: list[int]
    in_action: list[int]
    """Pages ran these probes once the test's set-up was over."""
    in_action_on_server: list[int]
    """Servers ran these only then."""
    has_mutated_a_follower: bool
    """The mutant ran in a server that stays up; see `sandbox/worker/server_probes.py`."""
    is_flaky: bool
    """In this worker, the test has both failed and passed with no mutant on."""
    contacts: list[str]
    """The server reached for these outside its worker, and the user has not allowed them."""
    built: dict[str, str | None]
    """It maps each file that a build wrote to its content in base64, and each that it removed to None."""
    loop_turns: int
    read_clock: bool
    raced: bool
    observations: list[dict[str, Any]]
    sleeps: list[dict[str, Any]]
    picture: PictureData | None
    recorded: list[ExchangeData]
    trace: dict[str, Any]
    counters: dict[str, list[int]]
    profiled: list[ProfiledScript]
    answers: str
    """This is a digest of what the browser answered to the test's commands."""
    replayed: list["Report"]
    """The first and the last have no mutant on, and those between follow the order's probes. It may stop short."""
    doubt: str
    """It says why a run was not replayed. Such a report holds nothing else."""
    written_ports: list[int]
    """The job may have changed the data behind these; see `sandbox/browser/writes.py`."""
    for_the_session: dict[str, Any]
    """The runner's session takes this out, as it may hold secrets."""
    notice: str
    """An answer to an `ApplicationCheck` may have this to say to the user."""


MEASURE_TOOLBAR = "measure_toolbar"
"""This is sent in place of a job. The answer has `toolbar_height`, or a failure."""


def encode(message: object) -> bytes:
    # A page may hold half of a surrogate pair, which is not valid in UTF-8.
    return json.dumps(message, ensure_ascii=False).encode(errors="replace") + b"\n"


def filled_in(text: str, url: str | None, port: int | None) -> str:
    return text.replace("{url}", url or "").replace("{port}", str(port or ""))


def request_name(method: str, url: str) -> str:
    """`GET /api/books/7` and `GET /api/books/8` are one request."""
    return f"{method} {re.sub(r'(?<=/)[0-9a-f-]*[0-9][0-9a-f-]*(?=/|$)', 'N', urlsplit(url).path)}"


def chrome_for(job: JobOrder, usual: Chrome) -> Chrome:
    """Returns how the job's browsers are to be started. An experiment may ask for another locale or screen."""
    width, height = job["viewport"]
    return {**usual, "locale": job["locale"], "width": width, "height": height}


def language_variable(chrome: Chrome) -> dict[str, str]:
    """Chrome on Linux heeds this, not --lang."""
    return {"LANGUAGE": chrome["locale"].replace("-", "_")}


def is_outside(url: str) -> bool:
    parts = urlsplit(url)
    is_loopback = parts.hostname in ("127.0.0.1", "::1") or f".{parts.hostname}".endswith(".localhost")
    return parts.scheme in ("http", "https") and not is_loopback


def env_error(cause: str, message: str) -> Report:
    return {"outcome": "env_error", "failure": {"cause": cause, "message": message}}


def would_not_start(error: Exception) -> Report:
    reason = " ".join(str(getattr(error, "msg", error)).partition("; For documentation")[0].split())
    return env_error("browser", f"Chrome would not start: {reason}")
