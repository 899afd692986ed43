"""Puts proved patches into words, for the diff, the terminal and the page."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path

from pydantic import ValidationError

from e2eval.reports import wording
from scoring.report.evaluation import Evaluation
from scoring.report.fixes import Fix
from scoring.strengthening.changes import ChangeKind, Refusal
from scoring.strengthening.patches import Patch, ProvedChange, Strengthening
from scoring.strengthening.promises import Pin

RESULT_FILE = "strengthen.json"
DIFF_FILE = "strengthen.diff"
PAGE_FILE = "strengthen.html"
# By rule, the kinds of change that answer its findings. A repair answers the others.
ANSWERS = {
    "fixed_sleep": (ChangeKind.SLEEP,),
    **dict.fromkeys(
        ("swallowed_check", "constant_assertion", "dropped_result", "may_be_skipped"), (ChangeKind.MENDED_CHECK,)
    ),
    **dict.fromkeys(
        ("nothing_checked", "no_oracle", "mutation_score", "surviving_mutant", "only_incidental_kills", "no_kills"),
        (ChangeKind.MENDED_CHECK, ChangeKind.ASSERTION),
    ),
}
DIFF_LINES = {"+": "added", "-": "removed", "@": "faint"}
NAMED_BY = {
    "requirement": "the requirement names it",
    "scenario": "CHECK: only the test names it",
    None: "CHECK: the requirement does not name it",
}


def stored_in(folder: Path) -> Strengthening:
    """Returns the folder's stored patches, or none if they cannot be read."""
    try:
        return Strengthening.model_validate_json((folder / RESULT_FILE).read_bytes())
    except (OSError, ValidationError):
        return Strengthening()


def current(stored: Strengthening, run: Evaluation) -> dict[str, Patch]:
    """Returns the patches that were made for the tests as they are now, by record key."""
    contents = {test.record_key: test.content_digest for test in run.tests}
    return {
        patch.record_key: patch for patch in stored.patches if patch.content_digest == contents.get(patch.record_key)
    }


def answering(patch: Patch, rule: str) -> list[ProvedChange]:
    return [change for change in patch.changes if change.kind in ANSWERS.get(rule, (ChangeKind.REPAIR,))]


def proved_for(fix: Fix, patches: Mapping[str, Patch]) -> list[tuple[str, list[ProvedChange]]]:
    """Returns the keys of the fix's tests whose patches answer it, each with those changes."""
    found = ((key, answering(patches[key], fix.rule)) for key in fix.keys if key in patches)
    return [(key, changes) for key, changes in found if changes]


def first_with_a_patch(fixes: Iterable[Fix], patches: Mapping[str, Patch]) -> Fix | None:
    return next((fix for fix in fixes if proved_for(fix, patches)), None)


def lines_of_diff(diff: str) -> Iterator[tuple[str, str]]:
    """Yields each line with its kind. A file's name stands for the two lines of its header."""
    for line in diff.split("\n"):
        if line.startswith("+++ b/"):
            yield "name", line.removeprefix("+++ b/")
        elif line and not line.startswith("--- a/"):
            yield DIFF_LINES.get(line[0], ""), line


def best_first(patches: Iterable[Patch]) -> list[Patch]:
    return sorted(patches, key=lambda patch: -len(patch.kills))


def gain(patch: Patch) -> str:
    figures = (
        {
            # The report shows no score either for a test that mutants have not judged.
            "score": wording.score(None if scores.mutation_score is None else scores.test_quality_score),
            "mutation score": wording.score(scores.mutation_score),
            "survivors": str(scores.survivors),
            "sleeps": str(scores.sleeps),
        }
        for scores in (patch.before, patch.after)
        if scores
    )
    *before, after = figures
    steps = {name: [*(earlier[name] for earlier in before), value] for name, value in after.items()}
    empty = {"0", wording.score(None)}
    return ", ".join(
        f"{name} {' -> '.join(values)}"
        for name, values in steps.items()
        if not (len(set(values)) == 1 and values[0] in empty)
    )


def reason(change: ProvedChange) -> str:
    text = change.reason
    if change.kind.is_by_the_model:
        text = f'The model says: "{text}"'
    if change.kills:
        text += f" It kills {wording.number_of(len(change.kills), 'more mutant')}."
    return text


def pinned(pin: Pin) -> str:
    return f"Pins {pin.subject} = {pin.value} ({NAMED_BY[pin.named_by]})"


def notes(patch: Patch) -> Iterator[str]:
    yield f"{patch.record_key} {patch.scenario_title or ''}"
    yield f"  {gain(patch)}"
    for change in sorted(patch.changes, key=lambda change: -len(change.kills)):
        yield f"  {change.place}: {reason(change)}"
        yield from (f"    {pinned(pin)}" for pin in change.pins)


def diff_file(parts: Iterable[tuple[Sequence[Patch], str]], refusals: Iterable[Refusal]) -> bytes:
    """Puts each diff under the notes on its patches. Tools that apply the file skip the notes."""
    doubts = (f"CHECK {found.record_key}: {found.reason}" for found in refusals if found.doubts_the_application)
    blocks = [_comment(doubts), *(_comment(chain(*map(notes, patches))) + diff for patches, diff in parts)]
    return "\n".join(filter(None, blocks)).encode(errors="surrogateescape")


def _comment(lines: Iterable[str]) -> str:
    commented = []
    for line in lines:
        indentation = line[: len(line) - len(line.lstrip())]
        commented.append(f"# {indentation}{wording.printable(line, 1000)}\n")
    return "".join(commented)
