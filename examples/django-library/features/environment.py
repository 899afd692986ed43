from splinter import Browser
from splinter.driver.webdriver.chrome import Options


def before_scenario(context, scenario):
    options = Options()
    options.add_argument("--no-sandbox")
    context.browser = Browser("chrome", headless=True, options=options, wait_time=1)


def after_scenario(context, scenario):
    context.browser.quit()
