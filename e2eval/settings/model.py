"""Defines every setting, with its flag's help."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

import psutil
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from sandbox.targets import ALL_OPERATORS
from scoring.model.agents import Judge
from scoring.model.applications import ApplicationKind
from scoring.model.experiments import Stub
from scoring.model.runs import Engine
from scoring.model.scope import Mode
from scoring.model.waivers import Waiver

# Settings are stored, so a password in a URL is refused.
FIRST_DATA = r"(?s)(?![\w+]+://|.*://[^\s/@]*:[^\s/@]*@)\s*\S.*"
URL = r"https?://[^\s@?/][^\s@?]*"


def usual_workers(cores: int, bytes_of_memory: int) -> int:
    """A job may spend most of its time waiting. A worker takes 300 MB, and twice that while it confirms a failure."""
    return max(1, min(32, 3 * cores, bytes_of_memory // 10**9))


def _split(value: object) -> object:
    items = [value] if isinstance(value, str | int) else value
    if not isinstance(items, list | tuple):
        return value
    names = [name.strip() for item in items for name in str(item).split(",") if name.strip()]
    if items and not names:
        raise ValueError("give one or more names, separated by commas")
    return names


def _among(choices: Iterable[str]) -> AfterValidator:
    def check(names: tuple[str, ...]) -> tuple[str, ...]:
        if set(names) - set(choices):
            raise ValueError(f"choose among {', '.join(choices)}")
        return tuple(str(name) for name in choices if name in names)

    return AfterValidator(check)


def _cap(value: object) -> object:
    if value != "all" and not re.fullmatch(r"[1-9][0-9]*", str(value)):
        raise ValueError("give a whole number above 0, or `all`")
    return value


def _seconds(value: object) -> object:
    if not isinstance(value, str):
        return value
    if not re.fullmatch(r"(\d*\.?\d+ ?[hms]? ?)", value) and not re.fullmatch(r"(\d+ ?[hms] ?){2,3}", value):
        raise ValueError("give seconds, or write it like 90m, 8h or 1h30m")
    units = {"h": 3600, "m": 60}
    return sum(float(number) * units.get(unit, 1) for number, unit in re.findall(r"([\d.]+) ?([hms]?)", value))


def _shaped(pattern: str, example: str) -> AfterValidator:
    def check(value: str) -> str:
        if not re.fullmatch(pattern, value):
            raise ValueError(f"write it like {example}")
        return value

    return AfterValidator(check)


Names = Annotated[tuple[str, ...], BeforeValidator(_split)]
Repeated = Annotated[tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
Duration = Annotated[float, BeforeValidator(_seconds), Field(ge=0, allow_inf_nan=False)]
Count = Annotated[int, Field(ge=1)]
Cap = Annotated[int | Literal["all"], BeforeValidator(_cap)]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    output: Path = Path("reports/latest")
    """The folder for reports and the log."""
    resume: bool = False
    """Do only the work that is missing there, or changed."""
    offline: bool = False
    """Let the browser reach this machine only. E2EVAL_OFFLINE=1 does the same."""
    mode: Mode | None = None
    """basic reads the tests; full also runs them. Unset, it is full where there is an application."""
    input: Path | None = None
    """The same as PATH."""
    e2edev_root: Path | None = None
    """An E2EDev checkout, or its data folder. It overrides --input."""
    fail_under: Annotated[float, Field(ge=0, le=100)] | None = None
    """Exit 1 unless the run is complete, every test has a score, and their average is at least this."""
    waive: tuple[Waiver, ...] = ()
    """Findings that you accept, each with a reason. Only a settings file can give them."""

    runner: str | None = None
    """Whose tests to take, where a project has several kinds: behave, playwright, pytest or webtestpilot."""
    app_command: str | None = None
    """A shell command that serves the application from a copy of the project. {port} gives each worker its own."""
    app_url: Annotated[str, _shaped(URL, "http://127.0.0.1:8000, with no password or query")] | None = None
    """Where the tests expect the application. Without --app-command, it must be running already."""
    app_ready: str | None = None
    """A path or URL that answers once the application is ready. Unset, any answer at its root will do."""
    api_command: str | None = None
    """A shell command for the API server behind a front end. It holds the data, so --app-command's server stays up."""
    api_url: Annotated[str, _shaped(URL, "http://127.0.0.1:3001, with no password or query")] | None = None
    """Where that API server listens, which is where the front end looks for it."""
    reset_command: str | None = None
    """A shell command that restores the application's data before each run of a test."""
    postgres: Annotated[str, _shaped(FIRST_DATA, "empty, seed.sql or a command, with no password or URL")] | None = None
    """Give each worker a PostgreSQL database at {database}. Its first data: empty, a .sql or .dump, or a command."""
    allow_remote_app: bool = False
    """Agree to an --app-url on another machine, where mutated pages may write bad data."""
    python: str | None = None
    """The suite's interpreter. Unset, it is that of a virtual environment in the project, or else our own."""
    behave_command: str | None = None
    """The Python script or module that starts Behave, as in 'manage.py behave' or 'behave -D user=ada'."""
    pytest_args: str | None = None
    """Options for pytest, as in "-m e2e --base-url {url}", in one pair of quotes."""
    env: Repeated = ()
    """NAME passes that variable to tests and application; NAME=VALUE sets it, with {url} and {port}. Repeatable."""
    force_chrome: bool = False
    """Give a suite that asks for Firefox, Edge or a remote browser the local Chrome."""
    requirements_file: Path | None = None
    """Markdown or CSV, linked to scenarios by tags. Unset, it is the project's requirements.md or .csv."""
    project_name: Annotated[str, _shaped(r"\w[\w.-]*", "my-shop")] | None = None
    """The first part of each test's key. Unset, it is the folder's name."""
    setup: Path | None = None
    """For WebTestPilot tasks: a Python file with their setup functions."""

    max_cost: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None
    """Dollars that the model may cost, over all starts."""
    max_model_tokens: Annotated[int, Field(ge=0)] | None = None
    """Tokens that the model's calls may take, input and output together, over all starts of the run."""
    max_time: Duration | None = None
    """How long this start may take: seconds, 90m or 8h."""
    runtime_budget: Duration | None = None
    """No baseline, rerun or coverage run starts once those have taken so long."""
    mutation_budget: Duration | None = None
    """No run against a mutant starts once those have taken so long."""
    dry_run: bool = False
    """Only estimate the calls, dollars and time."""

    tags: Repeated = ()
    """Only the scenarios that fit this tag expression, in place of that in Behave's settings."""
    grep: str | None = None
    """For Playwright Test: only the tests whose titles or tags match this regular expression."""
    project: Repeated = ()
    """For Playwright Test: only this project of its configuration. Repeatable."""
    projects: Names = ()
    """Only these projects, separated by commas."""
    max_projects: Count | None = None
    """Only the first so many projects."""
    requirements: Names = ()
    """Only these requirements: ids, or keys such as PROJECT::3."""
    tests: Names = ()
    """Only these tests: ids, or keys such as PROJECT::3::1."""
    max_tests_per_project: Count | None = None
    """Only the first so many tests of each project."""
    limit: Count | None = None
    """Only the first so many of the tests selected."""

    shard: Annotated[str, _shaped(r"[1-9]\d*/[1-9]\d*", "2/4")] | None = None
    """Only the Kth of N parts of all that, after --limit, for `e2eval merge`."""

    judge: Judge = Judge.RULES
    """Who reviews the tests: rules, model or none."""
    live: bool = False
    """Ask a model. In a run, it is the same as --judge model."""
    model: str = "gpt-6.1-terra"
    """The model to ask. Its key is read from OPENAI_API_KEY."""
    base_url: Annotated[str, _shaped(URL, "http://127.0.0.1:8080/v1, with no password or query")] | None = None
    """A server that speaks Chat Completions, instead of OpenAI."""
    model_concurrency: Annotated[int, Field(ge=1, le=1000)] = 16
    """How many calls are in flight at once."""
    max_output_tokens: Count = 4000
    """For one answer, reasoning included. An answer that is cut off is asked again with twice as many."""
    reasoning_effort: str | None = None
    """Unset, it is low for OpenAI's reasoning models, and not sent to others."""
    timeout: Annotated[float, Field(gt=0, le=86400)] = 120
    """Seconds to wait for one answer."""
    prices: Annotated[str, _shaped(r"(\d*\.?\d+, *){2}\d*\.?\d+", "1.00,0.05,5.00")] | None = None
    """Your own dollars for a million tokens: input, cached input and output, separated by commas."""
    llm_cache: bool = True
    """Reuse the model's answers from earlier runs, and keep this run's."""
    review_runs: Annotated[int, Field(ge=1, le=99)] = 1
    """Ask the model for each review so many times, and take the majority."""
    prompts: Path | None = None
    """A folder of prompts to use in place of ours, such as oracle_critic.md."""
    contracts: Path | None = None
    """A run's contracts.json, to use instead of deriving the behaviours again."""
    mutation_hypotheses: bool = False
    """List the faults that each test would likely catch or miss, judged without running it."""

    mutation: bool = True
    """In Full Mode, run each passing test against mutants of its application."""
    max_mutants: Cap = "all"
    """The most mutants in the whole run, or all."""
    max_mutants_per_project: Cap = 100
    """The most mutants in one project, or all."""
    fair_sample: bool = False
    """Under a cap, draw mutants from the whole application alike, rather than from what each test reaches."""
    quick: bool = False
    """Give each test its verdict from a sample of about a dozen mutants. The report lists the pairs left out."""
    baseline: Path | None = None
    """An earlier run, or its baseline file. Its tests' own mutants are run again, and it helps to find causes."""
    mutation_operators: Annotated[Names, _among(ALL_OPERATORS), Field(min_length=1)] = ALL_OPERATORS
    """Only these operators, separated by commas. Response operators that are named apply even beside server code."""
    mutate_include: Names = ()
    """Mutate only files that fit these patterns, such as 'src/*', separated by commas."""
    mutate_exclude: Names = ()
    """Leave alone the files that fit these."""
    since: str | None = None
    """Mutate only the lines changed since this Git ref, and run the tests that reach them, and edited tests."""
    instrument: bool = True
    """Measure and mutate a served project's own sources. --no-instrument keeps to what the browser receives."""
    build_command: str | None = None
    """A shell command that builds the instrumented sources, or '' for none. Unset, it is `npm run build` if needed."""
    mutants_may_reach: Names = ()
    """Hosts, HOST:PORT pairs or paths outside a worker's copy that mutated server code may use, separated by commas."""
    faults: Path | None = None
    """A folder of WebTestPilot bug scripts, to seed beside the mutants. For tasks, it is their bugs/ folder."""
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0
    """Decides the sample of mutants, and what Math.random gives."""

    coverage: bool = True
    """In Full Mode, measure which statements, branches and functions each test runs."""
    coverage_method: Literal["auto", "cdp", "istanbul"] = "auto"
    """cdp asks Chrome. istanbul needs Node.js and npm's istanbul-lib-instrument; auto uses it where it is installed."""

    engine: Engine = Engine.FAST
    """fast keeps browsers warm and skips sleeps; plain starts Behave and Chrome afresh, in real time."""
    workers: Annotated[int, Field(ge=1, le=256)] = usual_workers(os.cpu_count() or 1, psutil.virtual_memory().total)
    """The most browser jobs at once; fewer run while the cores are busy. Unset: three a core, one a GB, up to 32."""
    executor: Literal["local", "ray"] = "local"
    """Where the workers run: on this machine, or spread over a Ray cluster."""
    ray_address: str = "auto"
    """That cluster. auto is the one that this machine belongs to."""
    runner_timeout: Annotated[float, Field(gt=0, le=86400)] = 60
    """Seconds that one run of a test may take, skipped sleeps included."""
    runtime_retries: Annotated[int, Field(ge=0)] = 3
    """How often a job is tried again when its browser or worker breaks."""
    experiments: bool = True
    """Run a failing test under other conditions, to find the cause."""
    stability_runs: Count = 1
    """Runs of each unchanged test, the baseline included. Repeats take real time."""
    viewport: Annotated[str, _shaped(r"[1-9][0-9]{2,3}x[1-9][0-9]{2,3}", "1280x900")] = "1280x900"
    """The size of the browser's window and screen."""
    locale: Annotated[str, _shaped(r"[a-z]{2,3}(-[A-Za-z0-9]{2,8})*", "en-US")] = "en-US"
    """The browser's language."""
    browser_stubs: Annotated[Names, _among(Stub)] = ()
    """Stand-ins for network, speech, clipboard or notification, separated by commas."""
    headless: bool = True
    """--no-headless shows the browser's window."""
    chrome: str | None = None
    """The browser to use, if not the one on PATH."""
    chromedriver: str | None = None
    """Its driver, if not the one on PATH."""

    confine: Literal["auto", "on", "off"] = "auto"
    """Whether step code runs under bubblewrap. auto says so if it cannot."""
    allow_ports: Annotated[tuple[Annotated[int, Field(ge=1024, le=65535)], ...], BeforeValidator(_split)] = ()
    """Ports on this machine that stay reachable when the run is offline and confined."""
    allow_read: Annotated[tuple[Path, ...], BeforeValidator(_split)] = ()
    """Other folders that confined tests and their application may read."""
    max_test_memory: Count = 2048
    """Megabytes that one test and its browser may take."""
    har: Path | None = None
    """A recording to answer the application's requests from, such as a run's recording.har."""

    log_format: Literal["auto", "bars", "json"] = "auto"
    """Progress on stderr. auto is bars on a terminal and JSON lines elsewhere."""
    quiet: bool = False
    """Show no progress and no closing table."""

    @property
    def inputs(self) -> list[Path]:
        """Returns the files and folders that a run reads."""
        tests = (self.input, self.e2edev_root, self.requirements_file, self.setup)
        contracts = self.contracts
        if contracts and contracts.is_dir():
            contracts /= "contracts.json"
        return [path for path in (*tests, contracts, self.prompts, self.faults, self.har) if path]

    @property
    def commands(self) -> list[str]:
        """Returns the shell commands that start and reset the application."""
        return [command for command in (self.app_command, self.api_command, self.reset_command) if command]

    @property
    def names_an_application(self) -> bool:
        return bool(self.app_command or self.app_url or self.behave_command)

    @property
    def application_kind(self) -> ApplicationKind:
        """Says how the application of a user's own project starts."""
        if self.app_command:
            return ApplicationKind.STARTED_BY_US
        if self.app_url:
            return ApplicationKind.ALREADY_RUNNING
        return ApplicationKind.STARTED_BY_THE_SUITE
