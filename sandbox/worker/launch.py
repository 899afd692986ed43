"""`launch.py MODULE ARGUMENT` calls `main(ARGUMENT)` in a module of this folder.

The `sandbox` package gets a private name, this folder leaves the path and our other packages are hidden, so nothing of
ours can shadow a module of the user's.
"""

import importlib
import importlib.util
import os
import sys
from pathlib import Path

PRIVATE_NAME = "_e2eval_sandbox"


def load(name: str, file: Path) -> None:
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec is not None and spec.loader is not None
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])


if __name__ == "__main__":
    here = Path(__file__).resolve().parent
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != here]
    load(PRIVATE_NAME, here.parent / "__init__.py")
    importlib.import_module(f"{PRIVATE_NAME}.system.hiding").hide_our_packages()
    if importlib.util.find_spec("websocket") is None:  # an older Selenium does not bring it
        load("websocket", Path(os.environ["E2EVAL_WEBSOCKET"]))
    importlib.import_module(f"{PRIVATE_NAME}.worker.{sys.argv[1]}").main(sys.argv[2])
