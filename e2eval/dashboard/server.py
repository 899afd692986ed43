"""The dashboard has no login, so it answers only this machine's browser, and only its own pages."""

import socket
from functools import lru_cache
from pathlib import Path

import uvicorn
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from e2eval.dashboard.labelling import LabelChoice, keep_choice, labels_in
from e2eval.dashboard.runs import listed_runs, run_folders, state_of_log
from e2eval.errors import InputError
from e2eval.reports.files import json_of
from e2eval.reports.page import render_page
from e2eval.reports.reported import Reported
from e2eval.run.reading import read_run
from scoring.comparing.baseline import snapshot_of
from scoring.comparing.comparison import compare

LOOPBACK = "127.0.0.1"
# In a frame of another site, a click could be steered onto a label.
HEADERS = {"Content-Security-Policy": "frame-ancestors 'none'", "Cache-Control": "no-store"}


def serve(root: Path, port: int, labels: Path) -> None:
    if not root.is_dir():
        raise InputError(f"{root} is not a folder. Give the one that holds your runs.")
    labels_in(labels)
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise InputError(f"Cannot listen on port {port}: {error.strerror}. Choose another --port.") from error
    print(f"Serving {root} at http://{LOOPBACK}:{listener.getsockname()[1]}/ until Ctrl-C.", flush=True)
    uvicorn.Server(uvicorn.Config(Dashboard(root, labels).application(), log_level="warning")).run([listener])


class Dashboard:
    def __init__(self, root: Path, labels: Path) -> None:
        self._root = root
        self._labels = labels

    def application(self) -> Starlette:
        return Starlette(
            routes=[
                Route("/", self._runs),
                Route("/live", self._live),
                Route("/run", self._report),
                Route("/compare", self._comparison),
                Route("/labels", self._read_labels),
                Route("/labels", self._write_label, methods=["POST"]),
            ],
            middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=[LOOPBACK, "localhost"])],
            exception_handlers=dict.fromkeys((InputError, ValidationError, OSError), _refusal),
        )

    def _runs(self, _request: Request) -> Response:
        return _page("runs", runs=listed_runs(self._root), root=self._root, labels=self._labels)

    def _live(self, _request: Request) -> Response:
        return _page("live", runs=listed_runs(self._root))

    def _report(self, request: Request) -> Response:
        return _page("report", reported=self._reported(request.query_params.get("name", "")))

    def _comparison(self, request: Request) -> Response:
        base = request.query_params.get("base", "")
        head = request.query_params.get("head", "")
        comparison = compare(snapshot_of(self._reported(base).run), snapshot_of(self._reported(head).run))
        return _page("comparison", comparison=comparison, base=base, head=head)

    def _read_labels(self, _request: Request) -> Response:
        return Response(json_of(labels_in(self._labels)), headers=HEADERS, media_type="application/json")

    async def _write_label(self, request: Request) -> Response:
        """Runs on the event loop, so that two writes cannot cross."""
        if request.headers.get("origin") != f"http://{request.headers['host']}":
            raise HTTPException(403, "Only the dashboard's own pages may write labels.")
        keep_choice(self._labels, LabelChoice.model_validate_json(await request.body()))
        return Response(status_code=204)

    def _reported(self, name: str) -> Reported:
        folder = run_folders(self._root).get(name)
        if folder is None:
            raise HTTPException(404, "There is no such run.")
        return _scored(folder, state_of_log(folder))


@lru_cache(maxsize=4)
def _scored(folder: Path, _state_of_its_log: object) -> Reported:
    return read_run(folder).reported


def _page(name: str, **values: object) -> Response:
    return HTMLResponse(render_page(name, served=True, **values), headers=HEADERS)


def _refusal(_request: Request, error: Exception) -> Response:
    return PlainTextResponse(str(error), 400)
