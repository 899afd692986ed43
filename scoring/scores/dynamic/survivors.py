"""The Mutation Analyst: each survivor as one sentence that a reader can check."""

import re
from collections.abc import Sequence

from scoring.model.data_flow import HOLE, Check, Read, Source
from scoring.model.mutants import Mutant
from scoring.model.observations import ANCHOR, SEPARATOR, Difference

LONGEST_QUOTE = 60
NOTHING = "void 0"
# How a property reads with a value: `#total showed 48`.
VERBS = {"text": "showed", "value": "held", "children": "contained", "location": "was at"}
CHANNELS = {"localStorage": Source.STORAGE, "sessionStorage": Source.STORAGE, "dialogs": Source.DIALOG}


def explain(mutant: Mutant, seen: Difference, checks: Sequence[Check]) -> str:
    subject, verb = _subject(seen.fact)
    mutated, original = ("nothing" if value is None else _quoted(value) for value in (seen.mutated, seen.original))
    effect = f'after "{seen.step.text}" {subject} {verb} {mutated}, not {original}'
    return f"{mutant.place.file} line {mutant.place.line} {edit_of(mutant)}; {effect}; {_why_it_passed(seen, checks)}"


def edit_of(mutant: Mutant) -> str:
    if mutant.fault:
        return "was seeded"
    change = "was left out" if mutant.replacement in (NOTHING, "") else f"became {_quoted(mutant.replacement)}"
    return f"{_quoted(mutant.original)} {change}"


def _quoted(text: str) -> str:
    line = " ".join(text.replace("`", "'").split()) or '""'
    return f"`{line if len(line) <= LONGEST_QUOTE else line[: LONGEST_QUOTE - 1] + HOLE}`"


def _subject(fact: str) -> tuple[str, str]:
    """From the nearest element that has a name on; the way there is clutter."""
    *places, name = fact.removeprefix(f"page{SEPARATOR}").split(SEPARATOR)
    start = max((index for index, place in enumerate(places) if ANCHOR.search(place)), default=0)
    first = [re.sub(r"^[\w-]+(?=[#\[])|(?<=\w)\[.*", "", place) for place in places[start : start + 1]]
    path = SEPARATOR.join([*first, *places[start + 1 :]]).removeprefix(f"html{SEPARATOR}")
    return _quoted(path) if path else "the page", VERBS.get(name[1:], f"had {name[1:]}")


def _why_it_passed(seen: Difference, checks: Sequence[Check]) -> str:
    sound = [check for check in checks if not check.flaw]
    verdicts = {check: {_looks_at(read, seen) for read in check.reads} for check in sound}
    for check, looks in verdicts.items():
        if True in looks:
            return f"the check at line {check.evidence.line_start} looked there, and let it pass"
    return "no assertion noticed" if any(None in looks for looks in verdicts.values()) else "no assertion looked"


def _looks_at(read: Read, seen: Difference) -> bool | None:
    """None where the read does not say which element it means."""
    places = seen.fact.split(SEPARATOR)
    channel = next((CHANNELS[place] for place in places if place in CHANNELS), None)
    if read.source in (Source.UNKNOWN, Source.SCRIPT) or (channel and read.source is channel):
        return None if channel is not read.source else True
    if read.source is not Source.PAGE:
        return False if "html" in places or channel else None
    names = [name for place in places for match in ANCHOR.findall(place) for name in match if name]
    if names and re.search(rf"(?<![\w-]){re.escape(names[-1])}(?![\w-])", read.locator):
        return True
    is_by_name = re.fullmatch(r"#?[\w-]+|(#[\w-]+|\w*\[(data-test[\w-]*|id)=[^\]]+\])( [\w.-]+)*", read.locator)
    is_elsewhere = is_by_name and not any(name in read.locator for name in names)
    return False if is_elsewhere or read.aspect in ("title", "url") or "html" not in places else None
