"""Recordings as HAR 1.2, which browsers and other tools read and write too."""

import base64
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from e2eval.errors import InputError, first_problem
from e2eval.inputs.text import read_text
from sandbox.runner.credentials import kept_headers, request_identity
from scoring.recording import ANY_TEST, Exchange, Recording

HAR_FORMAT = 1


class Content(BaseModel):
    text: str = ""
    encoding: str | None = None


class Header(BaseModel):
    name: str
    value: str


class Request(BaseModel):
    method: str
    url: str
    body: Annotated[Content, Field(alias="postData")] = Content()
    sent: Annotated[str | None, Field(alias="_bodyHash")] = None


class Response(BaseModel):
    status: int
    headers: list[Header] = []
    content: Content = Content()


class Entry(BaseModel):
    request: Request
    response: Response
    test: Annotated[str, Field(alias="_test")] = ANY_TEST


class Log(BaseModel):
    entries: list[Entry]
    format: Annotated[int, Field(alias="_format")] = HAR_FORMAT


class Har(BaseModel):
    log: Log


def read_har(file: Path, keep: Callable[[bytes], str]) -> dict[str, Recording]:
    """By record key. `keep` takes a body, and gives the name under which it is stored."""
    cure = "Give a run's recording.har, or a HAR that a browser saved with its content."
    try:
        log = Har.model_validate_json(read_text(file)).log
    except ValidationError as error:
        location, problem = first_problem(error)
        raise InputError(f"{', '.join(map(str, [file, *location]))}: {problem}. {cure}") from error
    if log.format > HAR_FORMAT:
        raise InputError(f"{file}: a later e2eval wrote it (format {log.format}). Upgrade to read it.")
    found = defaultdict(list)
    for number, entry in enumerate(log.entries, 1):
        request, response, content = entry.request, entry.response, entry.response.content
        try:
            body = base64.b64decode(content.text) if content.encoding == "base64" else content.text.encode()
        except ValueError as error:
            raise InputError(f"{file}, entry {number}: the content is not base64. {cure}") from error
        url, sent = request_identity(request.url, request.body.text)
        headers = tuple(kept_headers([(header.name, header.value) for header in response.headers]))
        if response.status >= 200:  # a browser lists what failed too
            found[entry.test].append(
                Exchange(
                    method=request.method,
                    url=url,
                    sent=request.sent or sent,
                    status=response.status,
                    headers=headers,
                    body=keep(body),
                )
            )
    return {test: tuple(exchanges) for test, exchanges in found.items()}
