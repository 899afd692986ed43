"""Proved patches in words: for the diff, the terminal and the page."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from pydantic import ValidationError

from e2eval.reports import wording
from scoring.report.evaluation import Evaluation
from scoring.strengthening.changes import Kind
from scoring.strengthening.patches import Patch, ProvedChange, Strengthening
from scoring.strengthening.promises import Pin

RESULT_FILE = "strengthen.json"
DIFF_FILE = "strengthen.diff"
PAGE_FILE = "strengthen.html"
# By kind of change, the findings that it answers.
ANSWERS = {
    Kind.SLEEP: ("fixed_sleep",),
    Kind.MENDED_CHECK: ("swallowed_check", "constant_assertion", "dropped_result", "may_be_skipped", "no_oracle"),
    Kind.ASSERTION: ("mutation_score", "surviving_mutant", "only_incidental_kills"),
}
NAMED_BY = {
    "requirement": "the requirement names it",
    "scenario": "CHECK: only the scenario names it",
    None: "CHECK: the requirement does not name it",
}


def patches_for(folder: Path, run: Evaluation) -> dict[str, Patch]:
    """By record key, those that were made for the tests as they are now. A report does without the others."""
    try:
        found = Strengthening.model_validate_json((folder / RESULT_FILE).read_bytes()).patches
    except (OSError, ValidationError):
        return {}
    contents = {test.record_key: test.content_digest for test in run.tests}
    return {patch.record_key: patch for patch in found if patch.content_digest == contents.get(patch.record_key)}


def answering(patch: Patch, rule: str) -> list[ProvedChange]:
    """A repair answers whatever no other kind of change does."""
    return patch.of_kind(next((kind for kind, rules in ANSWERS.items() if rule in rules), Kind.REPAIR))


def best_first(patches: Iterable[Patch]) -> list[Patch]:
    return sorted(patches, key=lambda patch: -len(patch.kills))


def gain(patch: Patch) -> str:
    figures = (
        {
            "score": wording.score(scores.test_quality_score),
            "mutation score": wording.score(scores.mutation_score),
            "survivors": str(scores.survivors),
            "sleeps": str(scores.sleeps),
        }
        for scores in (patch.before, patch.after)
        if scores
    )
    *before, after = figures
    steps = {name: [*(earlier[name] for earlier in before), value] for name, value in after.items()}
    return ", ".join(f"{name} {' -> '.join(values)}" for name, values in steps.items() if set(values) != {"0"})


def reason(change: ProvedChange) -> str:
    kills = f" It kills {len(change.kills)} more mutant{'s' * (len(change.kills) > 1)}." * bool(change.kills)
    return (f'The model says: "{change.reason}"' if change.kind.is_the_models else change.reason) + kills


def pinned(pin: Pin) -> str:
    return f"Pins {pin.subject} = {pin.value} ({NAMED_BY[pin.named_by]})"


def notes(patch: Patch) -> Iterator[str]:
    yield f"{patch.record_key} {patch.scenario_title or ''}"
    yield f"  {gain(patch)}"
    for change in sorted(patch.changes, key=lambda change: -len(change.kills)):
        yield f"  {change.place}: {reason(change)}"
        yield from (f"    {pinned(pin)}" for pin in change.pins)


def diff_file(parts: Iterable[tuple[Sequence[Patch], str]]) -> bytes:
    """Each diff under the notes on its patches. Tools that apply it skip those."""
    return "\n".join(
        "".join(
            f"# {line[: len(line) - len(line.lstrip())]}{wording.printable(line, 1000)}\n"
            for patch in patches
            for line in notes(patch)
        )
        + diff
        for patches, diff in parts
    ).encode(errors="surrogateescape")
