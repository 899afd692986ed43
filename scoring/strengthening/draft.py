"""A draft holds a group's changes on their way to a proof: what to try next, and what has been refused."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from scoring.analysis.steps.gherkin import NoScenarioError
from scoring.analysis.steps.modules import UnloadableError
from scoring.model.extra_work import Proposal, Retrial
from scoring.model.inventory import Test
from scoring.model.values import Place
from scoring.runners import analyser_of
from scoring.strengthening.assertions import Assertions
from scoring.strengthening.changes import Change, ChangeKind, Patched, Refusal, without_overlaps
from scoring.strengthening.group import Group
from scoring.strengthening.mending import mends
from scoring.strengthening.needs import mutants_to_run_again, why_weak_without_survivors
from scoring.strengthening.patches import Patch, ProvedChange, Scores, survivors_of
from scoring.strengthening.proof import Attempt, Outcomes
from scoring.strengthening.proposals import UnfitProposalError, WantedProposal, change_of, line_of_new_scenario, pins_of
from scoring.strengthening.waiting import sleeps

# Each is a run of the group's tests. After that many, only a lesser set of changes is tried.
MOST_FRESH_TRIES = 3
OVERLAPS = "Another change takes the same lines. Apply that one, and then run and strengthen again."


class Draft:
    def __init__(self, group: Group, tests: Sequence[Test], before: Outcomes) -> None:
        """`tests` are all the tests of the group that the run has."""
        self.group = group
        self.originals = list(tests)
        self._before = before
        chosen = [each for each in group.inspected if each.test.record_key in group.chosen]
        self._assertions = {each.test.record_key: Assertions(group, each) for each in chosen}
        mended = list(mends(group))
        fixed = (*(mend for mend in mended if isinstance(mend, Change)), *sleeps(group))
        self._fixed = list(map(group.formatted, fixed))
        self._written: dict[Change, list[Test]] = {}
        """These are the model's changes. Tests that fail in a step which they share get the same one."""
        self._refused: dict[Change, str] = {}
        self._overlapping: dict[Change, str] = {}
        self._unfit = [refusal for found in self._assertions.values() for refusal in found.refusals]
        self._unfit += [mend for mend in mended if isinstance(mend, Refusal)]
        self._tries = 0
        self._measured: Attempt | None = None
        """Its kills stand, as the changes have since lost only checks that never failed. They must still pass."""
        self.proof: Attempt | None = None
        self.changes = self._choose_changes()

    @property
    def is_open(self) -> bool:
        return bool(self.changes) and self.proof is None

    @property
    def is_measured(self) -> bool:
        return self._measured is not None

    @property
    def patched(self) -> Patched:
        return Patched(self.group.files, self.changes)

    @property
    def refusals(self) -> list[Refusal]:
        """Each test that stays weak has at least one."""
        refusals = list(self._unfit)
        for change, why in (self._refused | self._overlapping).items():
            record_key = change.aim.record_key if change.aim else change.record_keys[0]
            refusals.append(Refusal(record_key=record_key, kind=change.kind, place=change.place, reason=why))
        if self.is_open:
            return refusals
        refused = {found.record_key for found in refusals if found.kind is not ChangeKind.SLEEP}
        return [*refusals, *self._reasons_for(self.group.chosen - refused)]

    def _reasons_for(self, record_keys: frozenset[str]) -> Iterator[Refusal]:
        for test in (test for test in self.originals if test.record_key in record_keys):
            if reason := self._why_still_weak(test.record_key):
                place = Place(file=test.file, line=test.line or 1)
                yield Refusal(record_key=test.record_key, kind=ChangeKind.ASSERTION, place=place, reason=reason)

    def _why_still_weak(self, record_key: str) -> str | None:
        report = self._before.tests[record_key]
        survivors = survivors_of(report)
        is_patched = self.proof is not None and record_key in self.proof.tests
        if not survivors:
            return None if is_patched else why_weak_without_survivors(report)
        if record_key not in self._assertions:
            return "It did not pass when it was run again for a closer look, so it may be flaky."
        left = survivors - self.proof.after.kills[record_key].keys() if self.proof else survivors
        if not left:
            return None
        reason = self._assertions[record_key].why_not(left)
        return reason if left == survivors else f"Its patch leaves {len(left)} of {len(survivors)} survivors. {reason}"

    def consider(self, request: WantedProposal, proposal: Proposal | str) -> None:
        """Takes in the model's proposal, or the reason why it gave none."""
        try:
            if isinstance(proposal, str):
                raise UnfitProposalError(proposal)
            change = change_of(request, proposal)
            if any(map(self.group.may_affect_the_unknown, change.splices)):
                raise UnfitProposalError("The model would change code that scenarios outside this run use.")
            patched = Patched(self.group.files, [change])
            test = self._changed(request.test, patched, change)
            analysis = analyser_of(test).analysis(test)
            assert analysis
            pins = pins_of(test, analysis, change, patched)
            served = [*self._written.pop(change, ()), request.test]
            self._written[replace(change, pins=pins, record_keys=tuple(test.record_key for test in served))] = served
        except (UnfitProposalError, UnloadableError, NoScenarioError) as error:
            self._unfit.append(
                Refusal(record_key=request.test.record_key, kind=request.kind, place=None, reason=str(error))
            )
        self.changes = self._choose_changes()

    def tests(self) -> list[Test]:
        """Returns the tests with the changes made."""
        patched = self.patched
        written = self._written_for
        new = [self._written[change][0] for change in written.values() if change.kind is ChangeKind.SCENARIO]
        return [self._changed(test, patched, written.get(test.record_key)) for test in (*self.originals, *new)]

    @property
    def _written_for(self) -> dict[str, Change]:
        return {test.record_key: change for change in self.changes for test in self._written.get(change, ())}

    def retrials(self, *, in_full: bool) -> list[Retrial]:
        """Returns the runs that would prove the changes."""
        shifts = self.patched.shifts
        return [
            Retrial(record_key=key, is_in_full=in_full, mutant_ids=self._mutants_to_run(key), shifts=shifts)
            for key in self._affected
        ]

    def judge(self, after: Outcomes, *, in_full: bool) -> bool:
        """Judges the changes by their retrials. Returns False if it refuses some change."""
        affected = self._affected
        tests = {test.record_key: test for test in self.tests() if test.record_key in affected}
        attempt = Attempt(self.changes, self.patched, tests, self._before, after)
        faults = attempt.faults(in_full=in_full)
        if faults:
            self._measured = None
            self._refuse(faults, tries=MOST_FRESH_TRIES if in_full else 1)
        elif in_full and not self._measured and (idle := attempt.idle_changes()):
            self._refuse(dict.fromkeys(idle, "It catches nothing new."), tries=MOST_FRESH_TRIES)
            self._measured = replace(attempt, changes=self.changes)
        elif in_full:
            self.proof = self._measured or attempt
        return not faults

    def judge_types(self, errors: Mapping[Place, str]) -> bool:
        """Judges the changes by new type errors. One outside their lines counts against all in its file."""
        patched = self.patched
        faults: dict[Change, str] = {}
        for place, error in errors.items():
            in_the_file = [c for c in self.changes if any(splice.file == place.file for splice in c.splices)]
            in_the_line = [change for change in in_the_file if patched.wrote(change, place)]
            faults |= dict.fromkeys(in_the_line or in_the_file, f"With it, the project's type check fails: {error}")
        if faults:
            self._refuse(faults, tries=1)
        return not faults

    def _refuse(self, faults: Mapping[Change, str], tries: int) -> None:
        self._refused |= faults
        self._tries += tries
        if self._tries < MOST_FRESH_TRIES:
            self.changes = self._choose_changes()
        else:
            self.changes = [change for change in self.changes if change not in faults]

    @property
    def _affected(self) -> list[str]:
        """Returns the keys of the tests that run changed code. Nothing says which those are for a model's change."""
        keys = [key for change in self.changes for key in change.record_keys]
        if self._written_for:
            keys += [test.record_key for test in self.originals if self._before.tests[test.record_key].mutation]
        return list(dict.fromkeys(keys))

    def _mutants_to_run(self, record_key: str) -> tuple[str, ...] | None:
        """Returns those whose pairs the changes can affect, or None for all."""
        if self._measured:
            return ()
        if self._written_for:
            return None
        inspected = next(each for each in self.group.inspected if each.test.record_key == record_key)
        return mutants_to_run_again(inspected, self.changes, self._before)

    def patches(self) -> list[Patch]:
        """Returns the proved patches. A test that only shares a changed step, and gains nothing by it, has none."""
        proof = self.proof
        if proof is None:
            return []
        return [self._patch(key, proof) for key in proof.tests if proof.gains(key)]

    def _patch(self, key: str, proof: Attempt) -> Patch:
        def diff(changes: Sequence[Change]) -> str:
            return Patched(self.group.files, changes).diff(self.group.prefix)

        before = self._before.tests.get(key)
        after = proof.after.tests[key]
        own = [change for change in self.changes if key in change.record_keys]
        left = survivors_of(before) - proof.after.kills[key].keys() if before and before.mutation else None
        return Patch(
            record_key=key,
            scenario_title=after.scenario_title,
            content_digest=before.content_digest if before else None,
            before=Scores.of(before) if before else None,
            after=Scores.of(after, survivors=left),
            changes=tuple(ProvedChange.of(change, proof.credits(change, key), diff([change])) for change in own),
            diff=diff(own),
        )

    def _choose_changes(self) -> list[Change]:
        mended = [change for change in self._fixed if change not in self._refused]
        added = [change for found in self._assertions.values() for change in found.choose(mended, self._refused)]
        everything = dict.fromkeys([*self._written, *self._fixed, *added])
        wanted = [change for change in everything if change not in self._refused]
        kept = without_overlaps(wanted)
        self._overlapping = {change: OVERLAPS for change in wanted if change not in kept}
        return kept

    @staticmethod
    def _changed(test: Test, patched: Patched, written: Change | None) -> Test:
        line = test.line
        if line:
            line = patched.moved(test.file, line)
        if written and written.kind is ChangeKind.SCENARIO:
            line = line_of_new_scenario(test, written, patched)
        changed = test.with_project(files={path: patched.files[path] for path in test.project.files})
        earlier_lines = tuple(patched.moved(test.file, earlier) for earlier in test.earlier_lines)
        return changed.model_copy(update={"line": line, "earlier_lines": earlier_lines})
