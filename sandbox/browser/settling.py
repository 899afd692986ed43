"""Lets pages get their answers before they are observed. A test is held up only where that cannot change its checks."""

from ..system.python_clock import real_monotonic, real_sleep
from .pages import Pages

# A page that polls with long requests never settles.
MOST_SECONDS = 3
PAUSE = 0.01


def are_settled(open_pages: list[Pages]) -> bool:
    return not any(pages.awaits_answers() for pages in open_pages)


def settle(open_pages: list[Pages]) -> None:
    ends_at = real_monotonic() + MOST_SECONDS
    while not are_settled(open_pages) and real_monotonic() < ends_at:
        real_sleep(PAUSE)
