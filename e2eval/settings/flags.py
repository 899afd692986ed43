"""Declares one flag for each setting. Values reach pydantic as typed, so flags and files are checked alike."""

import inspect
from collections.abc import Callable, Collection, Mapping
from typing import Annotated, Any, TypeVar

from cyclopts import Group, Parameter

from e2eval.settings import Settings

Command = TypeVar("Command", bound=Callable[..., Any])

MAIN = Group.create_ordered("Main options")
# What most runs need, in this order. With their help they fill a first screen of 80 by 24.
MAIN_OPTIONS = (
    *("output", "resume", "mode", "offline", "config"),
    *("limit", "max_mutants", "max_time", "judge", "max_cost", "fail_under"),
)
# For the other settings, each group begins at this one and runs to the next.
GROUPS = {
    "input": Group.create_ordered("Where the tests are"),
    "runner": Group.create_ordered("Your own suite and application"),
    "max_cost": Group.create_ordered("Budgets"),
    "tags": Group.create_ordered("Selection, applied in this order"),
    "judge": Group.create_ordered("Judge"),
    "mutation": Group.create_ordered("Mutants and coverage"),
    "engine": Group.create_ordered("Browser"),
    "confine": Group.create_ordered("Confinement and the network"),
    "log_format": Group.create_ordered("Progress"),
}
METAVARS = {
    **dict.fromkeys(("input", "prompts", "contracts", "e2edev_root", "chrome", "chromedriver", "har"), "PATH"),
    "baseline": "FILE",
    **dict.fromkeys(("max_time", "runtime_budget", "mutation_budget"), "TIME"),
    **dict.fromkeys(("python", "requirements_file", "setup", "allow_read", "app_ready"), "PATH"),
    **dict.fromkeys(("app_command", "api_command", "reset_command", "behave_command"), "COMMAND"),
    **dict.fromkeys(("mutate_include", "mutate_exclude"), "PATTERNS"),
    "runner": "NAME",
    "pytest_args": "OPTIONS",
    "app_url": "URL",
    "api_url": "URL",
    "postgres": "DATA",
    "shard": "K/N",
    "executor": "WHERE",
    "ray_address": "ADDRESS",
    "env": "NAME",
    "faults": "DIR",
    "project_name": "NAME",
    "tags": "EXPRESSION",
    "grep": "PATTERN",
    "project": "NAME",
    "max_cost": "DOLLARS",
    "fail_under": "SCORE",
    "confine": "WHEN",
    "allow_ports": "PORTS",
    "max_test_memory": "MB",
    "output": "DIR",
    "mode": "MODE",
    "engine": "ENGINE",
    "coverage_method": "METHOD",
    "log_format": "FORMAT",
    "runner_timeout": "SECONDS",
    "viewport": "WxH",
    "locale": "TAG",
    "judge": "JUDGE",
    "model": "NAME",
    "base_url": "URL",
    "reasoning_effort": "EFFORT",
    "timeout": "SECONDS",
    "prices": "IN,CACHED,OUT",
}
ALIASES = {"limit": "--max-tests", "allow_ports": "--allow-port"}
ONLY_IN_FILES = ("waive",)
CAN_BE_TURNED_OFF = ("coverage", "experiments", "headless", "instrument", "llm_cache", "mutation", "offline", "resume")


def takes_settings(defaults: Mapping[str, Any], *, without: Collection[str] = ()) -> Callable[[Command], Command]:
    """Declares the flags of a command that takes `**flags`. It receives only those that the user gave."""
    config = Parameter(help="A TOML file, or a preset: smoke, full or overnight.", group=MAIN, metavar="FILE")
    flags = {"config": _flag("config", str, config)}
    group = MAIN
    for name, field in Settings.model_fields.items():
        group = GROUPS.get(name, group)
        default = defaults.get(name, field.default)
        shown = ", ".join(default) if isinstance(default, tuple) else default
        described = Parameter(
            help=f"{field.description} [{shown}]" if shown else field.description,
            group=MAIN if name in MAIN_OPTIONS else group,
            metavar=METAVARS.get(name, "NAMES" if isinstance(default, tuple) else "N"),
            alias=ALIASES.get(name),
            allow_leading_hyphen=name == "pytest_args",
            negative=None if name in CAN_BE_TURNED_OFF else (),
        )
        if field.annotation is bool:
            kind: type = bool
        elif isinstance(default, tuple):
            kind = list[str]
        else:
            kind = str
        if name not in (*without, *ONLY_IN_FILES):
            flags[name] = _flag(name, kind, described)
    main = [flags.pop(name) for name in MAIN_OPTIONS if name in flags]

    def declare(command: Command) -> Command:
        own = list(inspect.signature(command).parameters.values())[:-1]
        vars(command)["__signature__"] = inspect.Signature([*own, *main, *flags.values()])
        return command

    return declare


def _flag(name: str, kind: type, described: Parameter) -> inspect.Parameter:
    annotation = Annotated[kind | None, described]  # type: ignore[valid-type]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
