"""Tells whether a suite starts the application's server itself."""

import ast
import re
from collections.abc import Mapping
from contextlib import suppress

from scoring.analysis.steps.modules import Module, UnloadableError, parse_module

SERVING = re.compile(r".*(make_server|create_server|HTTPServer|TCPServer|WSGIServer|LiveServer\w*|uvicorn\.\w+)")
STARTS_A_PROCESS = ("Popen", "create_subprocess_exec", "create_subprocess_shell")
SERVER_COMMAND = re.compile(
    r"\b(runserver|gunicorn|uvicorn|hypercorn|daphne|waitress|http[.-]server|vite|flask\b.*\brun"
    r"|(npm|pnpm|yarn|npx)\b.*\b(start|dev|serve|preview)|(app|main|serve|server|index|run|wsgi)\.(py|[cm]?js|ts))\b"
    r"|--port\b"
)


def starts_a_server(files: Mapping[str, str]) -> bool:
    for path, text in files.items():
        if path.endswith(".py"):
            with suppress(UnloadableError, RecursionError):  # a run will say so
                module = parse_module(path, text, is_a_record=False)
                if any(_serves(module, call) for call in module.calls):
                    return True
    return False


def _serves(module: Module, call: ast.Call) -> bool:
    name = module.called_name(call)
    keywords = {keyword.arg: ast.unparse(keyword.value) for keyword in call.keywords}
    if name in STARTS_A_PROCESS:
        return bool(SERVER_COMMAND.search(module.spelled_out(call)))
    if name in ("run", "serve") and "port" in keywords:
        return True
    if re.fullmatch(r"(\w+\.)*(\w*(app|application|server)|uvicorn)\.run|.*serve_forever", keywords.get("target", "")):
        return True
    return bool(SERVING.fullmatch(module.dotted_name(call.func)))
