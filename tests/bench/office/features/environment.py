from selenium import webdriver


def before_scenario(context, scenario):
    options = webdriver.ChromeOptions()
    for flag in ("--headless=new", "--no-sandbox", "--window-size=1400,1000", "--disable-notifications"):
        options.add_argument(flag)
    options.add_experimental_option("prefs", {"credentials_enable_service": False})
    context.driver = webdriver.Chrome(options=options)
    context.driver.implicitly_wait(3)


def after_scenario(context, scenario):
    context.driver.quit()
