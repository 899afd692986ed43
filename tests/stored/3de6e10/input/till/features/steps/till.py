from behave import given, then, when

@given("the page")
def page(context):
    context.driver.get("http://127.0.0.1:8123/")

@when("I add a tea")
def add(context):
    context.driver.find_element("id", "add").click()

@then('the total is "{total}"')
def total(context, total):
    assert context.driver.find_element("id", "total").text == total
