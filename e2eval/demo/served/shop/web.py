"""Stands in for a web framework. It serves `static/`, and routes that get a visitor's session and give JSON."""

import json
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from http import HTTPStatus
from http.cookies import SimpleCookie
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]
View = Callable[..., Json]

STATIC_FOLDER = Path(__file__).parent / "static"


class App:
    def __init__(self, new_session: Callable[[], object]) -> None:
        self.sessions: dict[str, object] = defaultdict(new_session)
        self.views: dict[tuple[str, str], View] = {}

    def get(self, path: str) -> Callable[[View], View]:
        return partial(self._add, "GET", path)

    def post(self, path: str) -> Callable[[View], View]:
        return partial(self._add, "POST", path)

    def _add(self, method: str, path: str, view: View) -> View:
        self.views[method, path] = view
        return view

    def serve(self, port: int) -> None:
        ThreadingHTTPServer(("127.0.0.1", port), partial(Handler, self)).serve_forever()


class Handler(SimpleHTTPRequestHandler):
    def __init__(self, app: App, *connection: Any) -> None:
        self.app = app
        super().__init__(*connection, directory=str(STATIC_FOLDER))

    def do_GET(self) -> None:
        view = self.app.views.get(("GET", self.path))
        if view:
            self._answer(view, {})
        else:
            super().do_GET()

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        view = self.app.views.get(("POST", self.path))
        if view:
            self._answer(view, json.loads(body or "{}"))
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def _answer(self, view: View, fields: Json) -> None:
        cookie = SimpleCookie(self.headers.get("Cookie")).get("visitor")
        # Visitors are numbered so that every run is the same. A real shop needs ids that nobody can guess.
        visitor = cookie.value if cookie else str(len(self.app.sessions))
        body = json.dumps(view(self.app.sessions[visitor], **fields)).encode()
        self.send_response(HTTPStatus.OK)
        self.send_header("Set-Cookie", f"visitor={visitor}; Path=/")
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
