"""Writes the reports into the output folder. Each file is replaced whole, never written in place."""

import os
import re
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import to_json

from actors.log.events import LOG
from actors.log.state import State
from actors.log.store import Store
from actors.planning.plan import recordings
from e2eval.errors import AGAIN
from e2eval.files.owned_folder import Content, OwnedFolder
from e2eval.inputs.contracts import CONTRACTS_FILE, ContractsFile
from e2eval.reports.change import annotations
from e2eval.reports.formats.har import HAR_FILE, har_of
from e2eval.reports.formats.junit import junit
from e2eval.reports.formats.lcov import lcov
from e2eval.reports.formats.mutation_elements import mutation_elements
from e2eval.reports.formats.sarif import sarif
from e2eval.reports.formats.tables import tables
from e2eval.reports.markdown import render
from e2eval.reports.page import page_in_pieces
from e2eval.reports.reported import Reported
from scoring.comparing.baseline import snapshot_of
from scoring.model.inventory import Inventory
from scoring.model.values import digest
from scoring.report.evaluation import SCHEMA_VERSION, Evaluation
from scoring.report.requirements import RequirementReport
from scoring.report.tests import TestReport

MANIFEST = "run_manifest.json"
RUN_FILES = ("evaluation.json", "config.json", "inventory.json", "summary.md")
FOR_OTHER_TOOLS = ("junit.xml", "results.sarif", "mutation-report.json", "lcov.info", "evaluation.schema.json")
TABLES = ("tests.csv", "requirements.csv", "mutants.csv", "findings.csv")
PAGE = "report.html"
BASELINE = "baseline.json"
ANNOTATIONS = "annotations.txt"
CALIBRATION = "mutation_calibration.json"
PROJECT_FILES = (
    "project_summary.md",
    "source_model.json",
    "selector_grounding.json",
    "runtime_results.json",
    "runtime_traces.json",
    "stability_results.json",
    "coverage.json",
    "mutation_plan.json",
    "mutation_results.json",
    "dynamic_evidence.json",
)


def foresee_reports(folder: OwnedFolder, inventory: Inventory, config: Mapping[str, Any]) -> None:
    """Raises InputError if a file of the user's lies where this run may write one."""
    given = given_back(folder.path, config)
    if CONTRACTS_FILE not in given:
        folder.foresee([CONTRACTS_FILE], "Give it to the run as --contracts, or move it away")
    names = [MANIFEST, *RUN_FILES, PAGE, BASELINE, *FOR_OTHER_TOOLS, *TABLES]
    if inventory.applications:
        names += [CALIBRATION, HAR_FILE]
    if config.get("since"):
        names.append(ANNOTATIONS)
    for project_id in dict.fromkeys(test.project_id for test in inventory.tests):
        names += [f"projects/{folder_name(project_id)}/{name}" for name in PROJECT_FILES]
    folder.foresee(name for name in names if name not in given)


def given_back(folder: Path, config: Mapping[str, Any]) -> set[str]:
    """Names the folder's files that the run takes as input. They stay, since they may hold more than it selected."""
    # The settings' paths start from the run's working folder, which need not be ours.
    places = {folder.resolve(), Path(config["output"]).resolve()}
    names = set()
    for setting, name in (("contracts", CONTRACTS_FILE), ("har", HAR_FILE)):
        if config[setting] and Path(config[setting]).resolve() in {*places, *(place / name for place in places)}:
            names.add(name)
    return names


def write_reports(folder: OwnedFolder, evaluation: Evaluation, state: State, way_on: str = AGAIN) -> None:
    if not (evaluation.tests or evaluation.since):  # the start had only extra work
        return

    def files() -> Iterator[tuple[str, Content]]:
        given = given_back(folder.path, evaluation.config)
        written = []
        for name, content in _contents(folder.path, evaluation, state):
            if content and name not in given:
                written.append(name)
                yield name, content if isinstance(content, str | bytes | Iterator) else json_of(content)
        yield MANIFEST, json_of(_manifest(evaluation, state, sorted(written)))

    folder.write(files(), outdated=_is_of_one_start, way_on=way_on)


def _is_of_one_start(name: str) -> bool:
    """Such a file of an earlier start would pass for this one's."""
    return name in (PAGE, BASELINE, ANNOTATIONS, CALIBRATION, *FOR_OTHER_TOOLS, *TABLES) or name.startswith("projects/")


def json_of(content: object) -> bytes:
    return to_json(content, indent=2) + b"\n"


def _in_pieces(evaluation: Evaluation) -> Iterator[bytes]:
    """Yields what `json_of` returns, one item of a list at a time. All at once would double a large run's memory."""
    for position, (name, value) in enumerate(evaluation):
        yield b'%s\n  "%s": ' % (b"," if position else b"{", name.encode())
        if isinstance(value, list) and value:
            for number, item in enumerate(value):
                yield (b"," if number else b"[") + (b"\n" + to_json(item, indent=2)).replace(b"\n", b"\n    ")
            yield b"\n  ]"
        else:
            yield to_json(value, indent=2).replace(b"\n", b"\n  ")
    yield b"\n}\n"


def folder_name(project_id: str) -> str:
    """An id such as `../x` must never become a path."""
    safe = re.sub(r"[^\w-]", "_", project_id)[:60]
    return safe if safe == project_id else f"{safe}-{digest(project_id)[:8]}"


def _contents(folder: Path, evaluation: Evaluation, state: State) -> Iterator[tuple[str, object]]:
    folders = {project.project_id: f"projects/{folder_name(project.project_id)}" for project in evaluation.projects}
    summary = render("summary.md" if evaluation.tests else "change.md", run=evaluation, folders=folders)
    yield from zip(RUN_FILES, (_in_pieces(evaluation), evaluation.config, evaluation.inventories, summary), strict=True)
    if evaluation.since:
        yield ANNOTATIONS, annotations(evaluation.since)
    if not evaluation.tests:
        return
    contracts = {suite.suite_key: suite.behaviors for suite in evaluation.requirements if suite.behaviors}
    if contracts:
        yield CONTRACTS_FILE, ContractsFile(contracts=contracts)
    reported = Reported.of(folder, evaluation, state)
    roots = {test.project.folder for test in state.current.inventory.tests if test.project.folder}
    if any(map(folder.resolve().is_relative_to, roots)) and not os.path.lexists(folder / ".gitignore"):
        yield ".gitignore", "*\n"
    yield PAGE, page_in_pieces("report", reported=reported, served=False)
    if not evaluation.since:
        yield BASELINE, snapshot_of(evaluation)
    schema = {"$schema": GenerateJsonSchema.schema_dialect, **Evaluation.model_json_schema(mode="serialization")}
    formats = (junit(reported), sarif(reported), mutation_elements(reported), lcov(reported), schema)
    yield from zip((*FOR_OTHER_TOOLS, *TABLES), (*formats, *tables(evaluation)), strict=True)
    yield CALIBRATION, evaluation.mutation_calibration
    yield HAR_FILE, har_of(recordings(state), Store(folder).responses)
    evidence = reported.projects
    for project in evaluation.projects:
        project_id = project.project_id
        tests = reported.tests_of(project_id)
        requirements = reported.requirements_of(project_id)
        coverage = None
        if project.coverage:
            coverage = {"project": project.coverage, "tests": {test.record_key: test.coverage for test in tests}}
        contents = (
            render("project_summary.md", run=evaluation, project=project, tests=tests, requirements=requirements),
            evidence[project_id].source,
            {test.record_key: test.selectors for test in tests if test.runtime},
            {test.record_key: test.runtime for test in tests if test.runtime},
            {test.record_key: test.runtime_trace for test in tests if test.runtime_trace},
            {test.record_key: test.stability for test in tests if test.stability},
            coverage,
            evidence[project_id].plan,
            evaluation.mutation_results.get(project_id),
            _dynamic_evidence(tests, requirements) if project.outcome_counts else None,
        )
        yield from zip((f"{folders[project_id]}/{name}" for name in PROJECT_FILES), contents, strict=True)


def _dynamic_evidence(tests: list[TestReport], requirements: list[RequirementReport]) -> dict[str, object]:
    return {
        "oracle_reviews": [review for test in tests for review in test.reviews if review.agent == "dynamic_oracle"],
        "survivors": {test.record_key: test.mutation.survivors for test in tests if test.mutation},
        "suite_reviews": [suite.dynamic_review for suite in requirements if suite.dynamic_review],
        "behavior_coverage": {suite.suite_key: suite.dynamic_behavior_coverage for suite in requirements},
    }


def _manifest(evaluation: Evaluation, state: State, files: list[str]) -> dict[str, object]:
    started = state.current
    ended = state.ended if state.ended and state.ended.start == started.start else None
    return {
        "run_id": evaluation.run_id,
        "complete": evaluation.complete,
        "gate_failures": evaluation.gate_failures,
        "e2eval_version": version("e2eval"),
        "schema_version": SCHEMA_VERSION,
        "log_format": LOG.version,
        "starts": started.start,
        "started_at": started.at,
        "ended_at": ended.at if ended else None,
        "jobs_run": ended.jobs_run if ended else None,
        "interpreter": started.interpreter,
        "browser": started.browser,
        "files": files,
    }
