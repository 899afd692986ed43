"""Loads the packages that lie beside this one, by their place. It must be imported before any of them.

Their names are ordinary ones. Looked up by name, `scoring` could be the user's own: `python -m` puts the working
folder first on the path, and so may `PYTHONPATH`.
"""

import importlib.util
import sys
from pathlib import Path


def _load(name: str) -> None:
    file = Path(__file__).parents[1] / name / "__init__.py"
    if name in sys.modules:
        loaded = getattr(sys.modules[name], "__file__", None)
        if loaded and Path(loaded).resolve() == file.resolve():
            return
        raise ImportError(
            f"e2eval has a package named `{name}`, but this process has imported another of that name. "
            "Run the `e2eval` command instead, or call the API from a process of its own."
        )
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec is not None and spec.loader is not None
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])


for _name in ("actors", "bus", "sandbox", "scoring"):
    _load(_name)
