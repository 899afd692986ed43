"""Brings a stored start of format 1 into today's shape. The log itself is never rewritten."""

from typing import Any

from scoring.model.applications import ApplicationKind

Stored = dict[str, Any]


def upgraded_start(start: Any) -> Any:
    """Returns anything that is not a stored start of format 1 as it is."""
    if not isinstance(start, dict):
        return start
    inventory = start.get("inventory")
    if not isinstance(inventory, dict) or "pairings" not in inventory:
        return start
    extra_work = [work for name in ("pairings", "surveys", "commissions") for work in inventory.get(name, ())]
    applications = {
        project_id: application | {"kind": _kind_of(application, start["config"])}
        for project_id, application in inventory["applications"].items()
    }
    tests = [_upgraded_test(test, inventory.get("texts", [])) for test in inventory["tests"]]
    return start | {"inventory": inventory | {"tests": tests, "applications": applications}, "extra_work": extra_work}


def _upgraded_test(test: Stored, texts: list[str]) -> Stored:
    project = test["behave_project"]
    task = test.get("task")
    renamed = test | {"project": project, "file": test["feature_file"]}
    if task is None:
        return renamed | {"runner": "behave"}
    setup_code = ""
    if task["setup_file"]:
        setup_code = texts[project["files"][task["setup_file"]]]
    return renamed | {"runner": "webtestpilot", "details": task | {"setup_code": setup_code}}


def _kind_of(application: Stored, config: Stored) -> ApplicationKind:
    if application["entry_page"] is not None:
        return ApplicationKind.STATIC_FILES
    if not application["digest"]:
        return ApplicationKind.ALREADY_RUNNING
    if config.get("app_command"):
        return ApplicationKind.STARTED_BY_US
    return ApplicationKind.STARTED_BY_THE_SUITE
