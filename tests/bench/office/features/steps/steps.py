import time

from behave import given, then, when
from selenium.webdriver.common.by import By
from selenium.webdriver.support import expected_conditions
from selenium.webdriver.support.ui import WebDriverWait


@given("the office is open")
def open_office(context):
    context.driver.get(f"http://127.0.0.1:5000/?desk={context.scenario.line}")
    context.driver.find_element(By.CSS_SELECTOR, "#notes li")


@when('I write "{text}"')
def write(context, text):
    context.driver.find_element(By.ID, "text").send_keys(text)


@when('I press "{name}"')
def press(context, name):
    context.driver.find_element(By.ID, name).click()


@when("I wait {seconds:g} seconds")
def wait(context, seconds):
    time.sleep(seconds)


@then('"{name}" says "{text}"')
def says(context, name, text):
    assert context.driver.find_element(By.ID, name).text == text


@then('"{name}" comes to say "{text}"')
def comes_to_say(context, name, text):
    WebDriverWait(context.driver, 5).until(expected_conditions.text_to_be_present_in_element((By.ID, name), text))


@then('the last note is "{text}"')
def last_note(context, text):
    assert context.driver.find_elements(By.CSS_SELECTOR, "#notes li")[-1].text == text
