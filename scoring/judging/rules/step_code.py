"""The Step-Code review by rules: does each step's code do what its sentence says?"""

import re
from dataclasses import dataclass
from functools import cached_property

from scoring.flow.facts import HOLE, ActionKind, StepFlow
from scoring.judging.briefs import Brief
from scoring.judging.opinions import Opinion
from scoring.judging.rules.base import Rules, Said, passing_only_if_all_is_known
from scoring.judging.rules.claims import Claim, resembles
from scoring.judging.rules.results import result_findings
from scoring.reviews import Evidence, Severity, Status

# What a sentence says is done, and the actions that can do it. A script can do anything.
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
class Deed:
    step: StepFlow

    @cached_property
    def claim(self) -> Claim:
        return Claim(self.step.text)

    @cached_property
    def verb(self) -> str | None:
        if STARTS_WITH_A_NOUN.match(self.claim.words):
            return None
        return next(
            (name for name, (words, _) in VERBS.items() if re.match(rf"{SUBJECT}({words})\b", self.claim.words)), None
        )

    @property
    def kinds(self) -> set[ActionKind]:
        return {action.kind for action in self.step.actions}

    @property
    def quotes(self) -> list[Evidence | None]:
        return [self.step.actions[-1].evidence if self.step.actions else None, self.step.definition, self.step.evidence]


# Examples are a When step and its code.
RULES = Rules[Deed]()


@RULES.add(Status.FAIL, Severity.CRITICAL, example=("the user clicks Save", "pass"), fix="Perform the action.")
def action_missing(deed: Deed) -> Said | None:
    if not deed.verb or not deed.step.definition or deed.step.actions or deed.step.opaque:
        return None
    if deed.verb == "type" and (TYPES_NOTHING.search(deed.claim.words) or '""' in deed.step.text):
        return None
    if DECLINES.search(deed.claim.words):
        return None
    if deed.verb in ("type", "choose") and deed.step.keeps_something:  # a later step may fill the whole form
        return None
    return Said(f"`{deed.step.text}` does nothing to the page.", deed.quotes)


@RULES.add(
    Status.FAIL, Severity.MAJOR, example=("the user drags the card", "el('card').click()"), fix="Do what the step says."
)
def other_action(deed: Deed) -> Said | None:
    if not deed.verb or not deed.kinds or deed.step.opaque:
        return None
    named = {kind for kind, words in OBJECTS.items() if re.search(words, deed.step.text, re.IGNORECASE)}
    if not deed.kinds & {ActionKind.SCRIPT, *VERBS[deed.verb][1], *named}:
        return Said(
            f"The step says to {deed.verb}, but the code does only this: {', '.join(sorted(deed.kinds))}.", deed.quotes
        )
    return None


@RULES.add(
    Status.WARNING,
    Severity.MAJOR,
    example=('the user enters "Ada"', "el('name').send_keys('Bob')"),
    fix="Type the value that the step names.",
)
def other_value(deed: Deed) -> Said | None:
    typed = [action.text or HOLE for action in deed.step.actions if action.kind is ActionKind.TYPE]
    fields = " ".join([*deed.claim.test_ids, *(action.locator for action in deed.step.actions)])
    values = [value for _, value in deed.claim.quoted_values if value not in fields]
    if deed.verb != "type" or not typed or not values or HOLE in "".join(typed) or ActionKind.SCRIPT in deed.kinds:
        return None
    # Date and time fields take their digits in the locale's order.
    same_keys = any(sorted(re.sub(r"\W", "", value)) == sorted(re.sub(r"\W", "", "".join(typed))) for value in values)
    if same_keys or any(resembles(value, text) for value in values for text in typed):
        return None
    return Said(f"The step enters `{values[0]}`, but the code types `{typed[0]}`.", deed.quotes)


@RULES.add(
    Status.WARNING,
    Severity.MAJOR,
    example=('the user clicks the button with data-testid "save"', "el('cancel').click()"),
    fix="Act on the element that the step names.",
)
def other_target(deed: Deed) -> Said | None:
    targets = " ".join(f"{action.locator} {action.text or ''}" for action in deed.step.actions)
    named = deed.claim.test_ids
    is_clear = deed.verb in ("click", "type") and HOLE not in targets and all(a.locator for a in deed.step.actions)
    if (
        named
        and deed.step.actions
        and is_clear
        and "outside" not in deed.claim.words
        and not any(n in targets for n in named)
    ):
        return Said(
            f"The step names `{named[0]}`, but the code acts on `{deed.step.actions[-1].locator}`.", deed.quotes
        )
    return None


@RULES.add(Status.PASS, Severity.INFO, example=("the user clicks Save", "el('save').click()"))
def performs_the_action(deed: Deed) -> Said | None:
    if deed.step.type == "given" and not deed.verb:
        return None
    done = ", ".join(dict.fromkeys(f"{action.kind} {action.locator}".strip() for action in deed.step.actions))
    return Said(f"For `{deed.step.text}`, the code does: `{done}`.", deed.quotes) if done else None


def review(brief: Brief) -> Opinion:
    assert brief.facts
    flow = brief.facts.data_flow
    deeds = [Deed(step) for step in flow.steps if step.type != "then" or Claim(step.text).is_an_action]
    results = [found for found in result_findings(flow) if found.criterion not in WEAK_BUT_IMPLEMENTED]
    findings = [*brief.facts.loading_failures, *RULES.first(deeds), *results]
    return Opinion(findings=passing_only_if_all_is_known(findings))
