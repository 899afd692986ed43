"""Finds what can be read off an English step or requirement without understanding it."""

import re
import unicodedata
from functools import lru_cache

# `data-testid "x"`, `data-testid='x'` and `data-test-id of "x"` alike.
NAMED_TEST_ID = re.compile(r"""data-test-?id`?(?:\s+(?:of|is))?\s*[=:]?\s*["'`]([\w.:-]+)["'`]""", re.IGNORECASE)
QUOTED = re.compile(r'"([^"]*)"|\u201c([^\u201d]*)\u201d|\u2018([^\u2019]*)\u2019|' + r"(?<!\w)'([^']*)'(?!\w)")
NEGATION = re.compile(r"\b(no|not|never|nothing|none|without|cannot|unchanged|remains?|still)\b|n't", re.IGNORECASE)
COMMON_WORDS = frozenset(
    """a all also an and any are as at be been being but by can data do does each element for from has have i if in
    into is it its must of on or page should shall so such system test testid that the their then there these this to
    upon user webpage when where which will with within application app id given""".split()  # noqa: SIM905
)


def named_test_ids(text: str) -> list[str]:
    return NAMED_TEST_ID.findall(text)


def quoted_in(text: str) -> list[str]:
    return ["".join(groups) for groups in QUOTED.findall(text)]


def unquoted(text: str) -> str:
    """Returns the sentence's own words, without the data in it."""
    return QUOTED.sub('""', text)


@lru_cache(maxsize=4096)
def terms(text: str) -> frozenset[str]:
    """Returns the rough stems of the telling words. Chinese and Japanese have no spaces, so character pairs count."""
    text = unicodedata.normalize("NFC", text)
    words = re.findall(r"[^\W\d_]{2,}", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())
    pairs = re.findall(r"(?=([\u3040-\u9fff]{2}))", text)
    stems = [_stem(word) for word in words if word not in COMMON_WORDS and word[0] < "\u3040"]
    return frozenset([*pairs, *stems])


def _stem(word: str) -> str:
    stem = re.sub(r"(?<=\w{3})(ing|ed|ly|ion|ies|es|s|e|y)$", "", word)
    return re.sub(r"(\w)\1$", r"\1", stem)[:6]


def sentences(text: str) -> list[str]:
    parts = re.split(r"(?<!e\.g\.)(?<!i\.e\.)(?<=[.!?])\s+(?=[A-Z])|\u3002|\n+", text)
    return [part.strip() for part in parts if part.strip()]
