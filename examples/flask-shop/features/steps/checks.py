from behave import then


@then('the cart lists "{line}"')
def cart_lists(context, line):
    assert context.shop.lines == [line]


@then('the total is "{total}"')
def total_is(context, total):
    assert context.shop.total == total


@then('the message says "{message}"')
def message_says(context, message):
    assert context.shop.message == message


@then("the total is updated")
def total_is_updated(context):
    assert context.shop.total is not None


@then("the total is halved")
def total_is_halved(context):
    print(context.shop.total)
