"""Says whether `--tags` and `--grep` select a test."""

import re
from collections.abc import Sequence

from cucumber_tag_expressions import TagExpressionError, parse

from e2eval.errors import InputError
from e2eval.settings import Settings


def is_selected(path: str, titles: Sequence[str], tags: Sequence[str], settings: Settings) -> bool:
    """Each tag starts with its `@`."""
    return _has_the_tags(tags, settings) and _may_match_grep(" ".join([path, *titles, *tags]), settings)


def _may_match_grep(searched: str, settings: Settings) -> bool:
    """Only a run shows a title that is computed, and the suite's own run then leaves out what does not match."""
    try:
        return "${" in searched or bool(re.search(settings.grep or "", searched, re.IGNORECASE))
    except re.error as error:
        raise InputError(f"--grep {settings.grep} is no regular expression ({error}). Correct it.") from error


def _has_the_tags(tags: Sequence[str], settings: Settings) -> bool:
    names = [tag.removeprefix("@") for tag in tags]
    try:
        return all(parse(wanted.replace("@", "")).evaluate(names) for wanted in settings.tags)
    except TagExpressionError as error:
        raise InputError(
            f'--tags cannot be {" ".join(settings.tags)!r}. Write it like "@smoke and not @slow".'
        ) from error
