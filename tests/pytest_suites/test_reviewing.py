"""What reading a pytest test shows."""

from textwrap import indent

import pytest

from e2eval.runners.choice import find_tests
from e2eval.settings import Settings
from scoring.runners import analyser_of
from tests.support import write_files

START = "page.goto('/')\npage.get_by_role('button', name='Add').click()\n"
MOCK = "page.route('**/api/cart', lambda route: route.fulfill(json={'total': 3}))\npage.goto('/')\n"
# Each test's name has its body, and the finding that it must get.
BLIND = {
    "locator": (START + "assert page.get_by_text('Added')", "asserted_locator"),
    "locator_in_a_name": (START + "row = page.locator('li').first\nassert row is not None", "asserted_locator"),
    "no_matcher": (START + "expect(page.get_by_text('Added'))", "unfinished_assertion"),
    "matcher_uncalled": (START + "expect(page.get_by_text('Added')).to_be_visible", "unfinished_assertion"),
    "dropped": (START + "page.get_by_text('Added').is_visible()", "dropped_result"),
    "swallowed": (START + "try:\n    expect(page).to_have_title('A')\nexcept Exception:\n    pass", "swallowed_check"),
    "bare": (START, "nothing_expected"),
    "stale": (
        "page.goto('/')\nold = page.inner_text('#n')\npage.click('#add')\nassert old == '0'",
        "read_before_the_action",
    ),
    "mock": (
        MOCK + "with page.expect_response('**/api/cart') as got:\n    page.click('#add')\n"
        "assert got.value.json() == {'total': 3}",
        "reads_its_own_value",
    ),
    "checks_only_first": (
        "page.goto('/')\nassert page.title() == 'A'\npage.click('#add')\nassert True",
        "nothing_checked",
    ),
}
WEAK = {
    "the_button": (START + "expect(page.get_by_role('button', name='Add')).to_be_visible()", "held_before_the_action"),
    "repeated": (
        "page.goto('/')\nexpect(page.locator('h1')).to_have_text('Shop')\npage.click('#add')\n"
        "expect(page.locator('h1')).to_have_text('Shop')",
        "held_before_the_action",
    ),
    "a_note": (
        "page.on('dialog', print)\n" + START + "assert page.get_by_role('button', name='Add').is_visible()",
        "held_before_the_action",
    ),
    "any_text": (START + "expect(page.locator('#n')).to_contain_text('')", "only_a_lookup"),
    "sleeps": (START + "page.wait_for_timeout(500)\nassert page.inner_text('#n') == '1'", "fixed_sleep"),
}
SOUND = {
    "matcher": START + "expect(page.locator('#n')).to_have_text('1')",
    "question": START + "assert page.get_by_text('Added').is_visible()",
    "count": START + "assert page.locator('li').count() == 2",
    "all": START + "assert [row.inner_text() for row in page.locator('li').all()] == ['Tea']",
    "handle": START + "assert page.query_selector('li.new')",
    "event": "page.goto('/')\nwith page.expect_download():\n    page.click('#export')",
    "repository": START + "assert users.get_by_title('Dr')",
    "wait": START + "page.wait_for_url('**/cart')",
    "script": START + "assert page.evaluate('window.total') == 3",
    "rendered_mock": MOCK + "expect(page.locator('#total')).to_have_text('3')",
    "raises": START + "with pytest.raises(Exception):\n    page.click('#add', timeout=1)",
    "listener": "seen = []\npage.on('request', lambda request: seen.append(request.url))\n"
    + START
    + "assert len(seen) == 1",
    "stays_open": START + "expect(page.get_by_role('button', name='Add')).to_be_visible()",
}
# What these check does not come from the page, so only a run can judge them.
OUT_OF_SIGHT = {"raises", "listener"}


def module_of(bodies):
    functions = (f"def test_{name}(page):\n{indent(body, '    ')}\n" for name, body in bodies.items())
    return "import pytest\nfrom playwright.sync_api import expect\n" + "\n".join(functions)


def adverse(test):
    return {finding.criterion for review in test.reviews for finding in review.findings if finding.status.adverse}


def test_what_cannot_fail_is_critical_and_what_is_sound_has_no_finding(read):
    bodies = {name: body for name, (body, _) in (BLIND | WEAK).items()} | SOUND
    _, by_id = read({"test_cart.py": module_of(bodies)})
    tests = {name: by_id[name.replace("_", "-")] for name in bodies}

    assert {name for name, test in tests.items() if test.hard_gates} == BLIND.keys()
    assert {name: found for name, (_, found) in (BLIND | WEAK).items() if found not in adverse(tests[name])} == {}
    assert {name: adverse(tests[name]) for name in SOUND if adverse(tests[name])} == {}
    assert {name for name in SOUND if tests[name].test_quality_score != 100} == OUT_OF_SIGHT


@pytest.mark.parametrize(
    ("check", "is_sound"),
    [
        ("await expect(page.locator('#n')).to_have_text('1')", True),
        ("assert await page.is_visible('#n')", True),
        ("expect(page.locator('#n')).to_have_text('1')", False),
        ("assert page.is_visible('#n')", False),
    ],
)
def test_a_coroutine_that_is_never_awaited_checks_nothing(read, check, is_sound):
    code = (
        f"from playwright.async_api import expect\nasync def test_it(page):\n    await page.click('#add')\n    {check}"
    )
    test = read({"test_it.py": code})[1]["it"]
    assert ("never_awaited" in adverse(test), bool(test.hard_gates)) == (not is_sound, not is_sound)


def test_checks_are_followed_through_fixtures_and_page_objects(read):
    _, tests = read(
        {
            "pages/cart.py": """
                class Cart:
                    def __init__(self, page): self.total = page.locator("#total")
                    def shows(self, text): assert self.total.inner_text() == text
                    def seems_to_show(self, text): assert self.total.filter(has_text=text)
            """,
            "plugins.py": """
                import pytest
                from pages.cart import Cart

                @pytest.fixture(name="cart")
                def make_cart(page):
                    page.goto("/")
                    assert page.title() == "Shop"
                    yield Cart(page)

                @pytest.fixture
                def quiet(page):
                    yield
                    assert page.locator(".error").count() == 0
            """,
            "conftest.py": "pytest_plugins = ['plugins']",
            "tests/test_cart.py": """
                import pytest

                def test_sound(cart): cart.shows("3")
                def test_blind(cart): cart.seems_to_show("3")

                @pytest.mark.usefixtures("quiet")
                def test_checked_afterwards(page): page.click("#add")
            """,
        }
    )
    assert {name: bool(test.hard_gates) for name, test in tests.items()} == {
        "sound": False,
        "blind": True,
        "checked-afterwards": False,
    }
    assert tests["blind"].static_facts.data_flow.checks[0].evidence.file_path == "pages/cart.py"


def test_what_needs_gherkin_does_not_apply(read):
    report, tests = read({"test_cart.py": module_of({"it": SOUND["matcher"]})})
    assert tests["it"].not_applicable == ("spec_alignment", "step_traceability")
    assert (tests["it"].test_quality_score, tests["it"].confidence_coverage) == (100, 1)
    assert report.requirements[0].requirement_adequacy_score == 100


def test_statements_become_steps_by_what_they_do(tmp_path):
    code = """
        def log_in(page):
            page.fill("#user", "ada")
            page.click("#go")

        def test_it(page):
            page.goto("/")
            log_in(page)
            page.wait_for_selector("#add")
            for _ in range(2):
                page.click("#add")
            page.evaluate("refresh()")
            total = page.inner_text("#total")
            assert total == "2"
            page.close()
    """
    [test] = find_tests(write_files(tmp_path, {"test_it.py": code}), Settings())[1].tests
    function = analyser_of(test).details_for_a_run(test)["function"]
    assert [(step["type"], step["line"]) for step in function["steps"]] == [
        *(("given", 6), ("given", 7), ("given", 8)),
        *(("when", 11), ("when", 12), ("then", 14)),
    ]
    assert function["spans"][-1] == (13, 14)


@pytest.mark.parametrize(
    ("last", "step_type"), [('page.request.delete("/cart")', "given"), ('page.click("#x")', "when")]
)
def test_a_last_call_that_leaves_the_page_alone_only_cleans_up(tmp_path, last, step_type):
    code = f"""
        def test_it(page):
            page.goto("/")
            page.click("#add")
            assert page.inner_text("#total") == "2"
            rows = page.request.get("/cart").json()
            {last}
    """
    [test] = find_tests(write_files(tmp_path, {"test_it.py": code}), Settings())[1].tests
    steps = analyser_of(test).details_for_a_run(test)["function"]["steps"]
    assert [step["type"] for step in steps[-2:]] == ["then", step_type]


def test_a_scenario_of_pytest_bdd_gets_the_reviews_of_gherkin(read):
    _, tests = read(
        {
            "pytest.ini": "[pytest]\nbdd_features_base_dir = features",
            "features/cart.feature": """
                Feature: Cart
                  When a customer adds a tea to the cart, the total must show its price.

                  Scenario Outline: Adding
                    Given the cart
                    When I add a "<tea>"
                    Then the total is "<price>"

                    Examples:
                      | tea   | price |
                      | Assam | 8     |

                  Scenario: Blind
                    Given the cart
                    When I add a "tea"
                    Then the total is right

                  Scenario: Unbound
                    Then nobody has written this
            """,
            "features/steps/test_cart.py": """
                from pytest_bdd import given, parsers, scenarios, then, when

                scenarios("cart.feature")

                @given("the cart", target_fixture="total")
                def _(page):
                    page.goto("/")
                    return page.locator("#total")

                @when(parsers.re(r'I add a "(?P<tea>\\w+)"'))
                def _(page, tea):
                    page.get_by_text(tea).click()

                @then(parsers.parse('the total is "{price}"'))
                def _(total, price):
                    assert total.inner_text() == price

                @then("the total is right")
                def _(total):
                    assert total
            """,
        }
    )
    assert {name: test.hard_gates for name, test in tests.items()} == {
        "adding.assam-8": (),
        "blind": ("critical_oracle_gap",),
        "unbound": ("missing_step_implementation",),
    }
    assert set(tests["adding.assam-8"].dimension_scores.values()) == {1}
