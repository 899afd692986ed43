"""Finds Flask and ASGI applications in a project's syntax trees."""

import ast
import shlex
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from e2eval.project.servers.files import ApplicationFiles
from e2eval.project.servers.python_scripts import prepares_when_run, script_server
from e2eval.project.servers.server import ROOT, FoundServer
from scoring.analysis.steps.modules import Function, Module

# Each class of application has the program that serves it. Quart comes with Hypercorn.
SERVED_BY = {
    "Flask": "flask",
    "APIFlask": "flask",
    "FastAPI": "uvicorn",
    "Starlette": "uvicorn",
    "Litestar": "uvicorn",
    "Quart": "hypercorn",
}
USUAL_FILES = ("wsgi", "asgi", "main", "app", "application", "server", "run", "__init__")
USUAL_NAMES = ("app", "application", "create_app", "make_app")


class EntryPoint(NamedTuple):
    module: Module
    name: str
    program: str
    is_factory: bool = False

    @property
    def file(self) -> PurePosixPath:
        return PurePosixPath(self.module.path)


def python_servers(files: ApplicationFiles) -> Iterator[FoundServer]:
    """Gives the likeliest first."""
    for entry in sorted(_entry_points(files), key=lambda entry: _rank(files, entry)):
        yield _server_of(files, entry)


def _entry_points(files: ApplicationFiles) -> Iterator[EntryPoint]:
    makers = dict(SERVED_BY)
    for module in files.modules("|".join(SERVED_BY)):
        for node in module.tree.body:
            if isinstance(node, ast.ClassDef):
                makers |= _subclass(module, node)
            elif isinstance(node, ast.FunctionDef):
                program = _returned_by(module, node, makers)
                if program:
                    makers[node.name] = program
                    if len(node.args.defaults) == len(node.args.args):
                        yield EntryPoint(module, node.name, program, is_factory=True)
    for module in files.modules("|".join(makers)):
        for name, program in _assigned(module, module.tree.body, makers).items():
            yield EntryPoint(module, name, program)
            yield from _passed_on(files, name, program)


def _subclass(module: Module, node: ast.ClassDef) -> dict[str, str]:
    """Maps the class's name to its program, if it is a class of application."""
    for base in node.bases:
        program = SERVED_BY.get(module.dotted_name(base).rpartition(".")[2])
        if program:
            return {node.name: program}
    return {}


def _passed_on(files: ApplicationFiles, name: str, program: str) -> Iterator[EntryPoint]:
    """A file that only imports the application may be the one that also imports its routes."""
    for path in files.paths:
        if path.name in ("wsgi.py", "asgi.py", "main.py", "run.py"):
            module = files.module(path)
            if module and "." in module.imports.get(name, ""):
                yield EntryPoint(module, name, program)


def _assigned(module: Module, statements: list[ast.stmt], makers: Mapping[str, str]) -> dict[str, str]:
    """Maps the variables that the statements give an application to the programs that serve those."""
    found = {}
    for statement in statements:
        if isinstance(statement, ast.Assign | ast.AnnAssign):
            target = statement.targets[0] if isinstance(statement, ast.Assign) else statement.target
            program = _made_by(module, statement.value, makers)
            if program and isinstance(target, ast.Name):
                found[target.id] = program
    return found


def _made_by(module: Module, value: ast.expr | None, makers: Mapping[str, str]) -> str | None:
    if isinstance(value, ast.Call):
        return makers.get(module.called_name(value))
    return None


def _returned_by(module: Module, function: Function, makers: Mapping[str, str]) -> str | None:
    statements = [node for node in ast.walk(function) if isinstance(node, ast.stmt)]
    variables = _assigned(module, statements, makers)
    for statement in statements:
        if isinstance(statement, ast.Return) and statement.value:
            program = variables.get(ast.unparse(statement.value)) or _made_by(module, statement.value, makers)
            if program:
                return program
    return None


def _rank(files: ApplicationFiles, entry: EntryPoint) -> tuple[bool, bool, int, int, bool]:
    base = _import_folder(files, entry)
    named = _flask_variables(files, base).get("FLASK_APP", "").partition(":")[0]
    is_named = named.removesuffix(".py").replace("/", ".") == _module_name(entry, base)
    usual = len(USUAL_FILES)
    if entry.file.stem in USUAL_FILES:
        usual = USUAL_FILES.index(entry.file.stem)
    return not is_named, entry.is_factory, len(entry.file.parts), usual, entry.name not in USUAL_NAMES


def _flask_variables(files: ApplicationFiles, folder: PurePosixPath) -> dict[str, str]:
    return files.variables(folder / ".flaskenv") | files.variables(folder / ".env")


def _import_folder(files: ApplicationFiles, entry: EntryPoint) -> PurePosixPath:
    """Returns the folder that must be on Python's path for the entry point's own imports to work."""
    imports = [node for node in entry.module.nodes if isinstance(node, ast.ImportFrom)]
    levels = max((node.level for node in imports), default=0)
    if entry.file.stem == "__init__":
        levels = max(levels, 1)
    folders = list(entry.file.parents)[levels:] or [ROOT]
    names = {node.module.partition(".")[0] for node in imports if node.module and not node.level}
    names |= {alias.name for node in entry.module.nodes if isinstance(node, ast.Import) for alias in node.names}
    for folder in folders:
        if any(files.has(folder / name) or files.has(folder / f"{name}.py") for name in names):
            return folder
    for folder in folders:
        if not files.has(folder / "__init__.py") and folder.name != "app":
            return folder
    return ROOT


def _module_name(entry: EntryPoint, base: PurePosixPath) -> str:
    return ".".join(entry.file.relative_to(base).with_suffix("").parts).removesuffix(".__init__")


def _server_of(files: ApplicationFiles, entry: EntryPoint) -> FoundServer:
    base = _import_folder(files, entry)
    module = _module_name(entry, base)
    if entry.file.parent == base and prepares_when_run(entry.module):
        return script_server(entry.module, f"python {shlex.quote(entry.file.name)}").started_in(base)
    folder = base
    if base.name == "src" and entry.program != "hypercorn":
        folder = base.parent
    port = script_server(entry.module, "").port
    if entry.program == "flask":
        variables = _flask_variables(files, folder)
        command = _flask_command(entry, module, variables, is_in_src=folder != base)
        if variables.get("FLASK_RUN_PORT", "").isdecimal():
            port = int(variables["FLASK_RUN_PORT"])
        return FoundServer(command, entry.file, port or 5000).started_in(folder)
    target = f"{module}:{entry.name}"
    if entry.program == "hypercorn":
        if entry.is_factory:
            target += "()"
        command = f"python -m hypercorn {shlex.quote(target)} --bind 127.0.0.1:{{port}}"
    else:
        command = f"python -m uvicorn {shlex.quote(target)} --port {{port}}"
        if entry.is_factory:
            command += " --factory"
        if folder != base:
            command += " --app-dir src"
    return FoundServer(command, entry.file, port or 8000).started_in(folder)


def _flask_command(entry: EntryPoint, module: str, variables: Mapping[str, str], *, is_in_src: bool) -> str:
    target = module
    if is_in_src:
        target = f"src/{module.replace('.', '/')}"
    named = variables.get("FLASK_APP", "")
    if named.startswith(f"{module}:{entry.name}("):
        target = named
    elif entry.name not in USUAL_NAMES:
        target += f":{entry.name}"
    command = f"python -m flask --app {shlex.quote(target)} run --port {{port}}"
    if variables.keys() & {"FLASK_RUN_HOST", "FLASK_DEBUG"}:
        command += " --host 127.0.0.1 --no-reload"
    return command
