"""Commands in processes of their own, forked from one that has imported e2eval. That takes most of a short one's time.

`support.run_command` starts the installed script instead, for tests of starting itself.
"""

import multiprocessing
import os
import sys
from importlib.metadata import entry_points
from pathlib import Path
from subprocess import CompletedProcess
from tempfile import TemporaryDirectory

from e2eval.reports import markdown, page
from tests import remembering

# Not from pytest's own process, whose threads may hold locks.
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["e2eval.cli", "pytest", "anyio._backends._asyncio", "uvloop", __name__])
SCRIPTS = {script.name: script for script in entry_points(group="console_scripts")}

for templates in (markdown.TEMPLATES, page.TEMPLATES):  # else each command would compile them
    for template in templates.list_templates(extensions=["jinja"]):
        templates.get_template(template)
remembering.pickled_schema(mode="serialization")


def run_forked(name, *arguments, cwd="."):
    words = [name, *map(str, arguments)]
    environment = os.environ | {"E2EVAL_OFFLINE": "1", "COLUMNS": "150"}
    environment.pop("PYTEST_VERSION", None)  # else Cyclopts warns on stderr that it reads sys.argv under pytest
    with TemporaryDirectory() as folder:
        outputs = [Path(folder, "stdout"), Path(folder, "stderr")]
        process = FORKS.Process(target=_become, args=(words, cwd, environment, outputs, remembering.folder()))
        process.start()
        process.join()
        return CompletedProcess(words, process.exitcode, *(file.read_text() for file in outputs))


def _become(words, cwd, environment, outputs, notes):
    for descriptor, file in enumerate(outputs, 1):
        os.dup2(os.open(file, os.O_WRONLY | os.O_CREAT), descriptor)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    if notes:
        remembering.remember_in(notes)
    sys.argv = words
    SCRIPTS[words[0]].load()()
