"""Assertions that hold for every value, and their neighbours that can fail."""

import pytest

from tests.styles.reading import faults, verdict

PAGE = """
class Page:
    def __init__(self, driver): self.driver = driver
    def text(self, name): return self.driver.find_element(By.ID, name).text
    def waited(self):
        element = WebDriverWait(self.driver, 1).until(EC.presence_of_element_located((By.ID, "price")))
        return element.text.strip()
    def titles(self): return [e.text for e in self.driver.find_elements(By.CSS_SELECTOR, "#price li")]
    def find(self, text):
        for title in self.titles():
            if title == text:
                return title
    def some_titles(self):
        if not self.titles():
            return None
        return self.titles()
    def optional(self):
        try:
            return self.text("price")
        except NoSuchElementException:
            return None
"""
START = "page = Page(context.driver)\n"
LOOP = "for title in page.titles():\n    if title == wanted:\n        found = {}\nassert found"
SHOWN = {"steps": "Then a price is shown", "pattern": "a price is shown"}


@pytest.mark.parametrize("step", [{}, SHOWN])
@pytest.mark.parametrize(
    ("body", "lookup"),
    [
        ("assert context.driver.find_element(By.ID, 'price').text is not None", "price(context)"),
        ("assert page.text('price') is not None", "price(context)"),
        ("assert page.waited() is not None", "page.waited()"),
        ("seen = price(context)\nassert seen is not None", "price(context)"),
        ("assert price(context).find('7') != None", "price(context)"),
        ("assert price(context).find('7') >= -1", "price(context)"),
        ("assert isinstance(price(context) == '7', bool)", "price(context)"),
    ],
)
def test_an_assertion_in_which_only_a_lookup_can_fail_counts_as_that_lookup(body, lookup, step):
    assert verdict(START + body, beside=PAGE, **step) == verdict(START + lookup, beside=PAGE, **step) != "blind"


@pytest.mark.parametrize(
    "body",
    [
        "assert page.titles() is not None",
        "text = price(context)\nassert text.find(wanted) != None",
        "text = price(context)\nassert text.find(wanted) >= -1",
        "text = price(context)\nassert text != '7' or text != '8'",
        "text = price(context)\nassert isinstance(text == wanted, bool)",
        "found = True\n" + LOOP.format(True),
    ],
)
def test_an_assertion_that_holds_for_every_value_is_blind(body):
    assert verdict(START + body, beside=PAGE) == "blind"


@pytest.mark.parametrize(
    "body",
    [
        "assert el(context, 'price').get_attribute('required') is not None",
        "assert page.optional() is not None",
        "assert page.some_titles() is not None",
        "assert page.find(wanted) is not None",
        "assert Soup(context.driver.page_source).find('b') is not None",
        "seen = None\nif rows(context):\n    seen = price(context)\nassert seen is not None",
        "assert price(context).find(wanted) > -1",
        "text = price(context)\nassert text != '8' or text != '8'",
        "text = price(context)\nassert text != '8' and text != '9'",
        "found = False\n" + LOOP.format(True),
        "found = True\n" + LOOP.format(False),
        LOOP.format(True),
    ],
)
def test_a_like_assertion_that_can_fail_is_a_check(body):
    found = faults(START + body, beside=f"from bs4 import BeautifulSoup as Soup\n{PAGE}", **SHOWN)
    assert not found & {"no_oracle", "constant_assertion", "nothing_checked"}


def test_accepting_an_alert_checks_that_one_is_shown():
    accept = "context.driver.switch_to.alert.accept()"
    step = {"steps": "Then an alert is shown", "pattern": "an alert is shown"}
    assert "no_oracle" not in faults(accept, **step)
    assert "no_oracle" in faults(f"try:\n    {accept}\nexcept Exception:\n    pass", **step)
    assert "no_oracle" in faults(accept)
