"""Changes a library only if a test imports it, so that other jobs do not pay for the import."""

import importlib.util
import sys
from collections.abc import Callable, Collection
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


def after_import(names: Collection[str], change: Callable[[ModuleType], None]) -> None:
    """Calls `change` with the first of these modules that is imported, before its importer gets it."""
    for name in names:
        if name in sys.modules:
            change(sys.modules[name])
            return
    sys.meta_path.insert(0, _Finder(names, change))


class _Finder:
    def __init__(self, names: Collection[str], change: Callable[[ModuleType], None]) -> None:
        self._names = names
        self._change = change

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name not in self._names:
            return None
        sys.meta_path.remove(self)
        spec = importlib.util.find_spec(name)
        if spec and spec.loader:
            loader: Any = spec.loader
            execute = loader.exec_module

            def execute_and_change(module: ModuleType) -> None:
                execute(module)
                self._change(module)

            loader.exec_module = execute_and_change
        return spec
