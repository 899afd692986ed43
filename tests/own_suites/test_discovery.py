import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from e2eval import InputError
from e2eval.inputs.requirements import Requirements
from tests.forking import run_forked
from tests.support import write_files

CART = """
    Feature: Cart
      The total shows the sum.

      Background:
        Given the page

      @REQ-7
      Scenario: Adding
        When I click "add"
        Then "total" shows "6"

      Rule: Removing lowers the total

        @slow
        Scenario Outline: Removing
          When I click "<button>"
          Then "total" shows "<total>"

          Examples:
            | button | total |
            | less   | 3     |
            | none   | 0     |
"""
ONE = "Feature: F\n  Scenario: One\n    {}\n"


def findings(test):
    return {f.criterion: f for review in test.reviews for f in review.findings if f.status.adverse}


def test_each_scenario_and_row_is_a_test_whose_id_and_content_survive_moved_lines(read):
    _, tests = read({"features/shop/cart.feature": CART})
    rows = CART.rstrip().split("\n")
    _, moved = read({"features/shop/cart.feature": "\n\n" + "\n".join([*rows[:-2], rows[-1], rows[-2]])})

    rule = "shop-cart.removing-lowers-the-total"
    assert list(tests) == ["shop-cart::adding", f"{rule}::removing.less-3", f"{rule}::removing.none-0"]
    assert {key: t.content_digest for key, t in moved.items()} == {key: t.content_digest for key, t in tests.items()}
    assert tests[f"{rule}::removing.none-0"].static_facts.gherkin_steps[::2] == (
        "Given the page",
        'Then "total" shows "0"',
    )
    assert {test.dimension_scores["oracle_strength"] for test in tests.values()} == {1}


@pytest.mark.parametrize(
    ("files", "settings", "count"),
    [
        ({"behave.ini": "[behave]\ndefault_tags = not @slow"}, {}, 1),
        ({"setup.cfg": "[behave]\ntags = -slow"}, {"tags": "@slow"}, 2),
        (
            {
                "pyproject.toml": '[tool.behave]\npaths = ["features/b"]',
                "features/b/b.feature": ONE.format("Given the page"),
            },
            {},
            1,
        ),
    ],
)
def test_behaves_settings_and_tags_choose(read, files, settings, count):
    assert len(read({"features/cart.feature": CART, **files}, **settings)[1]) == count


def test_findings_cite_the_real_file_through_page_objects_and_no_code_is_imported(read, tmp_path):
    report, tests = read(
        {
            "behave.ini": "[behave]\nlang = de",
            "features/de.feature": "Funktionalität: F\n  Szenario: Eins\n    Dann stimmt die Summe\n",
            "features/steps/__init__.py": "from steps.more.totals import *",
            "features/steps/more/totals.py": """
                from behave import then
                from pages.cart import Cart

                @then("stimmt die Summe")
                def total(context):
                    Cart(context.driver).check()
            """,
            "pages/cart.py": f"""
                open({str(tmp_path / "imported")!r}, "w")

                class Other:
                    def check(self):
                        assert self.driver.title == "Other"

                class Cart(Other):
                    def check(self):
                        assert True
            """,
        }
    )
    place = findings(tests["de::eins"])["constant_assertion"].evidence[0]
    results = json.loads((tmp_path / "out/results.sarif").read_text())["runs"][0]["results"]

    assert (place.file_path, place.line_start) == ("pages/cart.py", 10)
    assert any(str(tmp_path / "shop/pages/cart.py") in json.dumps(result) for result in results)
    assert not (tmp_path / "imported").exists()
    assert "shop::de: there is no requirement" in report.runtime_warnings[0]
    assert tests["de::eins"].dimension_scores["spec_alignment"] is None
    assert tests["de::eins"].test_quality_score is not None


@pytest.mark.parametrize(
    ("step", "code", "is_missing"),
    [
        ("Given nothing of the kind", "", True),
        ("Given The Page", "", False),
        ("Given the page:\n      | a |\n      | 1 |", "", False),
        ("Given a library's step", "from behave_webdriver.steps import *", False),
        ("Given 3 items", "register_type(**TYPES)\n@given('{n:Count} items')\ndef _(context, n): pass", False),
    ],
)
def test_a_step_is_missing_only_if_no_behave_would_bind_it(read, step, code, is_missing):
    _, tests = read({"features/f.feature": ONE.format(step), "features/steps/more.py": code})
    assert bool(tests["f::one"].static_facts.missing_step_definitions) is is_missing


@pytest.mark.parametrize(
    ("code", "finding"),
    [
        ("assert context.browser.is_text_present('Saved')", None),
        ("context.browser.is_text_present('Saved')", "dropped_result"),
        ("assert context.browser.find_by_css('#note').first.visible", "value_not_compared"),
        ("expect(context.page.locator('#note')).to_have_text('Saved')", None),
        ("expect(context.page.locator('#note')).to_be_visible()", "value_not_compared"),
    ],
)
def test_wrappers_are_read_like_selenium(read, code, finding):
    step = f"@then('the note says \"Saved\"')\ndef _(context):\n    {code}"
    _, tests = read({"features/f.feature": ONE.format('Then the note says "Saved"'), "features/steps/more.py": step})
    assert finding in findings(tests["f::one"]) if finding else not findings(tests["f::one"])


@pytest.mark.parametrize(
    ("keyword", "wait", "is_dropped"),
    [("When", "wait_time=5", False), ("When", "", True), ("Then", "wait_time=5", True)],
)
def test_a_question_with_time_to_wait_is_a_wait_outside_then(read, keyword, wait, is_dropped):
    step = f"@{keyword.lower()}('it loads')\ndef _(context):\n    context.browser.is_text_present('Saved', {wait})"
    _, tests = read({"features/f.feature": ONE.format(f"{keyword} it loads"), "features/steps/more.py": step})
    assert ("dropped_result" in findings(tests["f::one"])) is is_dropped


def test_a_broken_feature_file_spoils_only_itself(read):
    _, tests = read({"features/cart.feature": CART, "features/bad.feature": "Feature: F\n  Examples:\n"})
    assert [test.hard_gates for test in tests.values()] == [("scenario_missing",), (), (), ()]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("requirements.md", "# Shop\n\n## REQ-7: Sums\n\nAdding raises the total.\n\n## REQ-8 Tax\n\nIt is shown."),
        ("requirements.md", "- **REQ-7**: Adding raises the total.\n- **REQ-8**: Tax is shown."),
        (
            "requirements.md",
            "| Id | Text |\n|---|---|\n| REQ-7 | Adding raises the total. |\n| REQ-8 | Tax is shown. |",
        ),
        (
            "requirements.csv",
            "Description;ID\r\nAdding raises the total.;REQ-7\r\nTax is shown.;REQ-8".encode("utf-16"),
        ),
    ],
)
def test_requirements_are_linked_by_tags(read, name, content):
    report, tests = read({"features/cart.feature": CART, name: content})
    assert "REQ-7::adding" in tests
    assert report.requirements[0].behaviors[0].statement.startswith("Adding raises the total")
    assert report.runtime_warnings == ["REQ-8: no test has this as its first requirement tag."]


@given(st.text("#-|*@ \nR1:a", max_size=60))
def test_any_markdown_is_read_or_refused_in_one_line(tmp_path_factory, text):
    file = write_files(tmp_path_factory.mktemp("r"), {"r.md": text.encode()}) / "r.md"
    try:
        assert all(found.id in text for found, *_ in Requirements(file).by_tag.values())
    except InputError as error:
        assert "\n" not in str(error)


@pytest.mark.parametrize(
    ("flags", "cure"),
    [
        (["--app-url", "https://staging.example"], "--allow-remote-app"),
        (["--app-url", "http://127.0.0.1:{port}"], "Put {port} in both"),
        (["--behave-command", "poetry run behave"], "--python"),
        (["--mode", "full", "--env", "NO_SUCH_VARIABLE"], "Export it"),
        (["--mode", "full", "--python", "nowhere"], "no such program"),
        (["--app-command", "echo no database; exit 4"], "status 4: no database"),
        (["--behave-command", "behave --tags=-slow"], "Use --tags"),
        (["--tags", "@a and"], "Write it like"),
    ],
)
def test_bad_settings_get_one_line_and_leave_nothing(project, tmp_path, flags, cure):
    done = run_forked("e2eval", "run", project({"features/cart.feature": CART}), *flags, cwd=tmp_path)
    assert (done.returncode, done.stderr.count("\n"), cure in done.stderr) == (2, 1, True), done.stderr
    lock = ["use.lock"] if "--app-command" in flags else []  # the application is started only under the lock
    assert [file.name for file in tmp_path.glob("reports/**/*") if file.is_file()] == lock


def test_init_writes_settings_that_doctor_accepts(project):
    page = '<button id="add">Add</button><p id="total">6'
    folder = project({"features/cart.feature": CART, "site/index.html": page})
    before = run_forked("e2eval", "doctor", "--chrome", "nowhere", cwd=folder)
    wrote, again = run_forked("e2eval", "init", cwd=folder), run_forked("e2eval", "init", cwd=folder)
    files = sorted(folder.rglob("*"))
    after = run_forked("e2eval", "doctor", "--offline", cwd=folder)

    assert [done.returncode for done in (before, wrote, again, after)] == [1, 0, 2, 0]
    assert (
        "FAIL Application" in before.stdout and "e2eval init" in before.stdout and "Mend Browser first" in before.stdout
    )
    assert "server answers at http://127.0.0.1:8123" in after.stdout
    assert "ok   Test: features/cart.feature:9 passes" in after.stdout
    assert sorted(folder.rglob("*")) == files


def test_doctor_names_the_packages_that_the_suite_needs_and_lacks(project):
    steps = "import helper, json, absent_b.deep\ntry:\n    import absent_c\nexcept ImportError:\n    pass"
    files = {"start.py": "from absent_a import main", "features/steps/more.py": steps, "lib/helper.py": ""}
    folder = project({"features/cart.feature": CART, **files})
    done = run_forked("e2eval", "doctor", "--chrome", "nowhere", "--behave-command", "start.py", cwd=folder)
    assert "FAIL Interpreter" in done.stdout and "imports absent_a, absent_b, which" in done.stdout
