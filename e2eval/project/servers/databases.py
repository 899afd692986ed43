"""Finds the variable by which an application is told of its database, where that is a server by default."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from e2eval.project.servers.files import ApplicationFiles
from e2eval.project.servers.server import ROOT
from scoring.analysis.steps.modules import Module

SERVERS = {
    "postgres": ("PostgreSQL", 5432),
    "mysql": ("MySQL", 3306),
    "mariadb": ("MariaDB", 3306),
    "mssql": ("SQL Server", 1433),
    "mongodb": ("MongoDB", 27017),
}
SERVER_URL = re.compile(rf"({'|'.join(SERVERS)})(?:ql)?(\+\w+)?://(?:\S*@)?[\w.-]*(?::(\d+))?")
IN_JAVASCRIPT = re.compile(r"""process\.env\.(\w+)\s*(?:\|\||\?\?)\s*["'`](\S+)""")
ASYNC_DRIVERS = ("+asyncpg", "+aiomysql", "+asyncmy")


class Database(NamedTuple):
    """It leaves out the default URL, which may hold a password."""

    variable: str
    kind: str
    port: int
    file_url: str | None
    """This URL of an SQLite file may do instead."""
    own_url: str | None
    """With `--postgres`, this leads to the worker's database through the application's driver."""


def find_database(files: ApplicationFiles) -> Database | None:
    in_file = files.variables(ROOT / ".env")
    for variable, default, takes_sqlite in _defaults(files):
        found = SERVER_URL.match(in_file.get(variable, default))
        if found:
            kind, port = SERVERS[found[1]]
            file_url = None
            if takes_sqlite and found[1] != "mongodb":
                scheme = "sqlite+aiosqlite" if found[2] in ASYNC_DRIVERS else "sqlite"
                file_url = f"{scheme}:///e2eval.db"
            own_url = None
            if found[1] == "postgres":
                own_url = found[0].partition("://")[0] + "://{database}"
            return Database(variable, kind, int(found[3] or port), file_url, own_url)
    return None


def _defaults(files: ApplicationFiles) -> Iterator[tuple[str, str, bool]]:
    """Gives variables with their defaults, and says of each whether its reader may also take SQLite."""
    for module in files.modules("|".join([*SERVERS, "DATABASE_UR"])):
        for variable, default in _python_defaults(module):
            yield variable, default, True
    for path in files.paths:
        if path.suffix in (".js", ".mjs", ".cjs", ".ts") and not {"dist", "build", "static"} & set(path.parts):
            for variable, default in IN_JAVASCRIPT.findall(files.text(path)):
                yield variable, default, False


def _python_defaults(module: Module) -> Iterator[tuple[str, str]]:
    for node in module.nodes:
        match node:
            case ast.BoolOp(values=[ast.Call(args=[ast.Constant(str(name))]), default]) if name.isupper():
                yield name, module.string(default) or ""
            case ast.Call(args=[ast.Constant(str(name)), *others], keywords=keywords) if name.isupper():
                defaults = [*others, *(keyword.value for keyword in keywords)]
                yield name, "".join(module.string(default) or "" for default in defaults)
            case ast.Call(keywords=keywords) if module.dotted_name(node.func) == "dj_database_url.config":
                defaults = [keyword.value for keyword in keywords if keyword.arg == "default"]
                yield "DATABASE_URL", "".join(module.string(default) or "" for default in defaults)
            case ast.ClassDef(body=body) if "BaseSettings" in map(ast.unparse, node.bases):
                for field in body:
                    if isinstance(field, ast.AnnAssign) and field.value:
                        yield ast.unparse(field.target).upper(), module.string(field.value) or ""
