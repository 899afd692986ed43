"""Gates fall on just the tests that Behave cannot load or bind. Behave itself is asked each time."""

import subprocess
import sys

import pytest

from e2eval import evaluate
from scoring.runners.behave import ANALYSER
from tests.support import feature, make_test, write_files

MISSING, UNLOADABLE, NO_SCENARIO = "missing_step_implementation", "step_code_not_parseable", "scenario_missing"


def steps(*decorators, before=""):
    return (
        before + "\n" + "".join(f"{decorator}\ndef _(context, *a, **k): assert context.x\n" for decorator in decorators)
    )


DONE = "@then('done')"
TYPES = """
import parse
from behave import register_type
from parse_type import TypeBuilder
@parse.with_pattern(r"\\d+")
def count(text): return int(text)
def word(text): return text
word.pattern = "[a-z]+"
register_type(Count=count, Word=word, Size=TypeBuilder.make_choice(["S", "L"]), Free=lambda text: text)
"""
UNREADABLE_TYPE = f"{TYPES}register_type(Odd=parse.with_pattern('[' + '13]')(lambda text: text))"
CUCUMBER = """
from behave.cucumber_expression import ParameterType, define_parameter_type, use_step_matcher_for_cucumber_expressions
use_step_matcher_for_cucumber_expressions()
define_parameter_type(ParameterType("size", "S|L", str))
"""
OUTLINE = "Feature: F\n Scenario Outline: O\n  Then I see <n>\n  Examples:\n  | n |\n  | 1 |\n  | {} |\n"
SITUATIONS = {
    "description": ("Feature: F\n When it rains\n Scenario: S\n  Then done", steps(DONE), None),
    "docstring": (feature('Then done\n"""\nWhen it rains\n"""'), steps(DONE), None),
    "other keyword": (feature("Then done\nAnd more"), steps(DONE, "@given('more')"), MISSING),
    "any keyword": (feature("Then done\nAnd more"), steps(DONE, "@step('more')"), None),
    "repeated field": (feature("Then the colour Red is red"), steps("@then('the colour {c} is {c}')"), MISSING),
    "colon": (feature("Then done:\n| a |\n| 1 |"), steps(DONE), MISSING),
    "comment": (feature("Then done  # at last"), steps(DONE), MISSING),
    "case": (feature("Then Done"), steps(DONE), MISSING),
    "empty value": (feature('Then I see ""'), steps("@then('I see \"{text}\"')"), MISSING),
    "short first": (feature("Then I see a"), steps("@then('I see {a}')", "@then('I see {a} twice')"), MISSING),
    "long first": (feature("Then I see a"), steps("@then('I see {a} twice')", "@then('I see {a}')"), None),
    "duplicate": (feature("Then done"), steps(DONE, DONE), MISSING),
    "bad pattern": (feature("Then the total is 1"), steps("@then('the total is {n:Nope}')"), MISSING),
    "outline": (OUTLINE.format(2), steps("@then('I see {n:d}')"), None),
    "outline row": (OUTLINE.format("x"), steps("@then('I see {n:d}')"), MISSING),
    "rule": ("Feature: F\n Rule: R\n  Scenario: S\n   Then done", steps(DONE), None),
    "background": ("Feature: F\n Background:\n  Given start\n Scenario: S\n  Then done", steps(DONE), MISSING),
    "german": ("# language: de\nFunktionalität: F\n Szenario: S\n  Dann done", steps(DONE), None),
    "regex": (feature("Then 12 left"), steps(r"@then(r'(\d+) left')", before="use_step_matcher('re')"), None),
    "regex miss": (feature("Then no left"), steps(r"@then(r'(\d+) left')", before="use_step_matcher('re')"), MISSING),
    "qualified": (feature("Then done"), steps("@behave.then('done')", before="import behave"), None),
    "capital": (feature("Then done"), steps("@Then('done')"), None),
    "alias": (feature("Then done"), steps("@so('done')", before="from behave import then as so"), None),
    "stacked": (feature("Given done\nThen done"), steps(f"@given('done')\n{DONE}"), None),
    "constant": (feature("Then done"), steps("@then(TEXT)", before="TEXT = 'done'"), None),
    "computed": (feature("Then done"), steps("@then('DONE'.lower())"), None),
    "custom type": (
        feature("Then a 1"),
        steps("@then('a {n:Count}')", before="from behave import register_type\nregister_type(Count=lambda t: t)"),
        None,
    ),
    "types apart": (feature("Then a 1"), steps("@then('a {w:Word}')", "@then('a {n:Count}')", before=TYPES), None),
    "type refuses": (feature("Then a one"), steps("@then('a {n:Count}')", before=TYPES), MISSING),
    "choice refuses": (feature("Then a M"), steps("@then('a {s:Size}')", before=TYPES), MISSING),
    "free type first": (feature("Then a 1"), steps("@then('a {f:Free}')", "@then('a 1')", before=TYPES), MISSING),
    "cucumber": (
        feature('Then 2 pies cost "7" in L'),
        steps("@then('{word} pies')", "@then('{int} pie(s) cost/are {string} in {size}')", before=CUCUMBER),
        None,
    ),
    "cucumber miss": (feature("Then two pies"), steps("@then('{int} pies')", before=CUCUMBER), MISSING),
    "byte order mark": (feature("Then done"), "\ufeff" + steps(DONE), None),
    "either branch": (feature("Then done"), f"if 1:\n {DONE}\n def a(c): 1\nelse:\n {DONE}\n def a(c): 1", None),
    "syntax": (feature("Then done"), "def broken(:", UNLOADABLE),
    "stray return": (feature("Then done"), steps(DONE, before="return"), UNLOADABLE),
    "no such decorator": (feature("Then done"), steps(DONE, "@And('more')"), UNLOADABLE),
    "no such import": (feature("Then done"), steps(DONE, before="from behave import and_"), UNLOADABLE),
    "no feature line": ("Scenario: S\n Then done", steps(DONE), NO_SCENARIO),
    "no such language": ("# language: xx\n" + feature("Then done"), steps(DONE), NO_SCENARIO),
    "leading and": (feature("And done"), steps(DONE), NO_SCENARIO),
}


def finding(name):
    gherkin, code, _ = SITUATIONS[name]
    return ANALYSER.verify(make_test(gherkin, code)).findings[0]


@pytest.mark.parametrize("name", SITUATIONS)
def test_gates_agree_with_behave(name, tmp_path):
    gherkin, code, gate = SITUATIONS[name]
    test = make_test(gherkin, code)
    write_files(tmp_path, test.project.files)
    behave = subprocess.run([sys.executable, "-m", "behave", "--dry-run"], cwd=tmp_path, capture_output=True)

    assert ANALYSER.verify(test).facts.gates == ([gate] if gate else [])
    assert (behave.returncode != 0) == bool(gate)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("other keyword", "@given"),
        ("colon", "colon"),
        ("comment", "line of its own"),
        ("repeated field", "{c} is {c}"),
        ("bad pattern", "compile"),
    ],
)
def test_a_missing_step_names_its_cure(name, words):
    assert words in finding(name).suggested_fix


def test_where_an_unreadable_type_decides_between_definitions_the_step_is_unknown():
    code = f"{UNREADABLE_TYPE}\n@then('a {{n:Odd}}')\ndef _(context, n): pass" + steps("@then('a {n:Count}')")
    result = ANALYSER.verify(make_test(feature("Then a 2"), code))
    assert [(found.criterion, found.status) for found in result.findings] == [("no_oracle", "UNKNOWN")]


def test_an_ambiguous_definition_gives_both_places():
    assert [evidence.line_start for evidence in finding("short first").evidence] == [2, 4]


def test_steps_from_a_library_are_unknown_and_raise_no_gate():
    result = ANALYSER.verify(make_test(feature("Then done"), "from some_library import *"))
    assert result.facts.gates == []
    assert [found.status for found in result.findings] == ["UNKNOWN"]


@pytest.mark.parametrize("gherkin", ["", "Feature: Nothing here"])
def test_gherkin_without_a_scenario(gherkin):
    assert ANALYSER.verify(make_test(gherkin, "")).facts.gates == [NO_SCENARIO]


def test_step_code_is_never_imported(tmp_path):
    ANALYSER.verify(make_test(feature("Then done"), steps(DONE, before=f"open({str(tmp_path / 'ran')!r}, 'w')")))
    assert not (tmp_path / "ran").exists()


def test_a_line_selects_one_outline_row():
    gherkin, code, _ = SITUATIONS["outline row"]
    assert ANALYSER.verify(make_test(gherkin, code, line=6)).facts.gherkin_steps == ("Then I see 1",)


def test_feature_files_of_another_runner_are_left_out_with_a_warning(tmp_path):
    files = {"ui/features/a.feature": feature("Then done"), "ui/features/steps/a.py": steps(DONE)}
    write_files(tmp_path / "app", files | {"unit/b.feature": feature("Then elsewhere")})
    report = evaluate(tmp_path / "app", output=tmp_path / "out", mode="basic", judge="none")
    assert [test.static_facts.gates for test in report.tests] == [[]]
    assert any(warning.startswith("unit/b.feature: left out") for warning in report.runtime_warnings)
