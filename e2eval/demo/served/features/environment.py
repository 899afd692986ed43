"""Gives each scenario a browser."""

from behave.model import Scenario
from behave.runner import Context
from selenium import webdriver


def before_scenario(context: Context, scenario: Scenario) -> None:
    options = webdriver.ChromeOptions()
    options.add_argument("--headless=new")
    context.driver = webdriver.Chrome(options=options)
    context.add_cleanup(context.driver.quit)
