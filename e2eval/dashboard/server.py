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
from e2eval.dashboard.logs import state_of, state_of_log
from e2eval.dashboard.runs import ListedRun, listed_run, listed_runs, run_folders, trends
from e2eval.errors import InputError
from e2eval.reports.files import json_of
from e2eval.reports.page import render_page
from e2eval.reports.patches import RESULT_FILE
from e2eval.reports.reported import Reported
from e2eval.run.folder import LOG_FILE
from e2eval.run.reading import read_run
from scoring.comparing.baseline import Snapshot, snapshot_of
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
                Route("/progress", self._progress),
                Route("/compare", self._comparison),
                Route("/labels", self._read_labels),
                Route("/labels", self._write_label, methods=["POST"]),
            ],
            middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=[LOOPBACK, "localhost"])],
            exception_handlers=dict.fromkeys(
                (InputError, ValidationError, OSError, HTTPException, Exception), _refusal
            ),
        )

    def _runs(self, _request: Request) -> Response:
        runs = listed_runs(self._root)
        return _page("runs", runs=runs, trends=trends(runs), root=self._root, labels=self._labels)

    def _live(self, _request: Request) -> Response:
        runs = listed_runs(self._root)
        return _page("live", runs=runs, trends=trends(runs))

    def _report(self, request: Request) -> Response:
        run = self._run(request.query_params.get("name", ""))
        return _page("report", reported=self._reported(run), is_running=run.is_going, listed=run)

    def _progress(self, request: Request) -> Response:
        run = self._run(request.query_params.get("name", ""))
        if not run.is_going:
            return Response(status_code=204, headers=HEADERS)
        return _page("progress", listed=run)

    def _comparison(self, request: Request) -> Response:
        base = request.query_params.get("base", "")
        head = request.query_params.get("head", "")
        comparison = compare(self._snapshot(base), self._snapshot(head))
        return _page("comparison", comparison=comparison, base=base, head=head)

    def _read_labels(self, _request: Request) -> Response:
        return Response(json_of(labels_in(self._labels)), headers=HEADERS, media_type="application/json")

    async def _write_label(self, request: Request) -> Response:
        """Runs on the event loop, so that two writes cannot cross."""
        if request.headers.get("origin") != f"http://{request.headers['host']}":
            raise HTTPException(403, "Only the dashboard's own pages may write labels.")
        choice = LabelChoice.model_validate_json(await request.body())
        keep_choice(self._labels, choice, self._folder(choice.run) if choice.run else None)
        return Response(status_code=204)

    def _folder(self, name: str) -> Path:
        if name == "." and (self._root / LOG_FILE).exists():  # older bookmarks name a single run so
            return self._root
        folder = run_folders(self._root).get(name)
        if folder is None:
            raise HTTPException(404, "There is no such run. Choose one from the list.")
        return folder

    def _run(self, name: str) -> ListedRun:
        return listed_run(name, self._folder(name))

    def _reported(self, run: ListedRun) -> Reported:
        if run.problem:
            raise InputError(run.problem.message)
        folder = self._folder(run.name)
        return _scored(folder, state_of_log(folder), state_of(folder / RESULT_FILE))

    def _snapshot(self, name: str) -> Snapshot:
        run = self._run(name)
        if run.since:
            raise InputError(f"{name} has only some tests and mutants. Compare runs without --since.")
        return snapshot_of(self._reported(run).run)


@lru_cache(maxsize=4)
def _scored(folder: Path, _state_of_its_log: object, _state_of_its_patches: object) -> Reported:
    return read_run(folder).reported


def _page(name: str, status: int = 200, **values: object) -> Response:
    return HTMLResponse(render_page(name, served=True, **values), status, HEADERS)


def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status = error.status_code
        message = error.detail
    elif isinstance(error, InputError | ValidationError | OSError):
        status = 400
        message = str(error)
    else:
        status = 500
        message = f"e2eval failed with {type(error).__name__}. The terminal of `e2eval serve` has the details."
    if request.url.path == "/labels":  # the script shows it beside the buttons
        return PlainTextResponse(message, status)
    return _page("problem", status, message=message)
