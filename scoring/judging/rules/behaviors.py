"""The Requirement Agent by rules takes each sentence that promises something for a behaviour."""

import re

from scoring.analysis.sentences import sentences
from scoring.model.agents import MOST_BEHAVIORS, Behavior, Contract

PROMISE = re.compile(r"\b(should|must|shall|will|when|if|upon|allows?|ensures?)\b", re.IGNORECASE)
# These say how a test finds things, not what the application does.
ONLY_MARKUP = re.compile(
    r"\b(identifi(ed|able)|represented|ha(s|ve) (a|an|the) (\S+ )?(`?data-test|id\b|class\b))", re.I
)
# These lead into a list, or praise what another sentence promised.
COMMENTARY = re.compile(
    r":$|\b(scenarios|(edge|normal) cases|seamless|intuitive|user experience)\b"
    r"|^(This|These) (behaviou?r|action|interaction|function)"
)
TRIGGER = re.compile(r"\b(when|if|upon|after)\b", re.IGNORECASE)


def find_behaviors(requirement: str) -> Contract:
    said = sentences(requirement)
    promises = [sentence for sentence in said if _promises_something(sentence)] or said
    return tuple(
        Behavior(behavior_id=f"B{number}", statement=sentence, quote=sentence)
        for number, sentence in enumerate(promises[:MOST_BEHAVIORS], 1)
    )


def _promises_something(sentence: str) -> bool:
    is_aside = ONLY_MARKUP.search(sentence) or COMMENTARY.search(sentence)
    return bool(PROMISE.search(sentence) and (TRIGGER.search(sentence) or not is_aside))
