"""Follows a test, and a suite, through the judge's jobs."""

from collections.abc import Callable
from functools import partial

from actors.jobs import ApplyRules, AskModel, Consult
from actors.log.events import Judged
from actors.log.keys import shown_contract, shown_writing_request
from actors.planning.lookup import AnswerLookup
from scoring.judging.briefs import Brief, pairing_brief, requirement_brief, suite_brief, test_brief, writing_brief
from scoring.model.agents import DIMENSIONS, Agent, Contract, Judge, reviewers_of
from scoring.model.extra_work import Pairing, WritingRequest
from scoring.model.inventory import Suite, Test
from scoring.model.opinions import Opinion
from scoring.model.static_facts import StaticResult
from scoring.scores.evidence import SuiteEvidence


def follow_reviews(lookup: AnswerLookup, test: Test, static: StaticResult | None) -> dict[Agent, list[Opinion]]:
    """Returns the opinions of each reviewer whose runs are all in."""
    contract = _contract(lookup, test)
    if static is None or contract is None:
        return {}
    found = {}
    for agent in reviewers_of(has_gherkin=test.has_gherkin):
        if agent is Agent.BDD_TRACEABILITY and not test.requirement:
            continue
        shown = lookup.keys.shown_gherkin(test) if agent is Agent.BDD_TRACEABILITY else lookup.keys.static(test)
        brief = partial(_test_brief, agent, test, static, contract)
        if opinions := _opinions(lookup, agent, brief, test.requirement, shown_contract(contract), shown):
            found[agent] = opinions
    return found


def follow_suite(lookup: AnswerLookup, suite: Suite) -> SuiteEvidence:
    first = suite.tests[0]
    members = []
    contract = _contract(lookup, first)
    # The last test is answered last. Waiting for the first would plan the suite again for each of its tests.
    for test in reversed(suite.tests):
        static = lookup.static(test)
        if static is None:
            break
        members.append((test, static))
    members.reverse()
    opinions = []
    if contract is not None and first.requirement and suite.has_gherkin and len(members) == len(suite.tests):
        shown = [(test.test_id, lookup.keys.shown_gherkin(test)) for test in suite.tests]
        brief = partial(_suite_brief, members, contract)
        opinions = _opinions(lookup, Agent.SUITE_COVERAGE, brief, first.requirement, shown_contract(contract), shown)
    return SuiteEvidence(suite, contract or (), opinions, lookup.pending, lookup.outages)


def follow_pairing(lookup: AnswerLookup, pairing: Pairing) -> Opinion | None:
    brief = partial(pairing_brief, pairing)
    shown = (pairing.requirement, pairing.texts)
    opinions = _opinions(lookup, Agent(pairing.question), brief, *shown)
    return opinions[0] if opinions else None


def follow_writing_request(lookup: AnswerLookup, writing_request: WritingRequest) -> Opinion | None:
    brief = partial(writing_brief, writing_request)
    opinions = _opinions(lookup, Agent.TEST_WRITER, brief, shown_writing_request(writing_request))
    return opinions[0] if opinions else None


def _test_brief(agent: Agent, test: Test, static: StaticResult, contract: Contract) -> Brief:
    return test_brief(agent, static.narrowed(test), static.facts, contract)


def _suite_brief(members: list[tuple[Test, StaticResult]], contract: Contract) -> Brief:
    return suite_brief([(static.narrowed(test), static.facts) for test, static in members], contract)


def _contract(lookup: AnswerLookup, test: Test) -> Contract | None:
    """Returns None until the contract is known, and without a judge."""
    if lookup.started.scope.judge is Judge.NONE:
        return None
    if not (test.requirement and test.has_gherkin):
        return ()
    if test.suite_key in lookup.started.contracts:
        return lookup.started.contracts[test.suite_key]
    opinions = _opinions(lookup, Agent.REQUIREMENT, partial(requirement_brief, test), test.requirement)
    return opinions[0].contract if opinions else None


def _opinions(lookup: AnswerLookup, agent: Agent, brief: Callable[[], Brief], *shown: object) -> list[Opinion]:
    """`shown` is all that the brief is made from."""
    started = lookup.started
    keys = lookup.keys
    jobs: list[Consult] = []
    if started.model is None:
        jobs.append(ApplyRules(keys.rules(agent, shown), started.start, agent, brief))
    else:
        runs = started.scope.review_runs if agent in DIMENSIONS else 1
        for repeat in range(runs):
            jobs.append(AskModel(keys.model(agent, shown, repeat), started.start, agent, brief, repeat))
    answers = [lookup.ask(job, Judged) for job in jobs]
    if not all(answers):
        return []
    return [answer.result for answer in answers if answer]
