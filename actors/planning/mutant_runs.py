"""Follows a passing test through its controls, and its runs under mutants."""

from collections.abc import Callable, Collection, Mapping

from actors.jobs import RunControl, RunMutant, RunMutantInTurn, Trial
from actors.log.events import ControlRan, MutantRan
from actors.log.keys import Keys
from actors.planning.choice import reach_of_tests
from actors.planning.lookup import AnswerLookup
from actors.planning.turns import killed_in_earlier_turns, may_run
from sandbox.targets import target_of
from scoring.model.inventory import Test
from scoring.model.mutants import MutationPlan
from scoring.model.pairs import ControlRun, Controls, MutantRun
from scoring.runners import analyser_of
from scoring.scores.evidence import ProjectEvidence, TestEvidence

# A day, an hour, a minute and a second, so that any time which a page shows comes out different.
CLOCK_SHIFT = 25 * 3600 + 61.0
# `--quick` looks at the verdict after so many pairs, so what it leaves out does not depend on which job ends first.
QUICK_BATCH = 4
# About half of a test's pairs turn out to be its own, and a strong verdict takes five.
MOST_QUICK_PAIRS = 12


class MutantRuns:
    def __init__(
        self,
        lookup: AnswerLookup,
        evidence: TestEvidence,
        trial: Trial,
        plan: MutationPlan,
        standing: Mapping[str, MutantRun] | None = None,
    ) -> None:
        """The pairs in `standing` are known already, and are not run."""
        self._standing = standing or {}
        self._lookup = lookup
        self._started = lookup.started
        self._evidence = evidence
        self._trial = trial
        self._plan = plan

    def follow(self, choose: Callable[[MutationPlan], MutationPlan | None]) -> None:
        """`choose` gives the mutants that are to be run, or None while that is open."""
        if self.follow_controls():
            chosen = choose(self._plan)
            if chosen:
                self._follow_pairs({mutant.mutant_id for mutant in chosen.mutants})

    def follow_turn(self, project: ProjectEvidence, finished: Callable[[Test], TestEvidence | None]) -> None:
        """With `--since`, a test that can reach none of the mutants that are left needs no control."""
        test = self._trial.test
        killed = killed_in_earlier_turns(self._lookup, test, project, finished)
        if killed is None:
            return
        left = [mutant for mutant in self._plan.mutants if mutant.mutant_id not in killed]
        if not any(may_run(self._lookup, test, project, mutant) for mutant in left):
            self._evidence.pairs = {}
        elif self.follow_controls():
            self._follow_pairs({mutant.mutant_id for mutant in left})

    def follow_controls(self) -> bool:
        """Says whether they are all in, and let the test face mutants."""
        self._evidence.controls = self._controls()
        return bool(self._evidence.controls) and not self._evidence.why_mutants_do_not_count

    def _follow_pairs(self, mutant_ids: Collection[str]) -> None:
        known = self._evidence
        test = self._trial.test
        controls = known.usable_controls
        known.pairs = {}
        to_run = {}
        for probe, mutant in enumerate(self._plan.mutants):
            mutant_id = mutant.mutant_id
            if mutant_id not in mutant_ids:
                continue
            if mutant_id in self._standing:
                known.pairs[mutant_id] = self._standing[mutant_id]
            elif target_of(mutant).controls_show_reach:
                if mutant_id in controls.reached and mutant_id in controls.infected:
                    to_run[mutant_id] = probe
                elif mutant_id in controls.reached:
                    known.pairs[mutant_id] = controls.pruned
            elif analyser_of(test).is_meant_for(test, mutant.file):
                pair = self._pair(probe, controls)
                was_not_reached = pair is not None and pair.run.passed and not pair.mutant_ran
                if not was_not_reached:
                    known.pairs[mutant_id] = pair
        if self._started.scope.is_quick:
            self._follow_a_sample(known.pairs, to_run, controls)
        else:
            known.pairs |= {mutant_id: self._pair(probe, controls) for mutant_id, probe in to_run.items()}

    def _follow_a_sample(self, pairs: dict[str, MutantRun | None], probes: dict[str, int], controls: Controls) -> None:
        policy = self._started.mutation
        required = probes.keys() & (policy.required.get(self._trial.test.project_id, ()) if policy else ())
        pairs |= {mutant_id: self._pair(probes[mutant_id], controls) for mutant_id in sorted(required)}
        waiting = self._most_telling_first({key: probes[key] for key in probes.keys() - required}, controls)
        asked = 0
        while waiting:
            row = self._evidence.row
            if row is None or not all(pairs.values()):
                pairs |= dict.fromkeys(waiting)
                return
            if asked >= MOST_QUICK_PAIRS or row.tally.is_enough(len(waiting)):
                self._evidence.not_run = frozenset(waiting)
                return
            pairs |= {mutant_id: self._pair(probes[mutant_id], controls) for mutant_id in waiting[:QUICK_BATCH]}
            waiting = waiting[QUICK_BATCH:]
            asked += QUICK_BATCH

    def _most_telling_first(self, probes: Mapping[str, int], controls: Controls) -> list[str]:
        """A test is likely to be about the code that its action runs, and that few other tests do."""
        in_action = set(controls.first.in_action)
        reach = reach_of_tests(self._lookup, self._trial.test.project_id) if self._plan.pool else {}

        def rank(mutant_id: str) -> tuple[bool, bool, int, str]:
            mutant = self._plan.mutants[probes[mutant_id]]
            sharing = sum(mutant_id in found.at_any_time for found in reach.values())
            return target_of(mutant).changes_fixed_text(mutant), mutant_id not in in_action, sharing, mutant_id

        return sorted(probes, key=rank)

    def _controls(self) -> list[ControlRun]:
        """Returns the test's control runs, or an empty list until all are in."""
        unshifted = self._control(0)
        change = self._started.scope.since
        if change and self._trial.test.record_key not in change.edited_tests:
            # With no score of its own, a test needs the second only where the time may decide what is pruned.
            if unshifted is None:
                return []
            in_pages = set(unshifted.reached) - set(unshifted.on_server)
            if not unshifted.read_clock or in_pages <= set(unshifted.infected):
                return [unshifted]
        shifted = self._control(CLOCK_SHIFT)
        wanted = [unshifted, shifted]
        if shifted and shifted.may_blame_the_date:
            wanted.append(self._control(0, repeat=1))
        if not all(wanted):
            return []
        return [control for control in wanted if control]

    def _control(self, clock_shift: float, repeat: int = 0) -> ControlRun | None:
        key = self._lookup.keys.control(self._trial, self._plan, clock_shift, repeat)
        ran = self._lookup.ask(RunControl(key, self._started.start, self._trial, self._plan, clock_shift), ControlRan)
        if ran and self._lookup.is_usable(ran.run):
            return ran.result
        return None

    def _pair(self, probe: int, controls: Controls) -> MutantRun | None:
        ran = self._lookup.ask(mutant_job(self._lookup.keys, self._trial, self._plan, probe, controls), MutantRan)
        if ran and self._lookup.is_usable(ran.run):
            return ran.result
        return None


def mutant_job(keys: Keys, trial: Trial, plan: MutationPlan, probe: int, controls: Controls) -> RunMutant:
    scope = keys.started.scope
    kind = RunMutantInTurn if scope.since or scope.is_quick else RunMutant
    return kind(keys.mutant(trial, plan.mutants[probe]), keys.started.start, trial, plan, probe, controls)
