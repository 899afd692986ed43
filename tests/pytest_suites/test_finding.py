"""Which tests a pytest project has, without running any of its code."""

import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from e2eval.errors import InputError
from e2eval.project.first_settings import write_settings
from e2eval.runners.choice import find_tests
from e2eval.settings import Settings, load_settings
from scoring.runners.pytest.nodes import Node
from tests.own_suites.conftest import HOOKS, STEPS
from tests.support import feature, write_files

ONE = "def test_one(page):\n    page.goto('/')\n"
SUITE = {
    "pytest.ini": """
        [pytest]
        testpaths = e2e
        python_files = check_*.py
        python_classes = *Checks
        python_functions = test it_
        norecursedirs = old
        markers =
            slow
    """,
    "conftest.py": """
        import pytest
        from selenium import webdriver

        @pytest.fixture(params=["wide", "narrow"])
        def window(request):
            return webdriver.Chrome()
    """,
    "e2e/bases.py": """
        import pytest

        slow = pytest.mark.slow

        class CartChecks:
            def test_inherited(self, page): ...
    """,
    "e2e/check_cart.py": """
        import unittest
        import pytest
        import bases
        from bases import slow
        from playwright.sync_api import sync_playwright

        SIZES = [1, -2, 0.5, None, True, "thé", "a", "a", [3]]

        @pytest.mark.parametrize("size", SIZES)
        def test_sizes(page, size): ...

        @pytest.mark.parametrize("a, b", [(1, "x"), pytest.param(2, "y", id="two", marks=pytest.mark.slow)])
        @pytest.mark.parametrize("c", [7, 8], ids=["seven", "eight"])
        def it_multiplies(window, a, b, c): ...

        @slow
        class CartChecks(bases.CartChecks):
            def test_own(self, page): ...
            def helper(self, page): ...

            class InnerChecks:
                async def test_deep(self, page): ...

        class ListChecks:
            class InnerChecks:
                def test_of_the_list(self, page): ...

        class TestNotByTheseSettings:
            def test_never(self, page): ...

        class Classic(unittest.TestCase):
            @classmethod
            def setUpClass(cls):
                cls.browser = sync_playwright().start().chromium.launch()

            def test_b(self): ...
            def test_a(self): ...
    """,
    "e2e/old/check_old.py": ONE,
    "e2e/test_other.py": ONE,
    "unit/check_elsewhere.py": ONE,
}


def nodes_found(folder, **given):
    return [test.node for test in find_tests(folder, Settings(**given))[1].tests]


def nodes_collected(folder, *arguments):
    command = [sys.executable, "-m", "pytest", "--collect-only", "-q", "-p", "no:cacheprovider", *arguments]
    lines = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout.splitlines()
    return [
        line.replace("[chromium]", "").replace("[chromium-", "[") for line in lines if "::" in line and " " not in line
    ]


@pytest.mark.parametrize(
    "arguments",
    [[], ["-m", "slow"], ["-k", "chromium and not (sizes or own) or wide"], ["e2e/check_cart.py::ListChecks"]],
)
def test_the_tests_are_those_that_pytest_collects(tmp_path, arguments, monkeypatch):
    monkeypatch.delenv("PYTEST_ADDOPTS", raising=False)
    folder = write_files(tmp_path, SUITE)
    found = nodes_found(folder, pytest_args=" ".join(map(repr, arguments)))
    assert sorted(found) == sorted(nodes_collected(folder, *arguments))


def test_keys_are_words_and_survive_moved_lines(read):
    _, tests = read(SUITE)
    moved = SUITE | {"e2e/check_cart.py": "\n\n\n" + SUITE["e2e/check_cart.py"]}
    assert tests["cart-checks-inherited"].record_key == "shop::e2e-check-cart::cart-checks-inherited"
    assert "it-multiplies.wide-seven-two" in tests
    assert {test.record_key: test.content_digest for test in read(moved)[0].tests} == {
        test.record_key: test.content_digest for test in tests.values()
    }


def test_tests_without_a_browser_are_counted_and_no_code_runs(read, tmp_path):
    report, tests = read(
        {
            "conftest.py": f"open({str(tmp_path / 'ran')!r}, 'w')",
            "tests/helpers.py": """
                from selenium import webdriver
                def start(): return webdriver.Chrome()
                def two(): return 2
            """,
            "tests/test_mixed.py": """
                import pytest
                from helpers import start, two

                @pytest.fixture
                def context(): return {}

                def test_by_a_helper(): start()
                def test_sum(context): assert two() == 2

                @pytest.mark.parametrize("page", [1, 2])
                def test_paging(page): assert page
            """,
        }
    )
    assert list(tests) == ["by-a-helper"]
    assert "Tests that open no browser are left out: 2." in report.runtime_warnings
    assert not (tmp_path / "ran").exists()


def test_a_mark_goes_before_the_docstring_and_that_before_the_name(tmp_path):
    files = {
        "requirements.md": "## REQ-1 Cart\n\nThe total is the sum.",
        "test_cart.py": """
            import pytest

            @pytest.mark.req("REQ-1")
            def test_marked(page):
                "Not this."

            def test_described(page):
                "An empty cart says so."

            def test_only_a_name(page): ...
        """,
    }
    tests = find_tests(write_files(tmp_path, files), Settings())[1].tests
    assert [(test.requirement_id, test.requirement) for test in tests] == [
        ("REQ-1", "The total is the sum."),
        ("cart", "An empty cart says so."),
        ("cart", "only a name"),
    ]


def test_a_file_that_does_not_parse_is_named_and_the_others_are_scored(read):
    _, tests = read({"test_good.py": ONE + "    assert page.title() == 'Shop'", "test_bad.py": "def test_x(page:\n"})
    [finding] = tests["unreadable"].static_facts.loading_failures
    assert (finding.evidence[0].file_path, finding.suggested_fix) == ("test_bad.py", "Correct this line.")
    assert tests["one"].test_quality_score == 100


def test_with_several_runners_it_says_what_it_found_and_how_to_choose(read):
    files = {
        "features/environment.py": HOOKS,
        "features/steps/steps.py": STEPS,
        "features/f.feature": feature("Given the page", title="By Behave"),
        "tests/test_one.py": ONE,
    }
    report, tests = read(files)
    assert list(tests) == ["by-behave"]
    assert any("pytest browser tests: 1" in text and "--runner pytest" in text for text in report.runtime_warnings)
    assert list(read(files, runner="pytest")[1]) == ["one"]
    with pytest.raises(InputError, match="choose among behave, playwright, pytest"):
        read(files, runner="cypress")


@pytest.mark.parametrize(
    ("files", "arguments", "said"),
    [
        ({}, "-k 'a and'", "is no expression"),
        ({}, "-k 'a", "no closing quotation"),
        ({}, "-k", "expected one argument"),
        ({}, "-m nothing", "select none of its 1 browser tests"),
        ({"pytest.ini": "testpaths = ."}, "", "pytest.ini: pytest cannot read it"),
    ],
)
def test_bad_input_is_refused_in_one_line(read, files, arguments, said):
    with pytest.raises(InputError, match=said) as refusal:
        read({"test_one.py": ONE} | files, pytest_args=arguments)
    assert "\n" not in str(refusal.value)


def test_a_folder_or_a_file_of_tests_is_a_part_of_its_project(read):
    files = {"e2eval.toml": "project_name = 'till'", "tests/a/test_a.py": ONE, "tests/test_b.py": ONE}
    assert [test.record_key for test in read(files, "tests/a")[0].tests] == ["till::a-a::one"]
    assert [test.record_key for test in read(files, "tests/test_b.py")[0].tests] == ["till::b::one"]


def test_init_gives_a_suite_without_a_server_its_address(tmp_path):
    write_settings(write_files(tmp_path, {"index.html": "<p>", "tests/test_one.py": ONE}))
    written = load_settings({"input": tmp_path})
    assert (written.pytest_args, "http.server" in written.app_command) == ("--base-url {url}", True)


@settings(max_examples=25)
@given(st.lists(st.one_of(st.integers(), st.text(st.characters(codec="utf-8"), max_size=6)), min_size=1, max_size=5))
def test_any_parameters_give_distinct_keys_and_names_that_parse(values):
    code = f"import pytest\n@pytest.mark.parametrize('value', {values!a})\ndef test_it(page, value): ..."
    with tempfile.TemporaryDirectory() as folder:
        tests = find_tests(write_files(Path(folder), {"pytest.ini": "", "test_it.py": code}), Settings())[1].tests
    assert len({test.record_key for test in tests}) == len(values)
    assert {Node.parse(test.node).whole for test in tests} == {Node("test_it.py", ("test_it",))}
