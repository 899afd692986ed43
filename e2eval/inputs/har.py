"""Reads recordings in HAR 1.2, which browsers and other tools read and write too."""

import base64
import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

from pydantic import ValidationError

from e2eval.errors import InputError, first_problem
from e2eval.files.text import read_text
from e2eval.inputs.har_format import HAR_FORMAT, Content, Har, HarEntry, HarRequest, Log, Response
from sandbox.browser.credentials import kept_headers, request_identity
from scoring.model.naming import name_some
from scoring.model.recording import Exchange, Recording

CURE = "Give a run's recording.har, or a HAR that a browser saved with its content."
NOT_MODIFIED = 304
NEED_NO_BODY = (204, 205, 301, 302, 303, 307, 308)

Headers = tuple[tuple[str, str], ...]


class Replay(NamedTuple):
    recordings: dict[str, Recording]
    """This maps each record key to its recording."""
    warnings: list[str]


def read_har(file: Path, keep: Callable[[bytes], str]) -> Replay:
    """`keep` takes a body, and gives the name under which it is stored. An entry that lost its body is left out."""
    found = defaultdict(list)
    cache: dict[tuple[str, str, str], Exchange] = {}
    lacking = []
    for number, entry in enumerate(_log_in(file).entries, 1):
        if entry.response.status < 200:  # a browser lists what failed too
            continue
        try:
            body = _response_body(entry, file.parent)
            url, sent = request_identity(entry.request.url, _request_body(entry.request, file.parent))
        except ValueError as error:
            raise InputError(f"{file}, entry {number}: {error}. {CURE}") from error
        exchange = Exchange(
            method=entry.request.method,
            url=url,
            sent=entry.request.sent or sent,
            status=entry.response.status,
            headers=_headers(entry.response),
            body="" if body is None else keep(body),
        )
        if exchange.status == NOT_MODIFIED:
            exchange = _as_the_page_saw_it(exchange, cache.get(exchange.request))
        if not exchange.body:
            lacking.append(f"entry {number} ({exchange.method} {url[:80]})")
            continue
        if exchange.status == 200:
            cache[exchange.request] = exchange
        found[entry.test].append(exchange)
    warnings = []
    if lacking:
        cure = "Save the HAR with its content and the cache disabled, and keep any files that it names beside it."
        warnings.append(f"{file}: not replayed, since the response's body is missing: {name_some(lacking)}. {cure}")
    return Replay({test: tuple(exchanges) for test, exchanges in found.items()}, warnings)


def _log_in(file: Path) -> Log:
    try:
        log = Har.model_validate_json(read_text(file)).log
    except ValidationError as error:
        location, problem = first_problem(error)
        raise InputError(f"{', '.join(map(str, [file, *location]))}: {problem}. {CURE}") from error
    if log.format > HAR_FORMAT:
        raise InputError(f"{file}: a later e2eval wrote it (format {log.format}). Upgrade to read it.")
    return log


def _request_body(request: HarRequest, folder: Path) -> str:
    if request.body is None:
        return ""
    content = _bytes_of(request.body, folder)
    if content:
        return content.decode(errors="replace")
    return urlencode([(field.name, field.value) for field in request.body.params or ()])


def _response_body(entry: HarEntry, folder: Path) -> bytes | None:
    """Returns None if the response had a body that the HAR lacks, or may have had."""
    response, content = entry.response, entry.response.content
    body = _bytes_of(content, folder)
    if body:
        return body
    if response.status == NOT_MODIFIED:
        return None
    if response.status in NEED_NO_BODY or entry.request.method in ("HEAD", "OPTIONS"):
        return b""
    if content.size and content.size > 0:
        return None
    for header in response.headers:
        if header.name.lower() == "content-length":
            return b"" if header.value == "0" else None
    return body


def _bytes_of(content: Content, folder: Path) -> bytes | None:
    """Returns None if the bytes are not there. Raises ValueError, with the reason, if they cannot be read."""
    if content.file and not content.text:
        file = (folder / content.file).resolve()
        if not file.is_relative_to(folder.resolve()):  # or someone else's HAR could hand any file to a page
            raise ValueError(f"its _file {content.file!r} lies outside the HAR's folder")
        try:
            return file.read_bytes()
        except OSError:
            return None
    if content.text is None:
        return None
    if content.encoding != "base64":
        return content.text.encode()
    try:
        return base64.b64decode("".join(content.text.split()), validate=True)
    except ValueError as error:
        raise ValueError("the content is not base64") from error


def _headers(response: Response) -> Headers:
    content = response.content
    # HTTP/2's `:status` is listed among the headers, and is none.
    headers = [(header.name, header.value) for header in response.headers if not header.name.startswith(":")]
    has_a_type = any(name.lower() == "content-type" for name, _ in headers)
    if response.status == NOT_MODIFIED and content.type and (content.text or content.file) and not has_a_type:
        headers.append(("Content-Type", content.type))
    if content.text and content.encoding != "base64":
        headers = [_declaring_utf8(name, value) for name, value in headers]
    return tuple(kept_headers(headers))


def _declaring_utf8(name: str, value: str) -> tuple[str, str]:
    """A HAR holds text already decoded, so the character set that it was sent in no longer applies."""
    if name.lower() == "content-type":
        return name, re.sub(r"(?i)charset=(?!utf-8)[^;]*", "charset=utf-8", value)
    return name, value


def _as_the_page_saw_it(unmodified: Exchange, cached: Exchange | None) -> Exchange:
    """A browser turns a 304 into the response in its cache. A test's browser starts with none, so that is done here."""
    if cached is None:
        return unmodified.model_copy(update={"status": 200})
    if not unmodified.body:
        return cached
    renewed = {name.lower() for name, _ in unmodified.headers}
    kept = [(name, value) for name, value in cached.headers if name.lower() not in renewed]
    return unmodified.model_copy(update={"status": 200, "headers": (*kept, *unmodified.headers)})
