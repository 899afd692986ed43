"""The BDD Traceability review by rules asks whether the scenario says what the requirement says."""

import re
import unicodedata
from dataclasses import dataclass

from scoring.analysis.sentences import terms, unquoted
from scoring.judging.briefs import Brief, ShownScenario
from scoring.judging.rules.base import Rules, Said
from scoring.model.opinions import Opinion
from scoring.model.reviews import Evidence, Severity, Status

VAGUE = re.compile(r"\b(correctly|properly|appropriate(ly)?|gracefully|as expected|accordingly|works?|either)\b")
DENIES = re.compile(r"\b(no(?! longer)|not|nothing|never|error|invalid|unchanged)\b|n't")
# A requirement with none of these words describes only the path on which all goes well.
FORESEES_TROUBLE = re.compile(
    r"\b(no|not|non|never|only|unless|if|else|otherwise|without|empty|invalid|valid\w*|errors?|fail\w*|prevent\w*|"
    r"refus\w*|reject\w*|ignor\w*|requir\w*|limit\w*|(un|dis)\w+ed|hid\w*|remov\w*|delet\w*|clear\w*|toggl\w*)\b|n't"
)
FEWEST_TERMS_TO_COMPARE = 4


@dataclass(frozen=True)
class AlignmentCase:
    requirement: str
    scenario: ShownScenario

    def steps(self, step_type: str) -> list[Evidence]:
        return [step for kind, step in self.scenario.steps if kind == step_type]

    def shared(self, step: Evidence) -> frozenset[str]:
        return terms(self.requirement) & terms(step.quote or "")


def _words(step: Evidence) -> str:
    return unquoted(step.quote or "").lower()


def _is_mostly_ascii(text: str) -> bool:
    letters = unicodedata.normalize("NFC", text)
    return sum(map(str.isascii, letters)) > len(letters) / 2


# Examples are a requirement and a scenario's steps.
RULES = Rules[AlignmentCase]()
ADDING = "Adding a tea to the basket raises the total price."


@RULES.add(Status.FAIL, Severity.CRITICAL, example=(ADDING, "When I add a tea"), fix="End it with a Then step.")
def no_expected_result(case: AlignmentCase) -> Said | None:
    if case.scenario.steps and not case.steps("then"):
        return Said("The scenario never says what should happen.", [case.scenario.steps[-1][1]])
    return None


@RULES.add(Status.UNKNOWN, Severity.INFO, example=("Basket.", "Then the total is 3"))
def too_little_to_compare(case: AlignmentCase) -> Said | None:
    gherkin = "".join(step.quote or "" for _, step in case.scenario.steps)
    in_other_scripts = _is_mostly_ascii(case.requirement) != _is_mostly_ascii(gherkin)
    if not gherkin or in_other_scripts or len(terms(case.requirement)) < FEWEST_TERMS_TO_COMPARE:
        return Said("The requirement and the scenario have too few words that could be compared.", [])
    return None


@RULES.add(
    Status.WARNING,
    Severity.MINOR,
    example=(ADDING, "When I log out\nThen the login form shows"),
    fix="Move it to the requirement that it tests.",
)
def about_something_else(case: AlignmentCase) -> Said | None:
    if not any(case.shared(step) for _, step in case.scenario.steps):
        return Said("No step shares a word with the requirement.", case.steps("then"))
    return None


@RULES.add(
    Status.WARNING,
    Severity.MINOR,
    example=(ADDING, "When I add a tea\nThen the shop is open"),
    fix="Expect the result that the requirement promises.",
)
def result_not_required(case: AlignmentCase) -> Said | None:
    if not any(map(case.shared, case.steps("then"))):
        return Said("The requirement names nothing that the scenario expects.", case.steps("then"))
    return None


@RULES.add(
    Status.WARNING,
    Severity.MINOR,
    example=(ADDING, "When I add a sold-out tea\nThen the total does not change"),
    fix="State this case in the requirement.",
)
def unspecified_case(case: AlignmentCase) -> Said | None:
    results = case.steps("then")
    denials = [step for step in results if DENIES.search(_words(step))]
    is_unhappy = len(denials) == len(results) or (bool(denials) and (case.scenario.label or "").lower() == "error")
    if is_unhappy and not FORESEES_TROUBLE.search(unquoted(case.requirement).lower()):
        return Said("The scenario expects something not to happen, and the requirement has no such case.", denials)
    return None


@RULES.add(
    Status.WARNING,
    Severity.MINOR,
    example=(ADDING, "When I add a tea\nThen the total is updated correctly"),
    fix="Name the value that is expected.",
)
def vague_result(case: AlignmentCase) -> Said | None:
    if all(VAGUE.search(_words(step)) for step in case.steps("then")):
        return Said("The scenario does not say what the right result is.", case.steps("then"))
    return None


@RULES.add(Status.PASS, Severity.INFO, example=(ADDING, 'When I add a tea\nThen the total is "12"'))
def expresses_the_requirement(case: AlignmentCase) -> Said:
    closest = []
    for kind in ("when", "then"):
        if steps := case.steps(kind):
            closest.append(max(steps, key=lambda step: len(case.shared(step))))
    return Said("The scenario's expected result is in the requirement's own terms.", closest)


def review(brief: Brief) -> Opinion:
    requirement = " ".join(dict.fromkeys([brief.requirement, *(behavior.statement for behavior in brief.contract)]))
    return Opinion(findings=tuple(RULES.first([AlignmentCase(requirement, brief.scenarios[0])])))
