"""A project is read as Behave and Python read it, and one odd file does not stop the rest."""

import os

import pytest

from e2eval import InputError
from e2eval.files import text
from e2eval.project.first_settings import write_settings
from tests.support import feature

WELL = {"features/well.feature": feature("Then all is well")}
STAGED = {
    "features/live.feature": feature("Then it is live"),
    "features/live_steps/own.py": "@then('it is live')\ndef _(context): assert os.environ['BEHAVE_STAGE']",
}
LATIN_1 = os.fsdecode("café".encode("latin-1"))


def gates(tests):
    return [gate for test in tests.values() for gate in test.static_facts.gates]


def test_a_stage_is_named_by_the_settings_then_by_env_then_by_the_environment(read, monkeypatch):
    assert gates(read(STAGED)[1]) == ["missing_step_implementation"]
    monkeypatch.setenv("BEHAVE_STAGE", "live")
    assert gates(read(STAGED)[1]) == []
    monkeypatch.setenv("BEHAVE_STAGE", "other")
    assert gates(read(STAGED, env=["BEHAVE_STAGE=live"])[1]) == []
    assert gates(read(STAGED | {"behave.ini": "[behave]\nstage = live"}, env=["BEHAVE_STAGE=other"])[1]) == []


def test_a_run_takes_the_stage_that_was_read_and_passes_over_odd_names(scored, monkeypatch):
    monkeypatch.setenv("BEHAVE_STAGE", "live")
    odd = {f"features/live_steps/{LATIN_1}.py": "import os", f"site/{LATIN_1}.js": "1", "site/index.html": "<p>"}
    steps = {"features/live_steps/own.py": "@then('it is live')\ndef _(context): assert True"}
    _, tests = scored(STAGED | steps | odd)
    assert [test.runtime.status for test in tests.values()] == ["pass"]


def test_tags_may_build_on_those_in_the_settings(read):
    tagged = {"one": "@a @x", "two": "@b @x", "three": "@a", "four": "@x"}
    scenarios = "".join(f" {tags}\n Scenario: {name}\n  Then all is well\n" for name, tags in tagged.items())
    files = {"features/f.feature": f"Feature: F\n{scenarios}", "behave.ini": "[behave]\ndefault_tags = @a or @b"}
    assert list(read(files, tags=["{config.tags} and @x"])[1]) == ["f::one", "f::two"]


def test_step_code_is_decoded_by_its_coding_line(read):
    code = "# coding: cp1251\n@then('итог верен')\ndef _(context): assert context.driver.title == 'Итог'\n"
    _, tests = read({"features/f.feature": feature("Then итог верен"), "features/steps/own.py": code.encode("cp1251")})
    assert gates(tests) == []


def test_step_code_may_spell_half_a_surrogate_pair(read):
    code = "@then('it is cut')\ndef _(context): assert context.driver.title == '\\ud83d'\n"
    _, tests = read({"features/f.feature": feature("Then it is cut"), "features/steps/own.py": code})
    assert [test.static_facts.gates for test in tests.values()] == [[]]


def test_step_code_in_utf16_cannot_load_as_under_behave_and_the_cure_is_named(read):
    report, tests = read(WELL | {"features/steps/own.py": "pass".encode("utf-16")})
    assert gates(tests) == ["step_code_not_parseable"]
    assert "Save the file as UTF-8" in report.model_dump_json()


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"features/steps/own.py": "# coding: klingon"}, "own.py: Python knows no such encoding"),
        ({"features/steps/own.py": "#" * 2001}, "own.py: it is over 2,000 characters"),
        ({"behave.ini": "[behave]\nexclude_re = *draft"}, "behave.ini: its `exclude_re` is no regular expression"),
        ({"setup.cfg": "[behave]\nname = ("}, "setup.cfg: its `name` is no regular expression"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name(files, message, read, monkeypatch):
    monkeypatch.setattr(text, "LONGEST_TEXT", 2000)
    with pytest.raises(InputError, match=message):
        read(WELL | files)


def test_a_feature_whose_name_is_not_utf8_is_named_and_left_out(read, project):
    files = WELL | {f"features/{LATIN_1}.feature": feature("Then all is well")}
    report, tests = read(files)

    assert [key.split("::")[0] for key in tests] == ["well"]
    assert "caf\\\\udce9.feature: the path is not UTF-8" in report.model_dump_json()
    assert len(write_settings(project(files))[1]) == 1


def test_settings_that_select_nothing_are_named(read):
    files = {"behave.ini": "[behave]\ndefault_tags = @none", "features/f.feature": "Feature: F\n  Scenario: A\n"}
    with pytest.raises(InputError, match="default_tags"):
        read(files)


def test_a_stray_byte_in_a_first_comment_is_no_reason_to_refuse(read):
    steps = b"# caf\xe9\nfrom behave import given\n@given('tea')\ndef tea(context): pass\n"
    _, tests = read({"features/steps/more.py": steps, "features/f.feature": "Feature: F\n Scenario: A\n  Given tea"})
    assert not tests["f::a"].static_facts.missing_step_definitions
