"""Makes a bare `assert a == b` in the project's code say which values it compared."""

import ast
import builtins
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from itertools import count
from pathlib import Path
from types import CodeType
from typing import Any

LONGEST_VALUE = 200
NOTE = "_e2eval_compared"
MESSAGE = "_e2eval_comparison"

_values: dict[int, Any] = {}
"""It holds the last value of each operand, by a number of its own, since one may call code that asserts too."""
_numbers = count()


def explain_assertions(project: Path) -> None:
    """From now on, the project's files are compiled with messages. Each operand is still evaluated once."""
    compile_as_it_is: Callable[..., Any] = builtins.compile
    code_from_cache = SourceFileLoader.get_code

    def compile_with_messages(source: Any, filename: Any, mode: str, flags: int = 0, *rest: Any, **more: Any) -> Any:
        is_a_file = mode == "exec" and isinstance(source, str | bytes) and not flags & ast.PyCF_ONLY_AST
        if is_a_file and _is_written_in(project, filename):
            source = compile_as_it_is(source, filename, mode, ast.PyCF_ONLY_AST, dont_inherit=True)
            _add_messages(source)
        return compile_as_it_is(source, filename, mode, flags, *rest, **more)

    def code_from_source(loader: SourceFileLoader, name: str) -> CodeType | None:
        """Other jobs share the cached bytecode, which must have no messages."""
        if _is_written_in(project, loader.path):
            return loader.source_to_code(loader.get_data(loader.path), loader.path)
        return code_from_cache(loader, name)

    SourceFileLoader.get_code = code_from_source  # type: ignore[method-assign,assignment]
    vars(builtins).update({"compile": compile_with_messages, NOTE: _note, MESSAGE: _message})


def _is_written_in(project: Path, filename: object) -> bool:
    file = Path(str(filename))
    return file.suffix == ".py" and "site-packages" not in file.parts and file.resolve().is_relative_to(project)


def _add_messages(module: ast.Module) -> None:
    for node in ast.walk(module):
        if not (isinstance(node, ast.Assert) and node.msg is None and isinstance(node.test, ast.Compare)):
            continue
        comparison = node.test
        if len(comparison.ops) == 1:
            shape = ast.unparse(ast.Compare(ast.Name("{}"), comparison.ops, [ast.Name("{}")]))
            left = ast.Constant(next(_numbers))
            right = ast.Constant(next(_numbers))
            comparison.left = _call(NOTE, left, comparison.left)
            comparison.comparators = [_call(NOTE, right, comparison.comparators[0])]
            node.msg = _call(MESSAGE, ast.Constant(shape), left, right)
    ast.fix_missing_locations(module)


def _call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])


def _note(operand: int, value: Any) -> Any:
    _values[operand] = value
    return value


def _message(shape: str, *operands: int) -> str:
    return "assert " + shape.format(*(repr(_values[operand])[:LONGEST_VALUE] for operand in operands))
