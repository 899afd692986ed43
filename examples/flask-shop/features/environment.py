import os

from behave import fixture, use_fixture
from pages import LoginPage, ShopPage
from selenium import webdriver

BASE_URL = os.environ.get("BASE_URL", "http://127.0.0.1:5000")


@fixture
def chrome(context):
    options = webdriver.ChromeOptions()
    options.add_argument("--headless=new")
    options.add_argument("--no-sandbox")
    context.driver = webdriver.Chrome(options=options)
    yield context.driver
    context.driver.quit()


def before_all(context):
    use_fixture(chrome, context)
    context.shop = ShopPage(context.driver, BASE_URL)
    LoginPage(context.driver, BASE_URL).log_in("Ada", "tea")


def after_scenario(context, scenario):
    context.driver.execute_async_script("fetch('/api/cart', {method: 'DELETE'}).finally(arguments[0])")
