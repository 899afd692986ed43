"""What every run finds out about this machine is found out once, by the real code, and then remembered.

It holds in pytest's process and in forked commands. The installed script still finds out everything itself.
"""

import os
import pickle
import sys
from functools import cache
from tempfile import NamedTemporaryFile

from actors.work.workers import Workers
from e2eval import Evaluation
from e2eval.project import hosting
from sandbox.machine import chrome
from scoring.model.values import digest

INSTALLED_BROWSERS = set(chrome._on_path(chrome.CHROMES + chrome.SHELLS))
SEARCH_PATHS = ("PATH", "PYTHONPATH", "PYTHONHOME")
_real_schema = Evaluation.model_json_schema
_folder = None


class Note:
    """One answer, in a file so that forked commands share it. Other search paths get another answer."""

    def __init__(self, *question):
        self._file = _folder / digest(repr(question), [os.environ.get(name) for name in SEARCH_PATHS])

    def read(self):
        return pickle.loads(self._file.read_bytes()) if self._file.exists() else None

    def write(self, answer):
        with NamedTemporaryFile(dir=_folder, delete=False) as draft:
            pickle.dump(answer, draft)
        os.replace(draft.name, self._file)  # noqa: PTH105, since tests patch `Path.replace`
        return answer


def folder():
    return _folder


def remember_in(place):
    """Call it once in a process."""
    global _folder
    _folder = place
    _remember_the_toolbar()
    _remember_the_browsers_versions()
    _remember_our_interpreter()
    Evaluation.model_json_schema = staticmethod(lambda **options: pickle.loads(pickled_schema(**options)))


@cache
def pickled_schema(**options):
    return pickle.dumps(_real_schema(**options))


def _remember_the_toolbar():
    """Measuring it starts a whole Chrome and its driver. A failure is never remembered."""
    measure = Workers._measure_toolbar

    async def remembering(workers, worker):
        settings = getattr(worker, "_chrome", None)
        if workers._toolbar_height is not None or settings is None:
            return await measure(workers, worker)
        note = Note("toolbar", settings, workers._host.interpreter.program if workers._host else sys.executable)
        workers._toolbar_height = note.read()
        failure = await measure(workers, worker)
        if workers._toolbar_height:
            note.write(workers._toolbar_height)
        return failure

    Workers._measure_toolbar = remembering


def _remember_the_browsers_versions():
    ask = chrome._version

    def remembering(binary):
        if binary not in INSTALLED_BROWSERS:
            return ask(binary)
        note = Note("version", binary)
        version = note.read() or ask(binary)
        return version if version == chrome.UNKNOWN else note.write(version)

    chrome._version = remembering


def _remember_our_interpreter():
    examine = hosting.examine

    def remembering(python, packages):
        if python != sys.executable:
            return examine(python, packages)
        note = Note("interpreter", sorted(packages))
        return note.read() or note.write(examine(python, packages))

    hosting.examine = remembering
