"""Reads how a Python file serves when it is run as a script."""

import ast
import re
from pathlib import PurePosixPath

from e2eval.project.servers.server import FoundServer
from scoring.analysis.steps.modules import Module

SERVING_CALLS = ("run", "serve", "run_app")
READS_A_PORT = re.compile(r"(?:environ\[|environ\.get\(|getenv\()'(\w*PORT)'")


def script_server(module: Module, command: str) -> FoundServer:
    """Returns the server that the command starts by running the module."""
    source = PurePosixPath(module.path)
    calls = [call for call in module.calls if module.called_name(call) in SERVING_CALLS]
    given = [keyword.value for call in calls for keyword in call.keywords if keyword.arg == "port"]
    if not given:
        if calls and "Flask" in module.source and not READS_A_PORT.search(ast.unparse(module.tree)):
            return FoundServer(command, source, 5000)
        return FoundServer(f"PORT={{port}} {command}", source)
    expression = module.spelled_out(given[0])
    number = re.search(r"\b\d{2,5}\b", expression)
    port = int(number[0]) if number else None
    variable = READS_A_PORT.search(expression)
    if variable:
        return FoundServer(f"{variable[1]}={{port}} {command}", source, port)
    if port:
        return FoundServer(command, source, port)
    return FoundServer(f"PORT={{port}} {command}", source)


def prepares_when_run(module: Module) -> bool:
    """Says whether the script does more than serve, such as creating tables, which importing it would leave out."""
    for statement in module.tree.body:
        if isinstance(statement, ast.If) and "__main__" in ast.unparse(statement.test):
            calls = [node.value for node in ast.walk(statement) if isinstance(node, ast.Expr)]
            names = {module.called_name(call) for call in calls if isinstance(call, ast.Call)}
            serving = names.intersection(SERVING_CALLS)
            return bool(serving and names - serving - {"print", "basicConfig", "info"})
    return False
