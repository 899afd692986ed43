"""Generates Behave projects that are large in one way each."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

FEATURE = """Feature: Cart {0}
  A shopper can add an item to the cart. The total then shows the price of the item.
"""
SCENARIO = """
  Scenario: Adding item {0}
    Given the shop is open
    When I add "item {0}" to the cart
    Then the total shows "{0}.00"
"""
OUTLINE = """
  Scenario Outline: Adding an item
    Given the shop is open
    When I add "<item>" to the cart
    Then the total shows "<total>"

    Examples:
      | item | total |
"""
OWN_SCENARIO = """
  Scenario: Adding item {0}
    Given the shop is open
    When I add "tea" from shelf {0} to the cart
    Then the total of shelf {0} shows "{0}.00"
"""
HOOKS = """from selenium import webdriver

def before_scenario(context, scenario):
    context.driver = webdriver.Chrome()

def after_scenario(context, scenario):
    context.driver.quit()
"""
IMPORTS = """from behave import given, then, when
from selenium.webdriver.common.by import By
"""
SHARED_STEPS = """
@given("the shop is open")
def open_shop(context):
    context.driver.get("http://localhost:8000/")

@when('I add "{item}" to the cart')
def add(context, item):
    context.driver.find_element(By.ID, "item").send_keys(item)
    context.driver.find_element(By.ID, "add").click()

@then('the total shows "{total}"')
def check_total(context, total):
    assert context.driver.find_element(By.ID, "total").text == total
"""
OWN_STEPS = """
@when('I add "{{item}}" from shelf {0} to the cart')
def add_{0}(context, item):
    Shelf{0}(context.driver).add(item)

@then('the total of shelf {0} shows "{{total}}"')
def check_{0}(context, total):
    assert Shelf{0}(context.driver).total() == total
"""
PAGE_OBJECT = """
class Shelf{0}:
    ITEM = (By.ID, "item-{0}")
    TOTAL = (By.ID, "total-{0}")

    def __init__(self, driver):
        self.driver = driver

    def add(self, item):
        self.driver.find_element(*self.ITEM).send_keys(item)
        self.driver.find_element(By.ID, "add").click()

    def total(self):
        return self.driver.find_element(*self.TOTAL).text
"""
UNUSED_STEP = """
@when('I pick "{{item}}" from shelf {0}')
def pick_{0}(context, item):
    context.driver.find_element(By.ID, "shelf-{0}").send_keys(item)
"""

Files = dict[str, str]


def _each(template: str, numbers: Iterable[int]) -> str:
    return "".join(template.format(number) for number in numbers)


def scenarios(size: int) -> Files:
    return {"cart.feature": FEATURE.format(0) + _each(SCENARIO, range(size))}


def rows(size: int) -> Files:
    return {"cart.feature": FEATURE.format(0) + OUTLINE + _each("      | item {0} | {0}.00 |\n", range(size))}


def definitions(size: int) -> Files:
    return scenarios(20) | {"steps/picking.py": IMPORTS + _each(UNUSED_STEP, range(size))}


def own_steps(size: int, in_a_file: int | None = None) -> Files:
    """Gives each scenario two steps and a page object of its own. Without `in_a_file`, each kind has one file."""
    in_a_file = in_a_file or size
    files = {}
    for first in range(0, size, in_a_file):
        numbers = range(first, min(size, first + in_a_file))
        imports = IMPORTS + _each(f"from pages.shelves_{first} import Shelf{{0}}\n", numbers)
        files[f"shelves_{first}.feature"] = FEATURE.format(first) + _each(OWN_SCENARIO, numbers)
        files[f"steps/shelves_{first}_steps.py"] = imports + _each(OWN_STEPS, numbers)
        files[f"pages/shelves_{first}.py"] = IMPORTS + _each(PAGE_OBJECT, numbers)
    return files


SHAPES: dict[str, Callable[[int], Files]] = {
    "scenarios": scenarios,
    "big-files": own_steps,
    "many-files": partial(own_steps, in_a_file=10),
    "rows": rows,
    "definitions": definitions,
}


def write_project(folder: Path, shape: str, size: int) -> Path:
    files = {"environment.py": HOOKS, "steps/shop.py": IMPORTS + SHARED_STEPS} | SHAPES[shape](size)
    for name, text in files.items():
        file = folder / "features" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    return folder
