"""`e2eval strengthen` inspects a run's tests, drafts changes, and runs them until those that remain are proved."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from e2eval.files.journal import finish_changing
from e2eval.inputs.selection import select
from e2eval.reports.files import PAGE, json_of
from e2eval.reports.page import page_in_pieces
from e2eval.reports.patches import DIFF_FILE, PAGE_FILE, RESULT_FILE, diff_file, stored_in
from e2eval.run.folder import owned
from e2eval.run.reading import read_run
from e2eval.strengthening.copies import Copy, journal_folder
from e2eval.strengthening.drafting import drafts_for, inspect, with_proposals
from e2eval.strengthening.moved_runs import require_own_project
from e2eval.strengthening.starts import OriginalRun, Starts, StoppedError, read_original_run
from e2eval.strengthening.tools import Tools
from scoring.model.inventory import Test
from scoring.model.values import Place
from scoring.strengthening.draft import Draft
from scoring.strengthening.patches import Strengthening
from scoring.strengthening.proof import Outcomes


class Strengthened(NamedTuple):
    result: Strengthening
    output: Path
    stop: StoppedError | None
    applied: list[Path]
    is_quiet: bool


def strengthen(run: Path, flags: dict[str, Any], *, apply: bool) -> Strengthened:
    origin = read_original_run(run, flags)
    chosen = select(origin.inventory.tests, origin.settings)
    require_own_project(origin, apply=apply)
    if applied := finish_changing(journal_folder(origin)):
        return Strengthened(stored_in(run), origin.settings.output, None, applied, origin.settings.quiet)
    copy = Copy(origin, chosen)
    with owned(run).writing():
        owned(run).foresee([RESULT_FILE, PAGE], "Move it away")
    with copy.claimed():
        return _strengthen(origin, chosen, copy, apply=apply)


def _strengthen(origin: OriginalRun, chosen: Sequence[Test], copy: Copy, *, apply: bool) -> Strengthened:
    settings = origin.settings
    starts = Starts(origin)
    inventory = copy.inventory
    keys = frozenset(test.record_key for test in chosen)
    tools = Tools(settings, inventory)
    drafts: list[Draft] = []
    before = None
    stop = None
    try:
        before = inspect(starts, inventory, keys)
        drafts = drafts_for(starts, inventory, keys, before, tools.formatted)
        if origin.asks_the_model:
            drafts += with_proposals(starts, drafts, chosen, copy.record_keys, before)
        while waiting := [draft for draft in drafts if draft.is_open]:
            _try(starts, copy, tools, waiting)
    except StoppedError as error:
        stop = error
    proved = [draft for draft in drafts if draft.proof]
    copy.write(proved)
    result = _result(drafts, before, keys, starts, complete=stop is None and starts.asked_all)
    diffs = ((draft.patches(), copy.diff(draft)) for draft in proved)
    copy.output.write([(DIFF_FILE, diff_file(diffs, result.refusals)), (RESULT_FILE, json_of(result))])
    run = owned(origin.folder)
    with run.writing():
        superseded = () if stop else keys
        run.write([(RESULT_FILE, json_of(result.added_to(stored_in(run.path), superseded)))])
        run.write([(PAGE, page_in_pieces("report", reported=read_run(run.path).reported, served=False))])
        copy.output.write([(PAGE_FILE, (run.path / PAGE).read_bytes())])
    applied = []
    if apply and not stop:
        applied = copy.apply(proved)
    return Strengthened(result, settings.output, stop, applied, settings.quiet)


def _try(starts: Starts, copy: Copy, tools: Tools, drafts: Sequence[Draft]) -> None:
    """Mutants and the plain engine are slow, so they wait until every change has passed once."""
    count = sum(len(draft.changes) for draft in drafts)
    errors = _new_type_errors(copy, tools, drafts)
    patched = copy.patched(drafts)

    def retried(purpose: str, *, in_full: bool) -> Outcomes:
        retrials = [retrial for draft in drafts for retrial in draft.retrials(in_full=in_full)]
        return starts.retry(purpose, copy.inventory, patched, retrials)

    verdicts = [draft.judge_types(errors) for draft in drafts]
    if all(verdicts) and not all(draft.is_measured for draft in drafts):
        passed = retried(f"Trying {count} changes", in_full=False)
        verdicts = [draft.judge(passed, in_full=False) for draft in drafts]
    if all(verdicts):
        try:
            _judge(drafts, retried("Proving them", in_full=True))
        except StoppedError as stop:
            _judge(drafts, stop.so_far)
            raise


def _new_type_errors(copy: Copy, tools: Tools, drafts: Sequence[Draft]) -> dict[Place, str]:
    """A file that does not pass the check without the changes is not held to it."""
    files = {splice.file for draft in drafts for change in draft.changes for splice in change.splices}
    copy.write(drafts)
    errors = tools.type_errors(files)
    if not errors:
        return {}
    copy.write([])
    failing_anyway = {place.file for place in tools.type_errors(files)}
    return {place: error for place, error in errors.items() if place.file not in failing_anyway}


def _judge(drafts: Sequence[Draft], after: Outcomes) -> None:
    for draft in drafts:
        if all(after.tests[test.record_key].complete for test in draft.tests()):
            draft.judge(after, in_full=True)


def _result(
    drafts: Sequence[Draft], before: Outcomes | None, chosen: frozenset[str], starts: Starts, *, complete: bool
) -> Strengthening:
    patches = tuple(patch for draft in drafts for patch in draft.patches())
    changed = chosen | {patch.record_key for patch in patches}
    tests = [test for test in before.run.tests if test.record_key in changed] if before else []
    survivors = {test.record_key: test.mutation.survived for test in tests if test.mutation}
    left = survivors | {patch.record_key: patch.after.survivors for patch in patches if patch.record_key in survivors}
    return Strengthening(
        complete=complete,
        tests=len(tests),
        tests_with_survivors=sum(map(bool, survivors.values())),
        survivors_before=sum(survivors.values()),
        survivors_after=sum(left.values()),
        patches=patches,
        refusals=tuple(dict.fromkeys(refusal for draft in drafts for refusal in draft.refusals)),
        model_cost_usd=starts.model_cost_usd,
        run_id=starts.origin.evaluation.run_id,
    )
