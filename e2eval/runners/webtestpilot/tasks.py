"""Reads a WebTestPilot task from its YAML."""

import ast
import os
import re
from pathlib import Path

import yaml

from e2eval.errors import InputError
from e2eval.files.text import read_text, unix_lines
from scoring.model.inventory import ProjectText, Test
from scoring.model.naming import slug
from scoring.model.values import storable
from scoring.runners.webtestpilot.tasks import Snippet, Task, TaskStep

TASKS_FOLDER = "test_cases"
SUFFIXES = (".yaml", ".yml")

Fields = dict[str, yaml.Node]


def find_task_files(path: Path) -> list[Path]:
    """The path is a task, a folder of them, an application's folder, or the folder of all those."""
    if not path.is_dir():
        files = [path]
    elif path.name == TASKS_FOLDER:
        files = sorted(path.glob("*"))
    else:
        files = sorted([*path.glob(f"{TASKS_FOLDER}/*"), *path.glob(f"*/{TASKS_FOLDER}/*")])
    return [file.resolve() for file in files if file.suffix.lower() in SUFFIXES]


def read_task(file: Path, setup: Path | None, project_name: str | None) -> Test:
    root = file.parent
    if root.name == TASKS_FOLDER:
        root = root.parent
    path = file.relative_to(root).as_posix()
    text = unix_lines(read_text(file))
    try:
        top = _fields(file, yaml.compose(text, yaml.SafeLoader))
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{file}: not valid YAML: {' '.join(str(error).split())}. Correct it there.") from error
    listed = top.get("steps")
    if not isinstance(listed, yaml.SequenceNode) or not listed.value:
        raise InputError(f"{file}: it has no list of `steps`. Give each an action, an expectation and a solution.")
    written = [_fields(file, node, "action", "expectation") for node in listed.value]
    steps = []
    for fields in written:
        final = top.get("assertion_check") if fields is written[-1] else None
        checks = [fields.get("action_check") or fields.get("ground_truth"), final]
        steps += [
            _step("when", fields["action"], [fields.get("solution")]),
            _step("then", fields["expectation"], checks),
        ]
    files = {path: text}
    setup_file = None
    if setup:
        setup_file = Path(os.path.relpath(setup, root)).as_posix()
        files[setup_file] = unix_lines(read_text(setup))
    return Test(
        runner="webtestpilot",
        project_id=project_name or slug(root.name) or "tasks",
        requirement_id=re.sub(r"[,:]", "-", file.stem),
        test_id="1",
        requirement=_text(top.get("description")),
        project=ProjectText(files=files, folder=str(root)),
        file=path,
        details=Task(
            name=_text(top.get("name")) or file.stem,
            steps=tuple(steps),
            setup_function=_text(top.get("setup_function")) or None,
            setup_file=setup_file,
            setup_code=files[setup_file] if setup_file else "",
        ).model_dump(mode="json"),
    )


def check_setup(test: Test) -> None:
    """WebTestPilot itself goes on without a function that it lacks, and the task then fails for no fault of its own."""
    task = Task.model_validate(test.details)
    name = task.setup_function
    if not name:
        return
    try:
        tree = ast.parse(task.setup_code)
    except SyntaxError as error:
        raise InputError(f"--setup, line {error.lineno}: {error.msg}. Correct it there.") from error
    if not any(name in (getattr(node, field, None) for field in ("name", "asname", "id")) for node in ast.walk(tree)):
        raise InputError(f"{test.file} needs a setup function. Give --setup a file with `def {name}(page):`.")


def _fields(file: Path, node: yaml.Node | None, *required: str) -> Fields:
    place = f"{file}, line {node.start_mark.line + 1 if node else 1}"
    if not isinstance(node, yaml.MappingNode):
        raise InputError(f"{place}: this is no task or step. Write it as `key: value` lines.")
    fields = {str(key.value): value for key, value in node.value}
    if len(fields) < len(node.value):
        raise InputError(f"{place}: a key stands twice here. Remove one, or start a new step with `-`.")
    if missing := [name for name in required if not _text(fields.get(name))]:
        raise InputError(f"{place}: the step has no {missing[0]}. Write one, as text.")
    return fields


def _text(node: yaml.Node | None) -> str:
    if not isinstance(node, yaml.ScalarNode) or node.tag.endswith(":null"):
        return ""
    return storable(node.value).strip()


def _step(kind: str, prose: yaml.Node, code: list[yaml.Node | None]) -> TaskStep:
    snippets = []
    for node in code:
        if isinstance(node, yaml.ScalarNode) and _text(node):
            line = node.start_mark.line + 1
            if node.style in ("|", ">"):  # a block's text starts on the line below its sign
                line += 1
            snippets.append(Snippet(code=storable(node.value), line=line))
    return TaskStep(
        type=kind, text=" ".join(_text(prose).split()), line=prose.start_mark.line + 1, snippets=tuple(snippets)
    )
