from behave import given, when


@given("the shop is open")
def open_shop(context):
    context.shop.open()
    context.shop.wait_for_the_cart()


@when('the customer adds {count:d} of "{product}"')
def add_product(context, count, product):
    for _ in range(count):
        context.shop.add(product)


@when('the customer applies the coupon "{coupon}"')
def apply_coupon(context, coupon):
    context.shop.apply(coupon)
