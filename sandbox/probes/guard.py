"""Notes what a server reaches outside its worker. Under a mutant, it refuses all that the user has not named."""

from __future__ import annotations

import os
import socket
import sys
from contextlib import suppress
from functools import wraps
from importlib import import_module
from importlib.util import find_spec
from ipaddress import ip_address
from pathlib import Path
from typing import Any

from .notes import FOLDER, ORDER, tell

# These connect in C, where no audit event is raised. Each has its module, and the function that has then connected.
NATIVE_DRIVERS = {
    "psycopg2": "_connect",  # the project may have imported `connect` before us
    "psycopg": "BaseConnection.__init__",
    "MySQLdb.connections": "Connection.__init__",
    "mariadb": "connect",
    "pyodbc": "connect",
    "pymssql": "connect",
    "cx_Oracle": "connect",
}
CHANGES_TO_FILES = {"os.remove", "os.rename", "os.rmdir", "os.truncate", "shutil.move", "shutil.rmtree"}
WORKER_FOLDER = FOLDER.parent

_hosts: set[str] = set()
"""These names have been looked up or allowed, so an address may stand for one."""
refused: set[str] = set()
"""Once it has anything, the mutant is off: the connection may have been open before we could refuse it."""


def install() -> None:
    _hosts.update(name.rpartition(":")[0] or name for name in ORDER["guard"]["allowed"] if "/" not in name)
    sys.addaudithook(_audit)
    # Also with no mutant, since a connection that lasts for one statement is closed before the next probe looks.
    for module, function in NATIVE_DRIVERS.items():
        if find_spec(module.partition(".")[0]):
            with suppress(ImportError, AttributeError):
                _check_after(import_module(module), function)


def check_open_sockets() -> None:
    """Finds the connections that native code has made."""
    for descriptor in os.listdir("/dev/fd"):  # noqa: PTH208
        _check_address(_peer_of(int(descriptor)))


def _peer_of(descriptor: int) -> object:
    """Returns None unless it is a socket that is connected."""
    with suppress(OSError):
        connection = socket.socket(fileno=descriptor)
        try:
            return connection.getpeername()
        finally:
            connection.detach()
    return None


def _check_after(module: object, dotted: str) -> None:
    *classes, name = dotted.split(".")
    owner = getattr(module, classes[0]) if classes else module
    real = getattr(owner, name)

    @wraps(real)
    def checked(*arguments: object, **options: object) -> object:
        result = real(*arguments, **options)
        check_open_sockets()
        return result

    setattr(owner, name, checked)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event in ("socket.connect", "socket.sendto"):
        _check_address(arguments[1])
    elif event == "socket.getaddrinfo" and isinstance(arguments[0], str):
        _hosts.add(arguments[0])
    elif not ORDER["guard"]["is_confined"]:
        _check_files(event, arguments)


def _check_files(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "sqlite3.connect":
        _check_path(os.fsdecode(arguments[0]).partition("?")[0].removeprefix("file:"))
    elif event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR):
        _check_path(arguments[0])
    elif event in CHANGES_TO_FILES:
        for argument in arguments[:2]:
            _check_path(argument)


def _check_path(given: object) -> None:
    if not isinstance(given, (str, bytes, os.PathLike)):
        return
    path = Path(os.fsdecode(given)).resolve()
    is_harmless = "__pycache__" in path.parts or path.is_relative_to("/dev")
    if not (path.is_relative_to(WORKER_FOLDER) or is_harmless):
        _contact(str(path), also_named=[str(folder) for folder in path.parents])


def _check_address(address: Any) -> None:
    if not isinstance(address, tuple):
        if address and not os.fsdecode(address).startswith("\0"):
            _check_path(address)
        return
    host, port = address[:2]
    if not isinstance(host, str):  # a kind of socket that reaches no host
        return
    if _is_this_machine(host) or ORDER["guard"]["has_own_network"]:  # there, any name that works leads here
        if port in ORDER["guard"]["outside_ports"]:
            _contact(f"localhost:{port}", also_named=[f"127.0.0.1:{port}"])
    else:
        names = [name for name in sorted(_hosts) if name != host and host in _addresses_of(name)] + [host]
        _contact(f"{names[0]}:{port}", also_named=[*names, *(f"{name}:{port}" for name in names)])


def _is_this_machine(host: str) -> bool:
    try:
        address = ip_address(host.removeprefix("::ffff:"))
    except ValueError:
        return host in ("", "localhost") or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def _addresses_of(host: str) -> set[object]:
    try:
        return {found[4][0] for found in socket.getaddrinfo(host, None)}
    except (OSError, UnicodeError):
        return set()


def _contact(name: str, also_named: list[str]) -> None:
    if not {name, *also_named}.isdisjoint(ORDER["guard"]["allowed"]):
        return
    tell("contact", name)
    if ORDER["is_mutated"]:
        refused.add(name)
        raise PermissionError(f"e2eval keeps mutated code from reaching {name}")
