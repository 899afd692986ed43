"""The way of a test, and of a suite, through the judge's jobs."""

from collections.abc import Callable
from functools import partial

from actors.asking import Asker
from actors.events import Judged
from actors.jobs import ApplyRules, AskModel, Consult
from actors.keys import shown_commission, shown_contract, shown_gherkin
from scoring.evidence import SuiteEvidence
from scoring.inventory import Suite, Test
from scoring.judging.briefs import (
    DIMENSIONS,
    TEST_REVIEWERS,
    Agent,
    Brief,
    Contract,
    Judge,
    commission_brief,
    pairing_brief,
    requirement_brief,
    suite_brief,
    test_brief,
)
from scoring.judging.opinions import Opinion
from scoring.static.facts import StaticResult
from scoring.strengthening.errands import Commission
from scoring.studies.pairings import Pairing


def follow_reviews(asker: Asker, test: Test, static: StaticResult | None) -> dict[Agent, list[Opinion]]:
    """The opinions of each reviewer whose runs are all in."""
    contract = _contract(asker, test)
    if static is None or contract is None:
        return {}
    found = {}
    for agent in TEST_REVIEWERS:
        if agent is Agent.BDD_TRACEABILITY and not test.requirement:
            continue
        shown = shown_gherkin(test) if agent is Agent.BDD_TRACEABILITY else asker.keys.static(test)
        brief = partial(test_brief, agent, static.narrowed(test), static.facts, contract)
        if opinions := _opinions(asker, agent, brief, test.requirement, shown_contract(contract), shown):
            found[agent] = opinions
    return found


def follow_suite(asker: Asker, suite: Suite) -> SuiteEvidence:
    first, members = suite.tests[0], []
    contract = _contract(asker, first)
    for test in suite.tests:
        if (static := asker.static(test)) is None:
            break
        members.append((static.narrowed(test), static.facts))
    opinions = []
    if contract is not None and first.requirement and len(members) == len(suite.tests):
        shown = [(test.test_id, shown_gherkin(test)) for test in suite.tests]
        brief = partial(suite_brief, members, contract)
        opinions = _opinions(asker, Agent.SUITE_COVERAGE, brief, first.requirement, shown_contract(contract), shown)
    return SuiteEvidence(suite, contract or (), opinions, asker.pending, asker.outages)


def follow_pairing(asker: Asker, pairing: Pairing) -> Opinion | None:
    brief, shown = partial(pairing_brief, pairing), (pairing.requirement, pairing.texts)
    return next(iter(_opinions(asker, Agent(pairing.question), brief, *shown)), None)


def follow_commission(asker: Asker, commission: Commission) -> Opinion | None:
    brief = partial(commission_brief, commission)
    return next(iter(_opinions(asker, Agent.TEST_WRITER, brief, shown_commission(commission))), None)


def _contract(asker: Asker, test: Test) -> Contract | None:
    """None until it is known, and without a judge."""
    if asker.started.scope.judge is Judge.NONE:
        return None
    if not test.requirement:
        return ()
    if test.suite_key in asker.started.contracts:
        return asker.started.contracts[test.suite_key]
    opinions = _opinions(asker, Agent.REQUIREMENT, partial(requirement_brief, test), test.requirement)
    return opinions[0].contract if opinions else None


def _opinions(asker: Asker, agent: Agent, brief: Callable[[], Brief], *shown: object) -> list[Opinion]:
    """`shown` is all that the brief is made from."""
    started, keys = asker.started, asker.keys
    jobs: list[Consult] = []
    if started.model is None:
        jobs.append(ApplyRules(keys.rules(agent, shown), started.start, agent, brief))
    else:
        for repeat in range(started.scope.review_runs if agent in DIMENSIONS else 1):
            jobs.append(AskModel(keys.model(agent, shown, repeat), started.start, agent, brief, repeat))
    answers = [asker.ask(job, Judged) for job in jobs]
    return [answer.result for answer in answers if answer] if all(answers) else []
