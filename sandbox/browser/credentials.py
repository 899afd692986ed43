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
    """Returns a URL, a form or a JSON text without its credentials."""
    return IN_JSON.sub(rf'\1"{REDACTED}"', IN_QUERY.sub(rf"\1\2={REDACTED}", USER.sub("", text)))


def request_identity(url: str, body: str) -> tuple[str, str]:
    """Returns the URL and a hash of the body, which tell requests apart. Neither holds a credential or the time."""
    url, body = (TIMESTAMP.sub("0" * 13, redacted(text)) for text in (url.partition("#")[0], body))
    if not body:
        return url, ""
    return url, _short_hash(body)


def exact_identity(url: str, body: str) -> str:
    """Returns a hash that tells credentials apart too, so that a mutant with the wrong one gets no recorded answer."""
    without_fragment = url.partition("#")[0]
    return _short_hash(TIMESTAMP.sub("", f"{without_fragment} {body}"))


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def kept_headers(headers: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Returns the headers to keep of a response whose body is kept decoded."""
    stale = ("content-encoding", "content-length", "transfer-encoding")
    return [
        (name, redacted(value))
        for name, value in headers
        if name.lower() not in stale and not SECRET_HEADER.search(name)
    ]
