"""A recording holds what a baseline got from other hosts, so that later runs need not ask again."""

from typing import Literal

from scoring.model.values import Value


class Exchange(Value):
    """It holds no request header, and no credential that could be recognised."""

    method: str
    url: str
    sent: str
    """It is a hash of the request's body, or is empty."""
    exact: str = ""
    """It is a hash of the request with its credentials. It is not in a HAR, whose entries serve any."""
    status: int
    headers: tuple[tuple[str, str], ...]
    body: str
    """It names a file in the run's `responses/`."""

    @property
    def request(self) -> tuple[str, str, str]:
        return self.method, self.url, self.sent


class Served(Value):
    """This is something that a served application sent to a baseline's browser."""

    kind: Literal["page", "script", "source_map", "data"]
    request: str
    body: str
    """It names a file in the run's `responses/`."""


Recording = tuple[Exchange, ...]
ANY_TEST = ""


def recording_for(record_key: str, recordings: dict[str, Recording]) -> Recording:
    """Returns the test's own exchanges, and for other requests those that any test may use."""
    own = recordings.get(record_key, ())
    asked = {exchange.request for exchange in own}
    shared = [exchange for exchange in recordings.get(ANY_TEST, ()) if exchange.request not in asked]
    return (*own, *shared)
