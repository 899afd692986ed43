"""Puts other text in place of parts of a file."""

from collections.abc import Iterable


def spliced(content: bytes, parts: Iterable[tuple[int, int, bytes]]) -> bytes:
    """Each part has its start, its end and its new text. Parts must not overlap."""
    for start, end, text in sorted(parts, reverse=True):  # from the end, so that offsets still hold
        content = content[:start] + text + content[end:]
    return content
