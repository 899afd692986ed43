"""Describes the parts of HAR 1.2 that a replay needs, with the extensions that e2eval and Playwright write."""

from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints

from scoring.model.recording import ANY_TEST

HAR_FORMAT = 1


class HarPair(BaseModel):
    name: str
    value: str = ""


class Content(BaseModel):
    text: str | None = None
    encoding: str | None = None
    size: int | None = None
    type: Annotated[str | None, Field(alias="mimeType")] = None
    file: Annotated[str | None, Field(alias="_file")] = None
    """This is where the body is kept instead, relative to the HAR's folder."""
    params: list[HarPair] | None = None
    """These are the fields of a posted form, which may stand for its text."""


class HarRequest(BaseModel):
    method: Annotated[str, StringConstraints(strip_whitespace=True, to_upper=True, pattern=r"^[A-Za-z-]*$")]
    url: str
    body: Annotated[Content | None, Field(alias="postData")] = None
    sent: Annotated[str | None, Field(alias="_bodyHash")] = None


class Response(BaseModel):
    status: int
    headers: list[HarPair] = []
    content: Content = Content()


class HarEntry(BaseModel):
    request: HarRequest
    response: Response
    test: Annotated[str, Field(alias="_test")] = ANY_TEST


class Log(BaseModel):
    entries: list[HarEntry]
    format: Annotated[int, Field(alias="_format")] = HAR_FORMAT


class Har(BaseModel):
    log: Log
