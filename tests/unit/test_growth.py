"""What a scenario costs does not depend on the size of its suite. These tests count work, and time nothing."""

import pytest
from behave.matchers import Matcher

from e2eval.project.inventory import read_inventory
from e2eval.settings import load_settings
from scoring.analysis.steps.matching import matcher_for
from scoring.analysis.steps.word_index import WordIndex, required_words
from scoring.model.inventory import Inventory
from scoring.runners.behave import ANALYSER
from tests.bench.shapes import write_project
from tests.support import make_test


def inventory_of(folder, shape, size):
    project = write_project(folder / f"{shape}-{size}", shape, size)
    return read_inventory(load_settings({"input": project, "mode": "basic"}))


@pytest.mark.parametrize(
    ("matcher", "pattern", "text", "words"),
    [
        ("parse", 'I add "{item}" to cart{number:d}', 'I add "green tea" to cart7', "i add to"),
        ("parse", "it is {day:%d of %m} now", "it is 01 of 02 now", "it is now"),
        ("re", r"I see (\d+|no) teas? in [a b]\.", "I see no tea in a.", "i see in"),
        ("re", "I stay|we go", "we go", ""),
        ("re", "a ?b c", "ab c", "c"),
        ("re0", "(?x) I \\s stay", "I stay", ""),
        ("re0", "I see tea", "I see teapots", "i see"),
        ("cucumber_expressions", "I have/own {int} cup(s) of tea", "I own 2 cups of tea", "i of tea"),
    ],
)
def test_a_pattern_is_found_by_any_text_that_it_matches(matcher, pattern, text, words):
    required = required_words(matcher, pattern)

    assert matcher_for(matcher, pattern, ()).match(text)
    assert required == set(words.split())
    assert WordIndex([{"other"}, required]).candidates(text) == [1]


def test_a_step_is_tried_against_few_definitions(tmp_path, monkeypatch):
    tried = []
    match = Matcher.match
    monkeypatch.setattr(Matcher, "match", lambda matcher, text: tried.append(text) or match(matcher, text))

    result = ANALYSER.verify(inventory_of(tmp_path, "big-files", 30).tests[-1])

    assert not result.facts.gates
    assert len(tried) < 30


def test_a_scenario_keeps_no_attribute_of_another_page_object(tmp_path):
    result = ANALYSER.verify(inventory_of(tmp_path, "big-files", 3).tests[1])

    lines = result.own_lines["features/pages/shelves_0.py"].values()
    assert [line.strip() for line in lines if "ITEM =" in line] == ['ITEM = (By.ID, "item-1")']


def test_a_scenario_does_not_see_what_another_did_to_shared_values():
    gherkin = "Feature: F\n Scenario: A\n  When I read\n  Then I check\n Scenario: B\n  Then I check\n"
    code = """
        def keeper():
            kept = 1
            def keep(value):
                nonlocal kept
                kept = value
            return keep, lambda: kept
        pair = keeper()
        listed = []
        latest = 1
        get_latest = lambda: latest
        @when("I read")
        def _(context):
            global latest
            latest = context.driver.title
            listed.append(latest)
            pair[0](latest)
        @then("I check")
        def _(context):
            assert listed == [1]
            assert get_latest() == 1
            assert pair[1]() == 1
    """
    files = {"features/environment.py": ""}
    results = [ANALYSER.verify(make_test(gherkin, code, files=files, line=line)) for line in (2, 5)]

    reads = [[bool(check.reads) for check in result.facts.data_flow.assertions] for result in results]
    assert reads == [[True] * 3, [False] * 3]


@pytest.mark.parametrize("shape", ["scenarios", "many-files"])
def test_a_stored_inventory_grows_in_step_with_its_tests(tmp_path, shape):
    small, large = (inventory_of(tmp_path, shape, size) for size in (20, 100))

    assert Inventory.model_validate_json(large.model_dump_json()).tests == large.tests
    assert len(large.model_dump_json()) < 5.2 * len(small.model_dump_json())
