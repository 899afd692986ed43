"""The shop's step code. Some of its checks are loose on purpose."""

from behave import given, then, when
from behave.runner import Context
from selenium.webdriver.common.by import By
from selenium.webdriver.support import expected_conditions
from selenium.webdriver.support.wait import WebDriverWait

SHOP_URL = "http://127.0.0.1:8000/"


def wait_for_the_server(context: Context) -> None:
    is_idle = expected_conditions.presence_of_element_located((By.CSS_SELECTOR, "[aria-busy=false]"))
    WebDriverWait(context.driver, 10, poll_frequency=0.05).until(is_idle)


def press(context: Context, button: str) -> None:
    context.driver.find_element(By.ID, button).click()
    wait_for_the_server(context)


def read_total(context: Context) -> float:
    return float(context.driver.find_element(By.ID, "total").text.removeprefix("£"))


@given("the shop is open")
def open_shop(context: Context) -> None:
    context.driver.get(SHOP_URL)
    wait_for_the_server(context)


@given('the basket holds "{products}"')
def fill_basket(context: Context, products: str) -> None:
    for product in products.split(", "):
        add_product(context, product)


@when('I add "{product}"')
def add_product(context: Context, product: str) -> None:
    press(context, f"add-{product.lower()}")


@when('I apply the code "{code}"')
def apply_code(context: Context, code: str) -> None:
    context.total_before = read_total(context)
    context.driver.find_element(By.ID, "code").send_keys(code)
    press(context, "apply")


@when("I place the order")
def place_order(context: Context) -> None:
    press(context, "order")


@then('the basket lists "{products}"')
def basket_lists(context: Context, products: str) -> None:
    rows = context.driver.find_elements(By.CSS_SELECTOR, "#basket li")
    assert [row.text for row in rows] == products.split(", ")


@then('the total shows "{amount}"')
def total_shows(context: Context, amount: str) -> None:
    assert context.driver.find_element(By.ID, "total").text == amount


@then("the total goes down")
def total_goes_down(context: Context) -> None:
    assert read_total(context) < context.total_before


@then('the notice says "{text}"')
def notice_says(context: Context, text: str) -> None:
    assert context.driver.find_element(By.ID, "notice").text == text


@then("a notice is displayed")
def notice_is_displayed(context: Context) -> None:
    assert context.driver.find_element(By.ID, "notice").is_displayed()
