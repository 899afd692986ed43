"""What looks like a fault and is none, and code that cannot be followed."""

import pytest

from tests.styles.reading import PRICE, faults, findings, verdict

SAME = "@then('it costs \"{text}\"')\ndef costs(context, text): assert price(context) == text"
NOTING = "if price(context) != wanted:\n    context.problems.append('price')"


@pytest.mark.parametrize(
    ("body", "beside"),
    [
        ("context.checks[wanted](context)", ""),
        ("REGISTRY['price'](context, wanted)", "REGISTRY = {}"),
        ("context.execute_steps(context.config.userdata['steps'])", ""),
        ("context.execute_steps(Template('Then it costs \"$n\"').substitute(n=wanted))", "from string import Template"),
        ("context.app.assert_text(wanted, '#price')", ""),
        ("context.api.verify(wanted)", "@when('never')\ndef _(context): pass"),
        ("client.verify(wanted)", "from shop_testing import Client\nclient = Client('http://localhost')"),
        ("assert orders.total == wanted", "from shop.models import orders"),
        ("assert len(ORDERS) == 1", "ORDERS = []\ndef handle(request): ORDERS.append(request)"),
        ("heard = []\ncontext.page.on('console', heard.append)\nassert wanted in heard", ""),
        ("try:\n    assert price(context) == wanted\nexcept AssertionError as e:\n    context.soft.add(e)", ""),
        ("poll(lambda: price(context) == wanted)", "from polling import poll"),
        ("context.driver.execute_script('if (price.textContent != 7) throw Error()')", ""),
        ("subprocess.run(['check-price', wanted], check=True)", "import subprocess"),
        ("assert context.driver.status_code == 200", ""),
        ("again(context)", "def again(context): again(context)"),
    ],
)
def test_code_that_cannot_be_followed_is_unknown(body, beside):
    assert verdict(body, beside=beside) == "unknown"


@pytest.mark.parametrize(
    "text",
    [
        "'Then it costs \"{}\"'.format(wanted)",
        "'Then it costs \"{n}\"'.format(n=wanted)",
        "'Then it costs \"%s\"' % wanted",
        "'%(word)s it costs \"%(n)s\"' % {'word': 'Then', 'n': wanted}",
        "'\\n'.join(['Then it costs \"' + wanted + '\"'])",
        "textwrap.dedent(f'  Then it costs \"{wanted}\"')",
        "f'Then it costs \"{wanted.zfill(1)}\"'",
    ],
)
def test_a_nested_step_is_followed_however_its_text_is_made(text):
    body = f"context.execute_steps({text})"
    assert verdict(body, beside=f"import textwrap\n{SAME}") == "sound"
    assert verdict(body, beside=f"import textwrap\n{SAME.replace('assert ', '')}") == "blind"


@pytest.mark.parametrize(
    "teardown",
    [
        "def after_scenario(context, scenario): CHECK",
        """
@fixture
def audit(context):
    try:
        yield
    finally:
        CHECK
def before_tag(context, tag): use_fixture(audit, context)
""",
        """
def audit(context):
    yield
    CHECK
def before_tag(context, tag): behave.fixture.use_fixture_by_tag(tag, context, {"fixture.audit": audit})
""",
        "def audit(context): CHECK\ndef before_step(context, step): context.add_cleanup(audit, context)",
    ],
)
def test_a_check_in_a_teardown_is_an_oracle(teardown):
    hooks = f"def before_scenario(context, scenario): context.problems = []\n{teardown}"
    checking = hooks.replace("CHECK", "assert not context.problems")

    assert verdict(NOTING, hooks=checking) == "sound"
    assert verdict("assert price(context) == wanted", hooks=checking) == "sound"
    assert "no_oracle" in faults(NOTING, hooks=hooks.replace("CHECK", "print(context.problems)"))
    assert "no_oracle" in faults("pass", hooks=checking)


def test_a_later_step_may_report_what_an_earlier_one_noted():
    beside = "@then('all was well')\ndef well(context): assert context.problems == []"
    hooks = "def before_scenario(context, scenario): context.problems = []"
    assert verdict(NOTING, beside=beside, hooks=hooks, steps=f"{PRICE}\nAnd all was well") == "sound"


@pytest.mark.parametrize(
    ("between", "expected"),
    [
        ("time.sleep(2)", set()),
        ("context.clock.tick(60)", set()),
        ("ActionChains(context.driver).pause(2).perform()", set()),
        ("pass", {"compares_with_itself"}),
    ],
)
def test_two_readings_show_that_nothing_changes_only_if_time_passes(between, expected):
    body = f"before = price(context)\n{between}\nassert price(context) == before"
    step = {"steps": "Then the price stays the same", "pattern": "the price stays the same"}
    assert faults(body, beside="from selenium.webdriver import ActionChains", **step) == expected


@pytest.mark.parametrize(
    "check", ["assert seen == sorted(seen)", "right = list(seen)\nright.sort()\nassert seen == right"]
)
def test_a_list_that_equals_its_sorted_self_is_checked(check):
    body = f"seen = [row.text for row in rows(context)]\n{check}"
    assert not faults(body, steps="Then the prices are sorted", pattern="the prices are sorted")


def test_assert_true_beside_a_branch_that_fails_is_no_fault():
    body = "try:\n    price(context)\n    assert False\nexcept NoSuchElementException:\n    assert True"
    assert not faults(body, steps="Then the price is gone", pattern="the price is gone")


def test_two_elements_of_one_list_are_not_one_reading():
    body = "first, second = rows(context)\nassert first.text == second.text"
    assert not faults(body, steps="Then each price is the same", pattern="each price is the same")


@pytest.mark.parametrize(
    "body",
    [
        "time.sleep(1)\nassert price(context) == wanted",
        "for _ in range(3):\n    time.sleep(1)\nassert price(context) == wanted",
        "for row in rows(context):\n    time.sleep(1)\n    if row.text == wanted:\n        return\nassert False",
    ],
)
def test_a_sleep_that_polls_for_nothing_is_fixed(body):
    assert faults(body) == {"fixed_sleep"}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("for row in context.table:\n    assert el(context, row['field']).text == row['text']", set()),
        ("assert [r.text for r in rows(context)] == [row[1] for row in getattr(context, 'table')]", set()),
        ("assert price(context) == '7.50'", set()),
        ("print(context.table)\nassert price(context)", {"table_not_compared"}),
        ("assert len(rows(context)) == len(context.table.rows)", {"table_not_compared"}),
    ],
)
def test_a_table_must_reach_a_check(body, expected):
    steps = "Then the order shows\n| field | text |\n| cost | 7.50 |"
    assert faults(body, steps=steps, pattern="the order shows") == expected


def test_a_table_of_headings_alone_expects_no_cell():
    assert not faults("assert not rows(context)", steps="Then the order shows\n| field |", pattern="the order shows")


def test_a_doc_string_must_reach_a_check():
    step = {"steps": 'Then the order shows\n"""\n7 euros\n"""', "pattern": "the order shows"}
    assert not faults("assert price(context) == context.text", **step)
    assert faults("assert price(context)", **step) == {"table_not_compared"}


@pytest.mark.parametrize("pattern", ["the price is {wanted}", 'I see the price "{wanted}"'])
def test_a_value_at_the_end_of_a_sentence_must_reach_a_check(pattern):
    step = {"steps": f"Then {pattern.format(wanted=7)}", "pattern": pattern}
    assert not faults("assert price(context) == wanted", **step)
    assert faults("assert price(context)", **step) == {"value_not_compared"}


@pytest.mark.parametrize(
    ("sentence", "locator", "is_a_check"),
    [
        ('I see the price "7 euros"', """By.XPATH, f"//p[contains(., '{wanted}')]\"""", True),
        ('the price link "Pay" appears', "By.LINK_TEXT, wanted", True),
        ('the price is "7"', """By.CSS_SELECTOR, "#price[value='{}']".format(wanted)""", True),
        ('the price of "Pie" is halved', """By.XPATH, f"//td[text()='{wanted}']\"""", False),
        ('the price is "7"', """By.XPATH, "//td[text()='Pie']\"""", False),
    ],
)
def test_a_lookup_is_a_check_of_the_text_that_its_locator_holds(sentence, locator, is_a_check):
    before, _, after = sentence.split('"')
    found = faults(
        f"context.driver.find_element({locator})", steps=f"Then {sentence}", pattern=f'{before}"{{wanted}}"{after}'
    )
    assert not found if is_a_check else "no_oracle" in found


@pytest.mark.parametrize(
    ("sentence", "body"),
    [
        ("I enter the payment frame", "context.driver.switch_to.frame('pay')"),
        ("I enter the frame", "WebDriverWait(context.driver, 1).until(EC.frame_to_be_available_and_switch_to_it(0))"),
        ("I select the second tab", "context.driver.switch_to.window(context.driver.window_handles[1])"),
        ("I enter the shop", "context.driver.get('/shop')"),
        ("I click OK", "context.driver.switch_to.alert.accept()"),
        ("I press the back button", "context.driver.back()"),
        ("I enter no name", "pass"),
        ("I choose a large pie", "context.size = 'large'"),
        ("I submit an order by the API", "urllib.request.urlopen('http://localhost/orders', b'')"),
        ("I select a size", "context.driver.execute_script('return window.selectSize(2)')"),
        ("I type a name", "context.driver.execute_cdp_cmd('Input.insertText', {'text': 'Ada'})"),
        ("I refresh the list", "el(context, 'refresh').click()"),
        ("I drop the course", "el(context, 'drop').click()"),
        ("I check that the search box is shown", "assert el(context, 'search').is_displayed()"),
        ("input fields are shown", "assert el(context, 'name').is_displayed()"),
        ("I choose not to tip", "pass"),
        ("I select no topping", "pass"),
        ("I type my name", "Form(context).name = 'Ada'"),
    ],
)
def test_a_step_may_act_in_other_ways_than_its_verb_suggests(sentence, body):
    beside = f"""
import urllib.request
{SAME}
class Form:
    def __init__(self, context): self.context = context
    @property
    def name(self): return ""
    @name.setter
    def name(self, text): el(self.context, "name").send_keys(text)
"""
    assert not faults(body, beside=beside, steps=f'When {sentence}\nThen it costs "7"', pattern=sentence)


@pytest.mark.parametrize(
    ("sentence", "body"),
    [
        ("the price is displayed", "assert not el(context, 'spinner').is_displayed()"),
        ('the price is "7"', "assert price(context).find('7') != -1"),
        ('the price is "7"', "wrong = [t for t in ['7'] if t != price(context)]\nassert '7' not in wrong"),
        ("the cookie banner shows the price", "assert el(context, 'price').is_displayed()"),
        ("the price is kept in local storage", "context.driver.refresh()\nassert price(context) == '7'"),
        ("the price is displayed", "assert Label(context).is_displayed"),
        ("an alert about the price is shown", "context.driver.switch_to.alert.accept()"),
        ("the price is displayed", "assert not el(context, 'price-error').is_displayed()"),
        ('the price is more than "7"', "assert price(context) != '7'"),
        ('the price should omit "tax"', "assert 'tax' not in price(context)"),
        ('the price should stop showing "tax"', "assert 'tax' not in price(context)"),
        ('nobody sees the price "7"', "assert '7' not in price(context)"),
        ('the price becomes "7"', "assert price(context) != '7'\ncontext.wait.until(lambda _: price(context) == '7')"),
        ("the price shows a message about copying to the clipboard", "assert 'Copied' in price(context)"),
        ("the price is unchanged", "old = price(context)\nfor _ in range(500):\n    assert price(context) == old"),
        ("there is exactly one price", "[row] = rows(context)"),
        ("a price is listed", "rows(context)[0]"),
        ("the price cookie is set", "context.driver.get_cookie('price')['value']"),
        ("the price opens in a new tab", "context.driver.switch_to.window(context.driver.window_handles[1])"),
    ],
)
def test_a_guess_from_words_or_shapes_is_never_critical(sentence, body):
    beside = """
        class Label:
            def __init__(self, context): self.element = el(context, "price")
            @property
            def is_displayed(self): return self.element.is_displayed()
    """
    found = findings(body, beside=beside, steps=f"Then {sentence}", pattern=sentence)
    assert [finding.criterion for finding in found if finding.status == "FAIL"] == []


@pytest.mark.parametrize(
    "start",
    [
        "context.page = sync_playwright().start().chromium.launch().new_page()",
        "with sync_playwright() as p:\n        context.page = p.chromium.launch().new_context().new_page()",
    ],
)
def test_a_page_that_a_hook_gets_from_playwright_is_a_browser(start):
    hooks = f"from playwright.sync_api import sync_playwright\ndef before_scenario(context, _):\n    {start}\n"
    check = "expect(context.page.locator('#price')).to_have_text(wanted)"
    assert verdict(check, beside="from playwright.sync_api import expect", hooks=hooks) == "sound"
