"""Keeps chosen ports of this machine reachable from a worker that has a network of its own.

The worker listens on them in there, and hands the sockets out. What arrives is relayed from here.
"""

import selectors
import socket
import threading
from collections.abc import Callable
from contextlib import suppress


class Bridge:
    def __init__(self) -> None:
        self._ours, self.workers_end = socket.socketpair()
        _in_background(self._serve)

    def _serve(self) -> None:
        """Relays connections until the worker is gone."""
        with self._ours, selectors.DefaultSelector() as selector:
            listeners = [socket.socket(fileno=number) for number in socket.recv_fds(self._ours, 1, 250)[1]]
            for watched in (self._ours, *listeners):
                selector.register(watched, selectors.EVENT_READ, watched)
            while True:
                ready = [key.data for key, _ in selector.select()]
                if self._ours in ready:
                    break
                for listener in ready:
                    _in_background(_relay, listener.accept()[0], listener.getsockname()[1])
            for listener in listeners:
                listener.close()


def _relay(inside: socket.socket, port: int) -> None:
    with inside, suppress(OSError), socket.create_connection(("localhost", port)) as outside:
        answers = _in_background(_pump, outside, inside)
        _pump(inside, outside)
        answers.join()


def _pump(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        while chunk := source.recv(65536):
            sink.sendall(chunk)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


def _in_background(work: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread
