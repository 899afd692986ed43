"""`launch.py MODULE ARGUMENT` calls `main(ARGUMENT)` in a module of this package.

The package gets a private name and its folder leaves the path, so nothing of ours can shadow a module
of the user's.
"""

import importlib
import importlib.util
import sys
from pathlib import Path

PRIVATE_NAME = "_e2eval_runner"

if __name__ == "__main__":
    here = Path(__file__).resolve().parent
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != here]
    spec = importlib.util.spec_from_file_location(PRIVATE_NAME, here / "__init__.py")
    assert spec is not None
    sys.modules[PRIVATE_NAME] = importlib.util.module_from_spec(spec)
    importlib.import_module(f"{PRIVATE_NAME}.{sys.argv[1]}").main(sys.argv[2])
