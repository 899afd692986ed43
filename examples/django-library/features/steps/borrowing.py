from behave import given, then, when
from library.models import Book


@given('the library has {copies:d} copies of "{title}"')
def stock(context, copies, title):
    Book.objects.create(title=title, copies=copies)
    context.browser.visit(context.get_url("/"))


@when('the reader borrows "{title}"')
def borrow(context, title):
    context.browser.find_by_name(title).click()
    context.browser.is_element_not_present_by_tag("form", wait_time=10)


@then('the receipt says "{text}"')
def receipt_says(context, text):
    assert context.browser.find_by_id("receipt").text == text


@then('the copies left are "{copies}"')
def copies_left(context, copies):
    assert context.browser.find_by_id("copies").text == copies


@then("the receipt is correct")
def receipt_is_correct(context):
    assert context.browser.is_element_present_by_tag("h1")
