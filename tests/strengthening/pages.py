"""Drafts patches with no browser, from pages that are written out as an inspection would have seen them."""

from collections import Counter
from textwrap import dedent, indent

from bs4 import BeautifulSoup

from scoring.model.inventory import ProjectText, Test
from scoring.model.observations import Observation, Sleep, differing
from scoring.model.pairs import ControlRun
from scoring.model.runs import Engine, Outcome, Run, Step
from scoring.runners import analyser_of
from scoring.strengthening.draft import Draft
from scoring.strengthening.group import Group
from scoring.strengthening.inspected import InspectedTest, InspectionRuns

IMPORT = "import {{ expect, test }} from '@playwright/test';\n\n"
SCRIPT = IMPORT + "{above}test('it works', async ({{ {given} }}) => {{\n{body}\n}});\n"
PYTHON = "import pytest\n\n{above}\ndef test_it_works({given}):\n{body}\n"


def facts_of(html, document="page"):
    facts = {f"{document} > @location": "/"}

    def describe(element, place, position):
        shown = " ".join(element.get_text().split())
        own = " ".join("".join(element.find_all(string=True, recursive=False)).split())
        looks = {"~position": str(position), "~visible": "true", "~shown": shown, "text": own or None}
        facts.update({f"{place} > @{name}": value for name, value in (element.attrs | looks).items()})
        seen = Counter()
        for number, child in enumerate(element.find_all(recursive=False)):
            name = f"{child.name}#{child['id']}" if child.has_attr("id") else child.name
            seen[name] += 1
            describe(child, f"{place} > {name}" + (f" {seen[name]}" if seen[name] > 1 else ""), number)

    soup = BeautifulSoup(f"<html><body>{html}</body></html>", "html.parser", multi_valued_attributes=None)
    describe(soup.html, f"{document} > html", 0)
    return facts


def script(body, above="", given="page"):
    code = SCRIPT.format(above=above, given=given, body=indent(dedent(body).strip(), "  "))
    return _test("playwright", "a.spec.ts", code, node="a.spec.ts \u203a it works", details={"position": 0})


def python(body, above="", given="page"):
    code = PYTHON.format(above=above, given=given, body=indent(dedent(body).strip(), "    "))
    return _test("pytest", "test_a.py", code, node="test_a.py::test_it_works")


def _test(runner, file, code, **fields):
    ids = {"project_id": "shop", "requirement_id": "a", "test_id": "1", "requirement": "it works"}
    project = ProjectText(files={file: code}, folder="shop")
    return Test(runner=runner, project=project, file=file, line=1, has_gherkin=False, **ids, **fields)


def _run(steps, before, after, *, is_slow=False):
    """The first action changes the page: at once, or during the sleep of the step after it."""
    before, after = (facts_of(page) if isinstance(page, str) else page for page in (before, after))
    change = {fact: after.get(fact) for fact in differing(before, after)}
    moment = [step.type for step in steps].index("when") + is_slow
    changes = {0: before, moment: change}
    observations = [
        Observation(step=Step(type=step.type, text=step.text, line=step.line), changes=changes.get(at, {}))
        for at, step in enumerate(steps)
    ]
    sleeps = [Sleep(place=None, steps_done=moment, before={}, during=change)] if is_slow else []
    return ControlRun(
        run=Run(engine=Engine.FAST, outcome=Outcome.PASS, seconds=0), observations=observations, sleeps=sleeps
    )


def draft_of(test, before, after, *mutated, again=None, is_slow=False, formatter=None):
    analysis = analyser_of(test).analysis(test)
    steps = analysis.scenario.steps
    first, other, *survivors = (
        _run(steps, before, page, is_slow=is_slow) for page in (after, again or after, *mutated)
    )
    inspected = InspectedTest(
        test, analysis, InspectionRuns(first, [other], dict(zip("abcdef", survivors, strict=False))), ""
    )
    return Draft(
        Group(test.project.files, [inspected], frozenset([test.record_key]), formatter=formatter), [test], None
    )


def changed_lines(*arguments, **options):
    """Returns the lines that the draft removes and adds, without their indentation."""
    lines = draft_of(*arguments, **options).patched.diff().splitlines()[2:]
    return [line[0] + line[1:].strip() for line in lines if line[0] in "+-" and line[1:].strip()]
