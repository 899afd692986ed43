"""Takes credentials out of what is kept of a request, by the names that they go under."""

import hashlib
import re

SECRET_WORDS = "key|token|secret|password|passwd|pwd|auth|authorization|signature|sig|credential|session|jwt|appid"
SECRET_NAME = rf"[\w.-]{{0,40}}(?:{SECRET_WORDS})"
IN_QUERY = re.compile(rf"(^|[?&;#])({SECRET_NAME}|pass)=[^&;#\s\"\\]*", re.IGNORECASE)
IN_JSON = re.compile(rf'("{SECRET_NAME}"\s*:\s*)"(?:[^"\\]|\\.)*"', re.IGNORECASE)
USER = re.compile(r'(?<=://)[^/@\s"\\]*@')
SECRET_HEADER = re.compile("cookie|auth|token|secret|key|session|signature", re.IGNORECASE)
# Milliseconds since 1970, as added to defeat caches.
TIMESTAMP = re.compile(r"(?<!\d)[12]\d{12}(?!\d)")
REDACTED = "REDACTED"


def redacted(text: str) -> str:
    """A URL, a form or JSON."""
    return IN_JSON.sub(rf'\1"{REDACTED}"', IN_QUERY.sub(rf"\1\2={REDACTED}", USER.sub("", text)))


def request_identity(url: str, body: str) -> tuple[str, str]:
    """What tells two requests apart: the URL, and a hash of the body. Neither holds a credential or the time."""
    url, body = (TIMESTAMP.sub("0" * 13, redacted(text)) for text in (url.partition("#")[0], body))
    return url, hashlib.sha256(body.encode(errors="replace")).hexdigest()[:16] if body else ""


def exact_identity(url: str, body: str) -> str:
    """A hash that tells credentials apart too, so that a mutant which sends the wrong one gets no recorded welcome."""
    return hashlib.sha256(TIMESTAMP.sub("", f"{url.partition('#')[0]} {body}").encode(errors="replace")).hexdigest()[
        :16
    ]


def kept_headers(headers: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Of a response whose body is kept decoded."""
    stale = ("content-encoding", "content-length", "transfer-encoding")
    return [
        (name, redacted(value))
        for name, value in headers
        if name.lower() not in stale and not SECRET_HEADER.search(name)
    ]
