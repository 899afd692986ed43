"""The pure core, driven by made-up answers."""

from collections import Counter
from functools import reduce
from random import Random

from hypothesis import given
from hypothesis import strategies as st

from actors import jobs
from actors.log import events
from actors.log.state import State, fold
from actors.planning.plan import plan, score, subjects
from actors.work.workers import Machine
from e2eval.run.start import following, start_event
from e2eval.settings import Settings
from sandbox.machine.chrome import Installation
from scoring.judging.rules import judge_by_rules
from scoring.model.applications import Application
from scoring.model.inventory import Inventory
from scoring.model.mutants import Mutant, MutationPlan
from scoring.model.observations import Difference
from scoring.model.pairs import ControlRun, MutantRun
from scoring.model.runs import Failure, Run, Step
from scoring.model.source import SourceModel
from scoring.model.trace import TracedRun
from scoring.runners.behave import ANALYSER
from tests.support import case, make_test

THEN = Step(type="then", text="I check", line=5)
SEEN = Difference(step=THEN, fact="page > @location", original="a", mutated="b")
MUTANTS = [
    Mutant(mutant_id=str(n), operator="logical", file="a.js", start=n, end=n + 1, line=1, original="a", replacement="b")
    for n in range(5)
]


def started(count=1, previous=None, edited=None, then="assert el('a')", **settings):
    tests = [make_test(*case(then=f"{then} # {n} {n == edited}"), key=f"shop::{n % 2}::{n}") for n in range(count)]
    inventory = Inventory(
        tests=tests, applications={"shop": Application(kind="static_files", folder="a", entry_page="i", digest="d")}
    )
    return following(
        start_event(
            Settings(**{"judge": "none", "coverage": False, **settings}),
            inventory,
            Machine(Installation("chrome", None, "driver", "1")),
        ),
        State(started=previous),
    )


def answer(job, outcome):
    cause = {"fail": "step", "timeout": "wall_clock", "env_error": "browser", "skipped": "unfinished"}.get(outcome)
    stamp = {"key": job.key, "start": job.start}
    if isinstance(job, jobs.CheckStatically):
        return events.StaticChecked(**stamp, result=ANALYSER.verify(job.test))
    if isinstance(job, jobs.PlanMutants):
        return events.MutantsPlanned(**stamp, result={"shop": MutationPlan(mutants=MUTANTS)})
    if isinstance(job, jobs.ModelSource):
        return events.SourceModelled(**stamp, result=SourceModel())
    if isinstance(job, jobs.ApplyRules):
        judged = events.Judged(**stamp, result=judge_by_rules(job.brief()))
        return events.JobDeferred(**stamp, reason="Down.") if outcome == "env_error" else judged
    failure = Failure(cause=cause, message=outcome, step=THEN) if cause else None
    run = Run(engine=job.trial.engine, outcome=outcome, seconds=1, failure=failure)
    if isinstance(job, jobs.RunBaseline):
        return events.BaselineRan(**stamp, result=TracedRun(**dict(run)))
    if isinstance(job, jobs.RunControl):
        return events.ControlRan(**stamp, result=ControlRun(run=run, reached=tuple("01234"), infected=tuple("0123")))
    return events.MutantRan(**stamp, result=MutantRun(run=run, mutant_ran=True, differences=(SEEN,)))


def ready(state):
    found = [job for subject in subjects(state) for job in plan(state, subject)]
    return list({job.key: job for job in found}.values())


def drive(state, start, outcome=lambda job: "pass"):
    """Answers jobs until none is left. Returns the jobs and the events."""
    done, log = [], [start]
    fold(state, start)
    while batch := ready(state):
        done += batch
        for job in batch:
            log.append(answer(job, outcome(job)))
            fold(state, log[-1])
    return done, log


def kinds(done):
    return Counter(type(job).__name__ for job in done)


@given(st.integers(), st.randoms(use_true_random=False))
def test_the_same_events_in_any_order_or_twice_give_the_same_report(seed, shuffler):
    dice, state = Random(seed), State()

    def by_chance(_job):
        return dice.choices(["pass", "fail", "timeout", "env_error"], [12, 3, 1, 1])[0]

    first = started(4, stability_runs=2, judge="rules")
    log = drive(state, first, by_chance)[1] + drive(state, started(4, first, edited=1, judge="rules"), by_chance)[1]
    log = log[: dice.randint(1, len(log))] if dice.random() < 0.3 else log
    jumbled = log + shuffler.sample(log, len(log) // 2)
    shuffler.shuffle(jumbled)
    stored = [events.EVENTS.validate_json(events.EVENTS.dump_json(event)) for event in jumbled]
    folded = reduce(fold, stored, State())
    checkpoint = State.model_validate_json(folded.model_dump_json()).model_copy(update={"answers": folded.answers})

    assert score(checkpoint).model_dump_json() == score(reduce(fold, log, State())).model_dump_json()


def test_a_tests_mutants_do_not_wait_for_other_baselines():
    state = fold(State(), started(2))
    slow = state.current.inventory.tests[1]
    for _ in range(2):
        for job in ready(state):
            if not (isinstance(job, jobs.RunBaseline) and job.trial.test == slow):
                fold(state, answer(job, "pass"))
    assert kinds(ready(state)) == {"RunBaseline": 1, "RunMutant": 4}
    assert not score(state).complete


def test_a_new_start_does_only_what_has_changed():
    state, first = State(), started(3)
    drive(state, first)
    assert drive(state, started(3, first, workers=7))[0] == []
    edited = drive(state, started(3, state.current, edited=1))[0]
    assert kinds(edited) == {"CheckStatically": 1, "RunBaseline": 1, "RunControl": 2, "RunMutant": 4}
    assert kinds(drive(state, started(3, state.current, locale="de-DE", mutation=False))[0]) == {"RunBaseline": 3}


def test_an_outage_leaves_work_for_the_next_start():
    state = State()
    drive(state, started(), lambda job: "env_error" if getattr(job, "probe", None) == 2 else "pass")
    assert (score(state).complete, score(state).tests[0].mutation_score) == (False, None)
    assert kinds(drive(state, started(previous=state.current))[0]) == {"RunMutant": 1}
    assert (score(state).complete, score(state).tests[0].mutation_score) == (True, 0)


def test_a_test_on_which_the_engines_differ_stays_on_the_plain_one():
    state = State()
    done, _ = drive(
        state, started(), lambda job: "fail" if hasattr(job, "trial") and job.trial.engine == "fast" else "pass"
    )
    runtime = score(state).tests[0].runtime

    assert (runtime.status, runtime.engine, runtime.overruled_fast_status) == ("pass", "plain", "fail")
    assert {job.trial.engine for job in done if isinstance(job, jobs.RunInstrumented)} == {"plain"}
    assert "engines differ" in score(state).runtime_warnings[0]


def test_only_a_failure_without_a_proved_cause_is_confirmed():
    for then, reruns, origin in [("pass", 2, "indeterminate"), ("(", 0, "test_defect")]:
        state = State()
        done, _ = drive(state, started(then=then), lambda job: "fail")
        assert kinds(done)["RerunBaseline"] == reruns  # the plain engine, and the experiment with a pause
        assert score(state).tests[0].runtime_trace.failure_attribution.origin == origin


def test_mutants_count_only_for_a_test_that_is_proved_and_steady():
    for failing, words in [(jobs.RunControl, "instrumented source"), (jobs.RerunBaseline, "flaky")]:
        state = State()
        drive(state, started(stability_runs=2), lambda job, kind=failing: "fail" if isinstance(job, kind) else "pass")
        report = score(state)
        assert (report.tests[0].mutation, report.projects[0].mutation_score) == (None, None)
        assert words in report.runtime_warnings[0]
