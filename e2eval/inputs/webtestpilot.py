"""WebTestPilot's formats: a task in YAML, and a bug script that seeds a fault."""

import ast
import os
import re
from collections.abc import Container
from pathlib import Path

import yaml

from e2eval.errors import InputError
from e2eval.inputs.text import read_text, unix_lines
from sandbox.source.syntax import parse
from scoring.inventory import BehaveProject, Test
from scoring.naming import slug
from scoring.tasks import Snippet, Task, TaskStep
from scoring.values import storable

TASKS_FOLDER = "test_cases"
BUGS_FOLDER = "bugs"
SUFFIXES = (".yaml", ".yml")
BLOCKS = ("isConditionMet", "onConditionMet")

Fields = dict[str, yaml.Node]


def find_task_files(path: Path) -> list[Path]:
    """The path is a task, a folder of them, an application's folder, or the folder of all those."""
    patterns = ["*"] if path.name == TASKS_FOLDER else [f"{TASKS_FOLDER}/*", f"*/{TASKS_FOLDER}/*"]
    files = sorted(file for pattern in patterns for file in path.glob(pattern)) if path.is_dir() else [path]
    return [file.resolve() for file in files if file.suffix.lower() in SUFFIXES]


def read_task(file: Path, setup: Path | None, project_name: str | None) -> Test:
    root = file.parents[file.parent.name == TASKS_FOLDER]
    path, text = file.relative_to(root).as_posix(), unix_lines(read_text(file))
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
    setup_file = Path(os.path.relpath(setup, root)).as_posix() if setup else None
    files = {path: text} | ({setup_file: unix_lines(read_text(setup))} if setup and setup_file else {})
    return Test(
        project_id=project_name or slug(root.name) or "tasks",
        requirement_id=re.sub(r"[,:]", "-", file.stem),
        test_id="1",
        requirement=_text(top.get("description")),
        behave_project=BehaveProject(files=files, folder=str(root)),
        feature_file=path,
        task=Task(
            name=_text(top.get("name")) or file.stem,
            steps=tuple(steps),
            setup_function=_text(top.get("setup_function")) or None,
            setup_file=setup_file,
        ),
    )


def check_setup(test: Test) -> None:
    """WebTestPilot itself goes on without a function that it lacks, and the task then fails for no fault of its own."""
    if test.task is None or not (name := test.task.setup_function):
        return
    try:
        tree = ast.parse(test.behave_project.files.get(test.task.setup_file or "", ""))
    except SyntaxError as error:
        raise InputError(f"--setup, line {error.lineno}: {error.msg}. Correct it there.") from error
    if not any(name in (getattr(node, field, None) for field in ("name", "asname", "id")) for node in ast.walk(tree)):
        raise InputError(f"{test.feature_file} needs a setup function. Give --setup a file with `def {name}(page):`.")


def read_faults(folder: Path, wanted: Container[str] | None) -> dict[str, str]:
    """By folder and file, the two declarations of each bug script."""
    files = sorted(folder.glob("*.js"))
    if not files:
        raise InputError(f"--faults {folder}: there is no .js file in it. Give the folder of the bug scripts.")
    return {
        f"{folder.resolve().name}/{file.name}": "\n".join(_block(file, name) for name in BLOCKS)
        for file in files
        if wanted is None or file.name in wanted
    }


def _block(file: Path, name: str) -> str:
    found = re.findall(rf"// BEGIN {name}\b(.*?)// END {name}\b", unix_lines(read_text(file)), re.S)
    if not found:
        raise InputError(f"{file}: it lacks {name}. Declare it between `// BEGIN {name}` and `// END {name}`.")
    if parse(found[-1].encode()).has_error:
        raise InputError(f"{file}: its {name} block is not valid JavaScript. Correct it there.")
    return str(found[-1]).strip()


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
    return storable(node.value).strip() if isinstance(node, yaml.ScalarNode) and not node.tag.endswith(":null") else ""


def _step(kind: str, prose: yaml.Node, code: list[yaml.Node | None]) -> TaskStep:
    snippets = (
        # A block's text starts on the line below its sign.
        Snippet(code=storable(node.value), line=node.start_mark.line + 1 + (node.style in ("|", ">")))
        for node in code
        if isinstance(node, yaml.ScalarNode) and _text(node)
    )
    return TaskStep(
        type=kind, text=" ".join(_text(prose).split()), line=prose.start_mark.line + 1, snippets=tuple(snippets)
    )
