"""Hides our packages from a Python that a project starts, such as its server's. See `../hiding.py`.

Python imports a module of this name as it starts. This folder is put on `PYTHONPATH` only for a project that has
a module with one of our names.
"""

import importlib.util
import runpy
import sys
from pathlib import Path

HERE = Path(__file__).parent
# An older Python cannot have our packages, nor read `hiding.py`.
OLDEST_PYTHON = (3, 11)


def run_the_usual_module() -> None:
    """The interpreter or the project may have a `sitecustomize` too, which this one stands in front of."""
    sys.path[:] = [entry for entry in sys.path if Path(entry) != HERE]
    ours = sys.modules.pop(__name__)
    if importlib.util.find_spec(__name__):
        importlib.import_module(__name__)
    else:
        sys.modules[__name__] = ours


if __name__ == "sitecustomize":
    if sys.version_info >= OLDEST_PYTHON:
        runpy.run_path(str(HERE.parent / "hiding.py"))["hide_our_packages"]()
    run_the_usual_module()
