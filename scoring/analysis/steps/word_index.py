"""Finds by their words the few patterns that may match a step, so that a step is not tried against all of them."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from scoring.analysis.steps.matching import CUCUMBER

# This stands for a part of a pattern that may match any text. A word that touches it may be longer in the step.
ANYTHING = "\0"
WHOLE_WORD = re.compile(r"(?<![\w\0])\w+(?![\w\0])")
FIELD = re.compile(r"\{[^}]*\}")
CUCUMBER_CHOICE = re.compile(r"\([^)]*\)|\{[^}]*\}")
ESCAPE_OR_SET = re.compile(r"\\N\{[^}]*\}|\\.|\[\^?\]?(\\.|[^\]\\])*\]", re.DOTALL)
INNERMOST_GROUP = re.compile(r"\([^()]*\)")
REPEAT_OR_DOT = re.compile(r".?([?*+]|\{[^}]*\})|\.", re.DOTALL)
# Flags and comments change what the rest of a regular expression means.
FLAGS_OR_COMMENT = re.compile(r"\(\?[aiLmsux#-]")
# A pattern that ignores case takes Turkish's two other letters for an `i`, and `casefold` does not.
AS_PLAIN_I = str.maketrans("\u0130\u0131", "ii")


class WordIndex:
    """Files each pattern under the rarest of the words that it requires."""

    def __init__(self, required: Sequence[set[str]]) -> None:
        uses = Counter(word for words in required for word in words)
        self._positions = defaultdict[str, list[int]](list)
        for position, words in enumerate(required):
            self._positions[min(words, key=uses.__getitem__, default=ANYTHING)].append(position)

    def candidates(self, text: str) -> list[int]:
        """Returns positions in order. Those of all patterns that match the text are among them."""
        words = {ANYTHING, *map(_folded, re.findall(r"\w+", text))}
        return sorted(position for word in words for position in self._positions.get(word, ()))


def required_words(matcher_name: str, pattern: str) -> set[str]:
    """Returns words that every text has which the pattern matches. Where that is in doubt, it returns fewer."""
    if matcher_name in ("parse", "cfparse"):
        fixed = FIELD.sub(ANYTHING, pattern)
    elif matcher_name == CUCUMBER:
        fixed = _fixed_in_cucumber(pattern)
    elif matcher_name == "re":
        fixed = _fixed_in_regex(pattern)
    else:  # the text may go on beyond the pattern's end
        fixed = _fixed_in_regex(pattern) + ANYTHING
    return set(map(_folded, WHOLE_WORD.findall(fixed)))


def _fixed_in_cucumber(pattern: str) -> str:
    if "\\" in pattern:
        return ""
    parts = CUCUMBER_CHOICE.sub(ANYTHING, pattern).split(" ")
    return " ".join(part for part in parts if "/" not in part)


def _fixed_in_regex(pattern: str) -> str:
    if FLAGS_OR_COMMENT.search(pattern):
        return ""
    fixed = ESCAPE_OR_SET.sub(ANYTHING, pattern)
    while INNERMOST_GROUP.search(fixed):
        fixed = INNERMOST_GROUP.sub(ANYTHING, fixed)
    if "|" in fixed:
        return ""
    return REPEAT_OR_DOT.sub(ANYTHING, fixed)


def _folded(word: str) -> str:
    return word.translate(AS_PLAIN_I).casefold()
