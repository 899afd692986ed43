"""The shop's prices and routes. `python -m shop.server 8000` starts it."""

import sys
from dataclasses import dataclass, field
from decimal import Decimal

from .web import App, Json


@dataclass
class Product:
    name: str
    price: Decimal
    is_tea: bool


@dataclass
class Basket:
    products: list[Product] = field(default_factory=list)
    has_code: bool = False


CATALOGUE = (
    Product("Assam", Decimal("8.00"), is_tea=True),
    Product("Sencha", Decimal("12.00"), is_tea=True),
    Product("Teapot", Decimal("30.00"), is_tea=False),
)

app = App(new_session=Basket)


def discount(basket: Basket) -> Decimal:
    """The code takes a tenth off tea, and nothing off teaware."""
    if not basket.has_code:
        return Decimal()
    tea = sum(product.price for product in basket.products if product.is_tea)
    return Decimal(tea) / 10


def pounds(amount: Decimal) -> str:
    return f"£{amount:.2f}"


def page(basket: Basket, notice: str) -> Json:
    subtotal = sum(product.price for product in basket.products)
    return {
        "products": [product.name for product in basket.products],
        "total": pounds(subtotal - discount(basket)),
        "notice": notice,
    }


@app.get("/api/basket")
def show_basket(basket: Basket) -> Json:
    return page(basket, "")


@app.post("/api/basket")
def add_product(basket: Basket, name: str) -> Json:
    by_name = {product.name: product for product in CATALOGUE}
    basket.products.append(by_name[name])
    return page(basket, f"{name} added")


@app.post("/api/code")
def apply_code(basket: Basket, code: str) -> Json:
    if code != "TEA10":
        return page(basket, "Unknown code")
    basket.has_code = True
    return page(basket, "Code applied")


@app.post("/api/order")
def place_order(basket: Basket) -> Json:
    basket.products.clear()
    basket.has_code = False
    return page(basket, "Thank you for your order")


@app.get("/api/delivery")
def delivery_time(basket: Basket) -> Json:
    return page(basket, "Delivery takes two working days")


if __name__ == "__main__":
    app.serve(int(sys.argv[1]))
