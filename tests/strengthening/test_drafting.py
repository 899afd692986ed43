"""What needs no browser: mended checks, contradictions, a model's edits, and splicing."""

import random
from textwrap import dedent, indent

import pytest

from scoring.analysis.steps.gherkin import GherkinStep, read_scenario
from scoring.analysis.steps.modules import parse_module
from scoring.model.extra_work import Proposal, TextReplacement, WritingRequest
from scoring.model.pairs import ControlRun
from scoring.model.runs import Engine, Outcome, Run
from scoring.model.values import Place
from scoring.runners.behave.steps import analyse
from scoring.strengthening.changes import Change, ChangeKind, Patched, Splice, without_overlaps
from scoring.strengthening.draft import Draft
from scoring.strengthening.group import Group
from scoring.strengthening.inspected import InspectedTest, InspectionRuns
from scoring.strengthening.mending import mends
from scoring.strengthening.pages.locators import Locator
from scoring.strengthening.pages.page import Page
from scoring.strengthening.pages.queries import Aspect, Query
from scoring.strengthening.placing.step_body import StepBody
from scoring.strengthening.promises import Promises
from scoring.strengthening.proposals import WantedProposal
from tests.support import feature, make_test

STEPS = "features/steps/steps.py"
TOTAL = "context.driver.find_element(By.ID, 'total')"
ROWS = "rows = context.driver.find_elements(By.TAG_NAME, 'li')"


def checking(body, step="I check", requirement=""):
    code = f"from contextlib import suppress\n@then({step!r})\ndef check(context):\n{indent(body, '    ')}\n"
    return make_test(feature(f"Then {step}"), code, requirement=requirement)


def mended(body, step="I check"):
    test = checking(body, step)
    runs = InspectionRuns(ControlRun(run=Run(engine=Engine.FAST, outcome=Outcome.PASS, seconds=0)), [], {})
    inspected = InspectedTest(test, analyse(test, read_scenario(test)), runs, "")
    group = Group(test.project.files, [inspected], frozenset([test.record_key]))
    code = Patched(group.files, without_overlaps(mend for mend in mends(group) if isinstance(mend, Change))).files[
        STEPS
    ]
    return dedent(code.partition("(context):\n")[2]).strip()


@pytest.mark.parametrize(
    ("blind", "seeing"),
    [
        (f"try:\n    assert {TOTAL}.text == '1'\nexcept AssertionError:\n    pass", f"assert {TOTAL}.text == '1'"),
        (f"with suppress(Exception):\n    assert {TOTAL}.text", f"assert {TOTAL}.text"),
        (
            f"try:\n    assert {TOTAL}.text\nexcept Exception:\n    print()\nfinally:\n    tidy()",
            f"try:\n    assert {TOTAL}.text\nfinally:\n    tidy()",
        ),
        (f"assert ({TOTAL}.text == 'é', 'no')  # why", f"assert {TOTAL}.text == 'é', 'no'  # why"),
        (f"{TOTAL}.text == '1'", f"assert {TOTAL}.text == '1'"),
        (f"return {TOTAL}.text == '1'", f"assert {TOTAL}.text == '1'"),
        (f"{TOTAL}.is_displayed()", f"assert {TOTAL}.is_displayed()"),
        (f"assert {TOTAL}.is_displayed", f"assert {TOTAL}.is_displayed()"),
        (
            f"{ROWS}\nfor row in rows:\n    assert row.text",
            f"{ROWS}\nassert rows\nfor row in rows:\n    assert row.text",
        ),
    ],
)
def test_a_check_that_cannot_fail_is_mended(blind, seeing):
    assert mended(blind) == seeing


@pytest.mark.parametrize(
    ("body", "step"),
    [
        (f"{TOTAL}.is_displayed()", "the total is not shown"),
        (f"assert {TOTAL}.is_displayed", "the total is hidden"),
        (f"assert ({TOTAL}.text == '13', 'wrong')", 'the total is "12"'),
        (f"if ready:\n    return {TOTAL}.text == '1'\n{TOTAL}.click()", "I check"),
        (
            f"for _ in range(9):\n    with suppress(Exception):\n        assert {TOTAL}.text\n        return",
            "I check",
        ),
        (f"{ROWS}\nfor row in rows:\n    assert row.text != 'x'", "no row says x"),
        (f"{ROWS}\nassert len(rows) == 2\nfor row in rows:\n    assert row.text", "I check"),
        (f"{ROWS}\nfor row in rows:\n    if row.text:\n        assert row.text == 'a'\n        break", "I check"),
    ],
)
def test_a_mend_that_could_be_wrong_or_idle_is_not_made(body, step):
    assert mended(body, step) == body


NOTICE, FIELD = Query(Aspect.TEXT, Locator.of_css("#notice")), Query(Aspect.VALUE, Locator.of_css("#task-input"))


@pytest.mark.parametrize(
    ("requirement", "outcome", "query", "answer", "contradicts"),
    [
        ('Saving makes the notice say "Saved".', "it worked", NOTICE, "Saved", False),
        ('Saving makes the notice say "Saved".', "it worked", NOTICE, "Failed", True),
        ('The notice must never say "Failed".', "it worked", NOTICE, "Failed", True),
        ('The notice must never say "Failed".', "it worked", NOTICE, "Done", False),
        ('On saving, the notice shows "Saved", not "Failed".', "it worked", NOTICE, "Failed", True),
        ('On saving, the notice shows "Saved", not "Failed".', "it worked", NOTICE, "Saved", False),
        ("Saving works.", 'the notice shows "Saved"', NOTICE, "Failed", True),
        ("Saving works.", 'the notice does not show "Failed"', NOTICE, "Failed", True),
        ("After saving, the notice shows 5.", "it worked", NOTICE, "6", True),
        ("The notice counts up to 5 items.", "it worked", NOTICE, "2", False),
        ('The notice has the format "Name: Grade".', "it worked", NOTICE, "Ada: 9", False),
        ('The heading shows "Saved", and the notice shows the name.', "it worked", NOTICE, "Ada", False),
        ("On saving, the task input field is cleared.", "it worked", FIELD, "Milk", True),
        ("On saving, the task input field is cleared.", "nothing is saved", FIELD, "Milk", False),
        ("Saving works.", 'the task "Milk" is listed', FIELD, "", False),
        (
            "On saving, the send button is disabled.",
            "it worked",
            Query(Aspect.ENABLED, Locator.of_css("#send-btn")),
            True,
            True,
        ),
    ],
)
def test_a_value_is_held_against_what_was_promised(requirement, outcome, query, answer, contradicts):
    steps = [GherkinStep("When", "when", "I save", "", 1), GherkinStep("Then", "then", outcome, "", 2)]
    assert bool(Promises(requirement, steps, "Saved Failed").contradiction(query, answer, [outcome])) == contradicts


@pytest.mark.parametrize(
    ("file", "before", "after", "why"),
    [
        ("../conftest.py", "", "x = 1", "does not fit"),
        (STEPS, "nowhere", "x", "does not fit"),
        ("features/test.feature", '"12"', '"13"', "change what a scenario says"),
        (STEPS, "== '12'", "== '99'", "does not check what the step says"),
        (STEPS, "== '12'", "==", "SyntaxError"),
    ],
)
def test_a_models_repair_may_not_bend_the_test(file, before, after, why):
    test = checking(f"assert {TOTAL}.txt == '12'", 'the total is "12"')
    draft = Draft(Group(test.project.files, [], frozenset()), [test], None)
    request = WantedProposal(ChangeKind.REPAIR, test, WritingRequest(task="", requirement="", files={}, application={}))
    draft.consider(request, Proposal(reason="", replacements=[TextReplacement(file=file, before=before, after=after)]))
    assert not draft.changes
    assert why in draft.refusals[0].reason


@pytest.mark.parametrize("seed", range(30))
def test_splices_keep_all_other_lines_and_know_where_they_went(seed):
    chance = random.Random(seed)
    ending, lines = chance.choice(["\n", "\r\n", "\r"]), [f"old {n}" for n in range(1, 13)]
    starts = [chance.randint(1, 11) for _ in range(5)]
    splices = [
        Splice("f", s, s + chance.randint(0, 2), (f"new {n}",) * chance.randint(1, 2)) for n, s in enumerate(starts)
    ]
    changes = without_overlaps(Change(ChangeKind.SLEEP, Place(file="f", line=1), (s,), "", ()) for s in splices)
    patched = Patched({"f": ending.join(lines) + chance.choice(["", ending])}, changes)
    now = patched.files["f"].split(ending)
    replaced = {line for change in changes for line in range(change.splices[0].start, change.splices[0].end)}
    for number, line in enumerate(lines, 1):
        assert line not in now if number in replaced else now[patched.moved("f", number) - 1] == line
    for change in changes:
        assert patched.wrote(change, Place(file="f", line=now.index(change.splices[0].lines[0]) + 1))


def test_tests_that_fail_in_one_step_share_its_repair():
    tests = [checking(f"assert {TOTAL}.txt == '12'").model_copy(update={"test_id": name}) for name in "ab"]
    draft = Draft(Group(tests[0].project.files, [], frozenset()), tests, None)
    for test in tests:
        request = WantedProposal(
            ChangeKind.REPAIR, test, WritingRequest(task="", requirement="", files={}, application={})
        )
        draft.consider(
            request, Proposal(reason="", replacements=[TextReplacement(file=STEPS, before=".txt", after=".text")])
        )
    assert [change.record_keys for change in draft.changes] == [("shop::1::a", "shop::1::b")]


def test_an_element_that_a_step_has_waited_for_is_not_looked_up_again():
    lookup = "WebDriverWait(context.driver, 9).until(EC.presence_of_element_located((By.ID, name)))"
    module = parse_module(STEPS, f"def check(context, name):\n    found = {lookup}")
    page = Page({"page > html > @~position": "0", "page > html > p#total > @id": "total"})
    body = StepBody(module, module.tree.body[0])
    assert body.variable_for(page.select("#total"), page, {"name": "total"}) == "found"
    assert body.variable_for(page.select("#total"), page, {"name": "other"}) is None


def test_a_line_that_ends_a_function_stays_out_of_a_new_one():
    splices = [Splice("f", 2, 2, ("def new():",), defines="new"), Splice("f", 2, 2, ("    last",))]
    patched = Patched(
        {"f": "def old():\n"}, [Change(ChangeKind.ASSERTION, Place(file="f", line=1), (s,), "", ()) for s in splices]
    )
    assert patched.files["f"] == "def old():\n    last\ndef new():\n"
