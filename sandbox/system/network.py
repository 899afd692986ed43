"""Finds and forwards ports, and makes requests on this machine."""

import random
import socket
import ssl
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.request import HTTPSHandler, ProxyHandler, Request, build_opener

# Below those that the system hands out, so that nothing takes one between two starts of a server.
PORTS = range(15000, 32000)


def forward_ports(forwarded: list[tuple[int, int]]) -> None:
    """Step code may call the application's API itself, at the port that it expects."""
    ports = dict(forwarded)
    connect = socket.socket.connect

    def connect_elsewhere(self: socket.socket, address: Any) -> None:
        is_ours = isinstance(address, tuple) and address[0] in ("localhost", "127.0.0.1", "::1") and address[1] in ports
        if is_ours:
            address = (address[0], ports[address[1]], *address[2:])
        connect(self, address)

    if ports:
        socket.socket.connect = connect_elsewhere  # type: ignore[method-assign,assignment]


def fetch(url: str | Request) -> Any:
    """It uses no proxy and checks no certificate: a server for tests seldom has one that anyone trusts."""
    trusting = HTTPSHandler(context=ssl._create_unverified_context())
    return build_opener(ProxyHandler({}), trusting).open(url, timeout=10)


def status_of(url: str) -> int | None:
    try:
        with fetch(url) as response:
            return int(response.status)
    except HTTPError as error:
        return error.code
    except (OSError, HTTPException):
        return None


def free_port() -> int:
    while True:
        port = random.choice(PORTS)
        with socket.socket() as check:
            if check.connect_ex(("127.0.0.1", port)):
                return port
