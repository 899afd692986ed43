"""The Mutation Analyst explains each survivor in one sentence that a reader can check."""

import re
from collections.abc import Sequence

from scoring.model.data_flow import HOLE, Check, Read, Source
from scoring.model.mutants import Mutant
from scoring.model.observations import ANCHOR, SEPARATOR, Difference

LONGEST_QUOTE = 60
NOTHING = "void 0"
TEXT_ASPECTS = ("text", "value")
# How a property reads with a value: `#total showed 48`.
VERBS = {"text": "showed", "value": "held", "children": "contained", "location": "was at"}
CHANNELS = {"localStorage": Source.STORAGE, "sessionStorage": Source.STORAGE, "dialogs": Source.DIALOG}


def explain(mutant: Mutant, seen: Difference, checks: Sequence[Check]) -> str:
    return f"{mutant.place.file} line {mutant.place.line} {edit_of(mutant)}; after {what_followed(seen, checks)}"


def what_followed(seen: Difference, checks: Sequence[Check]) -> str:
    """Returns the step, what then differed, and why the test passed."""
    return f'"{seen.step.text}" {_effect_of(seen)}; {_why_it_passed(seen, checks)}'


def _effect_of(seen: Difference) -> str:
    subject, verb = _subject(seen.fact)
    if seen.fact.endswith("@focus"):
        return f"{subject} got the focus" if seen.mutated else f"{subject} did not get the focus"
    if {seen.original, seen.mutated} == {None, ""} and verb.startswith("had "):  # such as `hidden`
        attribute = _quoted(seen.fact.rpartition("@")[2])
        return f"{subject} {'lacked' if seen.mutated is None else 'had'} the attribute {attribute}"
    return f"{subject} {verb} {_shown(seen.mutated)}, not {_shown(seen.original)}"


def edit_of(mutant: Mutant) -> str:
    if mutant.fault:
        return "was seeded"
    if mutant.replacement in (NOTHING, "", "pass", "None"):
        return f"{_quoted(mutant.original)} was left out"
    return f"{_quoted(mutant.original)} became {_quoted(mutant.replacement)}"


def _shown(value: str | None) -> str:
    return "nothing" if value is None else _quoted(value)


def _quoted(text: str) -> str:
    line = " ".join(text.replace("`", "'").split()) or '""'
    if len(line) > LONGEST_QUOTE:
        line = line[: LONGEST_QUOTE - 1] + HOLE
    return f"`{line}`"


def _subject(fact: str) -> tuple[str, str]:
    """Returns a subject and its verb. The subject starts at the nearest named element, as the way there is clutter."""
    *places, name = fact.removeprefix(f"page{SEPARATOR}").split(SEPARATOR)
    start = max((index for index, place in enumerate(places) if ANCHOR.search(place)), default=0)
    first = [_by_its_name(place) for place in places[start : start + 1]]
    path = SEPARATOR.join([*first, *places[start + 1 :]]).removeprefix(f"html{SEPARATOR}")
    subject = _quoted(path) if path else "the page"
    verb = VERBS.get(name[1:], f"had {name[1:]}")
    return subject, verb


def _by_its_name(element: str) -> str:
    """Returns `#total` for `p#total[data-test=sum]`, and `[data-test=sum]` for `p[data-test=sum]`."""
    name = re.sub(r"^[\w-]+(?=[#\[])", "", element)
    if name.startswith("#"):
        return name.partition("[")[0]
    return name


def check_that_looked(seen: Difference, checks: Sequence[Check]) -> Check | None:
    """One that read the text goes before one that only found the element."""
    sound = [check for check in checks if not check.flaw]
    sound.sort(key=lambda check: not any(read.aspect in TEXT_ASPECTS for read in check.reads))
    return next((check for check in sound if any(looks_at(read, seen) for read in check.reads)), None)


def _why_it_passed(seen: Difference, checks: Sequence[Check]) -> str:
    if check := check_that_looked(seen, checks):
        return f"the check at line {check.evidence.line_start} looked there, and let it pass"
    reads = [read for check in checks if not check.flaw for read in check.reads]
    if any(looks_at(read, seen) is None for read in reads):
        return "no assertion noticed"
    return "no assertion looked"


def looks_at(read: Read, seen: Difference) -> bool | None:
    """Says whether the read looks at what differed. Returns None where the read does not say which element it means."""
    if read.source in (Source.UNKNOWN, Source.SCRIPT):
        return None
    places = seen.fact.split(SEPARATOR)
    if read.source is Source.PAGE:
        return _looks_at_element(read, places)
    for place in places:
        if place in CHANNELS:
            return read.source is CHANNELS[place]
    if "html" in places:
        return False
    return None


def _looks_at_element(read: Read, places: Sequence[str]) -> bool | None:
    names = [name for place in places for match in ANCHOR.findall(place) for name in match if name]
    named = names and re.search(rf"(?<![\w-]){re.escape(names[-1])}(?![\w-])", read.locator)
    if named:
        # Places have no classes, so nothing tells whether a part of that element is the one that differed.
        goes_on_by_class = re.search(r"[ >]\w*\.[\w-]", read.locator[named.end() :])
        return None if goes_on_by_class else True
    is_by_name = re.fullmatch(r"#?[\w-]+|(#[\w-]+|\w*\[(data-test[\w-]*|id)=[^\]]+\])( [\w.-]+)*", read.locator)
    is_elsewhere = is_by_name and not any(name in read.locator for name in names)
    if is_elsewhere or read.aspect in ("title", "url") or "html" not in places:
        return False
    return None
