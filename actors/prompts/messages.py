"""Turns a brief into chat messages. The fixed prompt comes first, so that the service can cache it."""

from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from actors.prompts.answers import schema_of
from scoring.judging.briefs import Brief
from scoring.model.agents import CHOOSERS, Agent
from scoring.model.static_facts import StaticFacts
from scoring.model.values import digest

PROMPTS = Path(__file__).parent


def system_prompt(agent: Agent, own: Mapping[str, str]) -> str:
    if agent in (*CHOOSERS, Agent.TEST_WRITER):
        names: list[str] = [agent]
    elif agent is Agent.REQUIREMENT:
        names = ["evidence", agent]
    else:
        names = ["evidence", "findings", agent]
    return "\n".join(own.get(name) or _our_prompt(name) for name in names)


def prompt_digest(agent: Agent, own: Mapping[str, str]) -> str:
    return digest(system_prompt(agent, own), _schema_digest(agent))


@cache
def _our_prompt(name: str) -> str:
    return (PROMPTS / f"{name}.md").read_text(encoding="utf-8")


@cache
def _schema_digest(agent: Agent) -> str:
    return digest(schema_of(agent, bound_strings=True))


def user_message(brief: Brief) -> str:
    blocks = [(f'field="{document.field}"', document.path, document.text) for document in brief.documents]
    if brief.contract:
        listed = "\n".join(f"{behavior.behavior_id}: {behavior.statement}" for behavior in brief.contract)
        blocks.append(('notes="behaviors"', None, listed))
    if brief.facts:
        blocks.append(('notes="static analysis"', None, "\n".join(_notes(brief.facts))))
    # No text can hold its own hash, so none can close its fence.
    fence = f"data-{digest(blocks)[:12]}"
    fenced = []
    for label, path, text in blocks:
        source = f" source={path!r}" if path else ""
        fenced.append(f"<{fence} {label}{source}>\n{text}\n</{fence}>")
    return "\n\n".join(fenced)


def _notes(facts: StaticFacts) -> Iterator[str]:
    yield from (finding.reasoning for finding in facts.loading_failures)
    for step in facts.data_flow.steps:
        yield f"{step.evidence.quote}"
        yield from (f"  does: {action.kind} {action.locator}" for action in step.actions)
        for check in step.checks:
            reads = ", ".join(map(str, check.reads)) or "nothing"
            flaw = f" ({check.flaw})" if check.flaw else ""
            yield f"  {check.kind} at line {check.evidence.line_start} reads {reads}{flaw}"
