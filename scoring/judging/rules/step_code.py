"""The Step-Code review by rules asks whether each step's code does what its sentence says."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from scoring.judging.briefs import Brief
from scoring.judging.rules.base import Rules, Said, passing_only_if_all_is_known
from scoring.judging.rules.claims import Claim, resembles
from scoring.judging.rules.results import result_findings
from scoring.model.data_flow import HOLE, ActionKind, StepFlow
from scoring.model.opinions import Opinion
from scoring.model.reviews import Evidence, Severity, Status

# Each verb has the words that say it, and the actions that can do it. A script can do anything.
VERBS = {
    "click": (r"(double-|right-)?clicks?|taps?", {ActionKind.CLICK, ActionKind.SELECT, ActionKind.POINTER}),
    "type": (
        r"enters?|types?|inputs?|fills?",
        {ActionKind.TYPE, ActionKind.CLEAR, ActionKind.SELECT, ActionKind.CLICK},
    ),
    "choose": (
        r"selects?|chooses?|(un)?checks?(?=.*box)(?!.*\b(that|if|whether|is|are|has)\b)",
        set(ActionKind) - {ActionKind.OPEN},
    ),
    "drag or hover": (
        r"drags?|drops?(?=.* (on|onto|in|into|at|over|to) )|hovers?",
        {ActionKind.POINTER, ActionKind.TYPE},
    ),
    "press": (r"press(es)?|submits?", {ActionKind.TYPE, ActionKind.CLICK, ActionKind.POINTER}),
    "reload": (r"refresh(es)?|reloads?", {ActionKind.OPEN, ActionKind.CLICK, ActionKind.TYPE}),
}
# Whatever the verb, a sentence with these words may be carried out by this kind of action.
OBJECTS = {
    ActionKind.SWITCH: r"\b(enters?|i?frames?|windows?|tabs?|pop-?ups?)\b",
    ActionKind.OPEN: r"\b(back|forward|refresh|reload|f5|url|address)\b|\benters? (the|a|an|my) [^\"]*$",
    ActionKind.TYPE: r"\band (sets?|enters?|types?|fills?|writes?)\b",
    ActionKind.DIALOG: r"\b(ok|cancel|yes|alert|dialog|confirm\w*|prompt|pop-?up)\b",
}
TYPES_NOTHING = re.compile(r"\b(no|nothing|empty|blank)\b")
DECLINES = re.compile(r"\b(chooses?|selects?|clicks?|press(es)?) (no (?!button|in |on )|not |nothing|none)")
# With no subject, a first word such as "input" or "types" may be a noun.
STARTS_WITH_A_NOUN = re.compile(r"(input|type|select|drop|press)s? (?!the |an? |\"\").*\b(is|are|has|have)\b")
SUBJECT = (
    r"^(?:(?:the |a )?(?:user|player|admin|visitor|customer|i|they) )?(?:\w+ly |then |(?:attempts?|tries|try) to )?"
)
# These weaken the oracle, but the step still does as it says.
WEAK_BUT_IMPLEMENTED = {"any_value_passes", "echoes_its_typing", "may_be_skipped", "loose_containment"}


@dataclass(frozen=True)
class ActionStep:
    step: StepFlow
    before: StepFlow | None = None

    @cached_property
    def claim(self) -> Claim:
        return Claim(self.step.text)

    @cached_property
    def verb(self) -> str | None:
        if STARTS_WITH_A_NOUN.match(self.claim.words):
            return None
        for name, (words, _) in VERBS.items():
            if re.match(rf"{SUBJECT}({words})\b", self.claim.words):
                return name
        return None

    @property
    def was_done_already(self) -> bool:
        """A helper that fills a form in often sends it too, and leaves nothing for the step that says "click"."""
        if self.verb not in ("click", "press") or not self.before or ActionStep(self.before).verb != "type":
            return False
        return [action.kind for action in self.before.actions[-2:]] == [ActionKind.TYPE, ActionKind.CLICK]

    @property
    def kinds(self) -> set[ActionKind]:
        return {action.kind for action in self.step.actions}

    @property
    def quotes(self) -> list[Evidence | None]:
        return [self.step.actions[-1].evidence if self.step.actions else None, self.step.definition, self.step.evidence]


# Examples are a When step and its code.
RULES = Rules[ActionStep]()


@RULES.add(Status.FAIL, Severity.CRITICAL, example=("the user clicks Save", "pass"), fix="Perform the action.")
def action_missing(action: ActionStep) -> Said | None:
    if not action.verb or not action.step.definition or action.step.actions or action.step.opaque:
        return None
    if action.verb == "type" and (TYPES_NOTHING.search(action.claim.words) or '""' in action.step.text):
        return None
    if DECLINES.search(action.claim.words) or action.was_done_already:
        return None
    if action.verb in ("type", "choose") and action.step.keeps_something:  # a later step may fill the whole form
        return None
    return Said(f"`{action.step.text}` does nothing to the page.", action.quotes)


@RULES.add(
    Status.FAIL, Severity.MAJOR, example=("the user drags the card", "el('card').click()"), fix="Do what the step says."
)
def other_action(action: ActionStep) -> Said | None:
    if not action.verb or not action.kinds or action.step.opaque:
        return None
    named = {kind for kind, words in OBJECTS.items() if re.search(words, action.step.text, re.IGNORECASE)}
    if not action.kinds & {ActionKind.SCRIPT, *VERBS[action.verb][1], *named}:
        return Said(
            f"The step says to {action.verb}, but the code does only this: {', '.join(sorted(action.kinds))}.",
            action.quotes,
        )
    return None


@RULES.add(
    Status.WARNING,
    Severity.MAJOR,
    example=('the user enters "Ada"', "el('name').send_keys('Bob')"),
    fix="Type the value that the step names.",
)
def other_value(action: ActionStep) -> Said | None:
    typed = [action.text or HOLE for action in action.step.actions if action.kind is ActionKind.TYPE]
    fields = " ".join([*action.claim.test_ids, *(action.locator for action in action.step.actions)])
    values = [value for _, value in action.claim.quoted_values if value not in fields]
    if action.verb != "type" or not typed or not values or HOLE in "".join(typed) or ActionKind.SCRIPT in action.kinds:
        return None
    # Date and time fields take their digits in the locale's order.
    same_keys = any(sorted(re.sub(r"\W", "", value)) == sorted(re.sub(r"\W", "", "".join(typed))) for value in values)
    if same_keys or any(resembles(value, text) for value in values for text in typed):
        return None
    return Said(f"The step enters `{values[0]}`, but the code types `{typed[0]}`.", action.quotes)


@RULES.add(
    Status.WARNING,
    Severity.MAJOR,
    example=('the user clicks the button with data-testid "save"', "el('cancel').click()"),
    fix="Act on the element that the step names.",
)
def other_target(action: ActionStep) -> Said | None:
    targets = " ".join(f"{action.locator} {action.text or ''}" for action in action.step.actions)
    named = action.claim.test_ids
    is_clear = action.verb in ("click", "type") and HOLE not in targets and all(a.locator for a in action.step.actions)
    if (
        named
        and action.step.actions
        and is_clear
        and "outside" not in action.claim.words
        and not any(n in targets for n in named)
    ):
        return Said(
            f"The step names `{named[0]}`, but the code acts on `{action.step.actions[-1].locator}`.",
            action.quotes,
        )
    return None


@RULES.add(Status.PASS, Severity.INFO, example=("the user clicks Save", "el('save').click()"))
def performs_the_action(action: ActionStep) -> Said | None:
    if action.step.type == "given" and not action.verb:
        return None
    done = ", ".join(dict.fromkeys(f"{action.kind} {action.locator}".strip() for action in action.step.actions))
    if not done:
        return None
    return Said(f"For `{action.step.text}`, the code does: `{done}`.", action.quotes)


def review(brief: Brief) -> Opinion:
    assert brief.facts
    flow = brief.facts.data_flow
    steps = [ActionStep(step, before) for before, step in pairwise([None, *flow.steps]) if step]
    actions = [action for action in steps if action.step.type != "then" or action.claim.is_an_action]
    results = [found for found in result_findings(flow) if found.criterion not in WEAK_BUT_IMPLEMENTED]
    findings = [*brief.facts.loading_failures, *RULES.first(actions), *results]
    return Opinion(findings=passing_only_if_all_is_known(findings, flow))
