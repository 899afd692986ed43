"""Finds the encoding of a file of Python code."""

import tokenize


def python_encoding(content: bytes) -> str:
    """Raises SyntaxError if its `coding` line names none that exists."""
    # The declaration is in ASCII, though other text on its line need not be.
    lines = (line.decode("ascii", errors="ignore").encode() for line in content.splitlines())
    return tokenize.detect_encoding(lines.__next__)[0]
