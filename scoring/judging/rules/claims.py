"""Reads what a step's sentence says: the element, the value, and the kind of thing that happens or should."""

import re
from dataclasses import dataclass
from functools import cached_property

from scoring.analysis.sentences import NEGATION, QUOTED, named_test_ids, unquoted
from scoring.model.data_flow import HOLE, Source

# These results do not show in the DOM. Each has the words that name it, and the sources where it can be observed.
CHANNELS = {
    "browser storage": (
        r"local ?storage|session ?storage|indexeddb|\b(in|as) (a|the|browser) (\w+ )?cookies?\W*$"
        r"""|\bcookies? ("" )?(is|are|was|should|must) (not )?(be )?(set|stored|saved|cleared|exist|expire)""",
        {Source.STORAGE},
    ),
    "the clipboard": (r"(to|the|system) clipboard(?! (button|icon))", {Source.CLIPBOARD}),
    "speech": (r"\baloud\b|\bspeaks?\b|\bspoken\b", {Source.SPEECH}),
    "sound or playback": (
        r"\b(sound|audio|song|video|music)\b[^,]* (should|must|will|is|starts?|stops?) "
        r"(not |be |start |stop )*(play|pause|heard)"
        r"|\bplays? (the |a )?(\w+ )?(sound|audio)\b",
        {Source.MEDIA},
    ),
    "an event": (
        r"\bevent (should|must|is|was|gets) (not )?(be )?(initiated|fired|triggered|dispatched|emitted|raised)"
        r"|data ?transfer|\b(be|is|are) (captured|transferred)\b",
        {Source.EVENT_PAYLOAD, Source.DATA_TRANSFER},
    ),
    "the console": (r"\b(in|to) the (browser )?console\b", {Source.CONSOLE}),
}
# What such a notice is about is not itself the result.
SHOWS_A_NOTICE = re.compile(r"\b(message|toast|notice|notification|tooltip) (about|that|saying|says|confirm\w*)\b")
STATES = {
    "checked or selected": r"\b(be|is|are|remains?|becomes?) (un)?checked\b",
    "enabled or disabled": r"\b(be|is|are|remains?|becomes?) (en|dis)abled\b",
    "styled": r"\bcolou?r\b|\bhighlighted\b|\bclass\b",
    "empty": r"\b(be|is|are|remains?) (empty|cleared|blank)\b",
}
VERB = re.compile(
    r"\b(should|must|shall|will|is|are|has|have|(display|show|contain|list|read|say|become|equal|remain)s)\b"
)
# A quote is blanked with underscores. One that more words follow may only say which thing is seen.
SEES_A_VALUE = re.compile(r"\bsees?\b(?=[^_]*_+\W*$)")
NAMES_AN_ELEMENT = re.compile(r"(test-?id|data-\w+|\bid|\bkey|labell?ed|named|selector)`?( of| is)?\s*[=:]?\s*$", re.I)
IS_A_LABEL = re.compile(
    r"\s*(input|field|button|dropdown|tab|section|column|element|checkbox|link|page|form|area|box|table|list)\b", re.I
)
IS_AN_EXAMPLE = re.compile(r"e\.g\.|such as|\blike\b|format|for example|similar|placeholder|\bfrom\s*$")
PROMISES_CONTENT = re.compile(
    r"\b(updated?s?|correct(ly)?|corresponding|match(es)?|calculated|converted|reflects?|(in|de)(creas|crement)\w*|sorted)\b"
)
CONTENT = re.compile(r"\b(list|table|grid|rows|entries|items|titles|details of|results contains?|consistent with)\b")
PRESENCE = re.compile(
    r"\b(displayed|present|exists?|visible|shown|shows|appears?|there)( (on|in|at) .*)?\W*$"
    r"|\b(sees?|shows?|displays?|there (is|are|should be)) (?!.*\b(is|are|has|have)\b)"
)
ACTS = (
    r"(click|tap|enter|type|fill|select|choose|drag|hover|press|submit|refresh|reload|wait|accept|dismiss|close|open"
    r"|leave|scroll|navigate|go)"
)
ACTING = re.compile(
    r"((the |a )?(user|player|admin|visitor|customer)|i|they) (then )?"
    rf"{ACTS}e?s?\b(?! (should|must|is|has|shows|contains)\b)"
)
ORDER_TO_ACT = re.compile(rf'{ACTS}s? (""|(on|the|a|an|to|in|into)\b)')
# In `a "not found" message`, the quote may name a kind of message rather than its words.
NAMES_A_KIND = re.compile(r"""\ban? ["'][^"']+["'] (message|error|exception|warning|notice)\b""")


@dataclass(frozen=True)
class Claim:
    text: str

    @cached_property
    def words(self) -> str:
        return unquoted(self.text).lower()

    @cached_property
    def test_ids(self) -> list[str]:
        return named_test_ids(self.text)

    @cached_property
    def quoted_values(self) -> list[tuple[int, str]]:
        """Returns the quoted data with their positions, less ids, labels and examples."""
        values = []
        for match in QUOTED.finditer(self.text):
            value = next(group for group in match.groups() if group is not None)
            before = self.text[: match.start()]
            if not value or NAMES_AN_ELEMENT.search(before) or IS_A_LABEL.match(self.text, match.end()):
                continue
            if IS_AN_EXAMPLE.search(unquoted(before)) or re.fullmatch(r"[\[<{].*[\]>}]", value):
                continue
            values.append((match.start(), value))
        return values

    @cached_property
    def expected_values(self) -> list[str]:
        """Returns the quoted values after the verb. Before it, a quote only says which thing is meant."""
        blanked = QUOTED.sub(lambda match: "_" * len(match[0]), self.text).lower()
        verb = VERB.search(blanked) or SEES_A_VALUE.search(blanked)
        if verb is None:
            return []
        # In a list or range of test ids, only the first follows the word itself.
        lists_ids = re.search(r"test-?id(s| from|.*\" to \")", self.text, re.I)
        values = [value for position, value in self.quoted_values if position > verb.start()]
        return [value for value in values if not (lists_ids and re.fullmatch(r"\w+(-\w+)+", value))]

    @cached_property
    def channel(self) -> tuple[str, set[Source]] | None:
        if SHOWS_A_NOTICE.search(self.words):
            return None
        for name, (words, sources) in CHANNELS.items():
            if re.search(words, self.words):
                return name, sources
        return None

    @cached_property
    def state(self) -> str | None:
        for name, words in STATES.items():
            if re.search(words, self.words):
                return name
        return None

    @property
    def promises_content(self) -> bool:
        """Tells whether the step says that something has the right content, without saying what that is."""
        return bool(PROMISES_CONTENT.search(self.words))

    @property
    def is_concrete(self) -> bool:
        """A concrete step names a value or a place. One like "the system fetches the rate" only leads up to that."""
        return bool(self.channel or self.expected_values) and not NEGATION.search(self.words)

    @property
    def is_mere_presence(self) -> bool:
        """Tells whether the step says that something is there, and nothing of its value or of a change."""
        says_more = self.expected_values or self.state or self.promises_content or re.search(r"\b\d", self.words)
        return bool(PRESENCE.search(self.words)) and not says_more and not NEGATION.search(self.words)

    @property
    def is_about_content(self) -> bool:
        """Tells whether the step is about what a page holds, rather than about which page is open."""
        if not CONTENT.search(self.words):
            return False
        return not re.search(r"\b(heading|header|page (is|with|should))\b|no need", self.words)

    @property
    def is_an_action(self) -> bool:
        """`And the user clicks ...` after a Then is a Then to Behave, but expects nothing."""
        is_an_order = ORDER_TO_ACT.match(self.words) and not VERB.search(self.words)
        return bool(is_an_order or ACTING.match(self.words))

    @property
    def may_name_a_kind(self) -> bool:
        return bool(NAMES_A_KIND.search(self.text))


def resembles(wanted: str, found: str) -> bool:
    """Tells whether a literal in the code stands for a value in the sentence, give or take case, units and format."""
    ours = _plain(wanted)
    theirs = _plain(found.replace(HOLE, ""))
    if not ours or not theirs:
        return ours == theirs or wanted.strip() in found
    numbers = [re.findall(r"\d+(?:\.\d+)?", text.replace(",", "")) for text in (wanted, found)]
    if len(numbers[0]) == len(numbers[1]) == 1 and min(len(ours), len(theirs)) - len(numbers[0][0]) < 4:
        return float(numbers[0][0]) == float(numbers[1][0])
    if found.strip() in re.findall(r"\w+", wanted):
        return True
    return ours in theirs or (theirs in ours and len(theirs) >= min(4, len(ours)))


def _plain(text: str) -> str:
    return re.sub(r"\\[nt]|[\W_]", "", text.casefold())
