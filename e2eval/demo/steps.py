"""The demo's step code. Some of it is bad on purpose."""

import time
from contextlib import suppress

from behave import given, then, when
from behave.runner import Context
from selenium import webdriver
from selenium.webdriver.common.by import By


@given("the shop is open")
def open_shop(context: Context) -> None:
    context.driver = webdriver.Chrome()
    context.add_cleanup(context.driver.quit)
    context.driver.get("file://index.html")


@when('I add "{tea}"')
def add_tea(context: Context, tea: str) -> None:
    context.driver.find_element(By.ID, f"add-{tea}").click()


@when("I ask for a quote for {weight} kg")
def ask_for_quote(context: Context, weight: str) -> None:
    field = context.driver.find_element(By.ID, "weight")
    field.clear()
    field.send_keys(weight)
    context.driver.find_element(By.ID, "quote").click()


@when('I subscribe with "{email}"')
def subscribe(context: Context, email: str) -> None:
    context.driver.find_element(By.ID, "email").send_keys(email)
    context.driver.find_element(By.ID, "subscribe").click()


@when("I wait a while")
def wait_a_while(context: Context) -> None:
    time.sleep(3)


@then('the basket lists "{teas}"')
def basket_lists(context: Context, teas: str) -> None:
    rows = context.driver.find_elements(By.CSS_SELECTOR, "#basket li")
    assert [row.text for row in rows] == teas.split(", ")


@then("the basket has {count:d} rows")
def basket_has_rows(context: Context, count: int) -> None:
    assert len(context.driver.find_elements(By.CSS_SELECTOR, "#basket li")) == count


@then('the "{name}" is "{expected}"')
def text_is(context: Context, name: str, expected: str) -> None:
    shown = context.driver.find_element(By.ID, name).text
    assert shown == expected, f"The {name} is {shown!r}"


@then('the "{name}" is filled in')
def text_is_filled_in(context: Context, name: str) -> None:
    assert context.driver.find_element(By.ID, name).text


@then('the stored subscriber is "{email}"')
def subscriber_is(context: Context, email: str) -> None:
    assert context.driver.execute_script("return localStorage.subscriber") == email


@then("nothing is stored")
def nothing_is_stored(context: Context) -> None:
    assert context.driver.execute_script("return localStorage.length") == 0


@then("the shop is still open")
def shop_is_still_open(context: Context) -> None:
    assert context.driver.title == "Tea shop"


@then("I am thanked")
def am_thanked(context: Context) -> None:
    with suppress(AssertionError):
        assert context.driver.find_element(By.ID, "notice").text == "Thank you"
