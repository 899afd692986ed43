from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait


class Page:
    PATH = "/"

    def __init__(self, driver, base_url):
        self.driver = driver
        self.base_url = base_url

    def open(self):
        self.driver.get(self.base_url + self.PATH)

    def wait_until(self, condition):
        WebDriverWait(self.driver, 5, poll_frequency=0.05).until(condition)


class LoginPage(Page):
    PATH = "/login"

    def log_in(self, name, password):
        self.open()
        self.driver.find_element(By.NAME, "name").send_keys(name)
        self.driver.find_element(By.NAME, "password").send_keys(password)
        self.driver.find_element(By.TAG_NAME, "button").click()
        self.wait_until(lambda driver: not driver.current_url.endswith(self.PATH))


class ShopPage(Page):
    BUSY = (By.CSS_SELECTOR, "[aria-busy=true]")
    LINES = (By.CSS_SELECTOR, "#cart li")
    MESSAGE = (By.ID, "message")
    TOTAL = (By.ID, "total")

    def wait_for_the_cart(self):
        self.wait_until(lambda driver: not driver.find_elements(*self.BUSY))

    def add(self, product):
        self.driver.find_element(By.CSS_SELECTOR, f"[data-product={product}]").click()
        self.wait_for_the_cart()

    def apply(self, coupon):
        self.driver.find_element(By.ID, "coupon").send_keys(coupon)
        self.driver.find_element(By.ID, "apply").click()
        self.wait_for_the_cart()

    @property
    def lines(self):
        return [line.text for line in self.driver.find_elements(*self.LINES)]

    @property
    def message(self):
        return self.driver.find_element(*self.MESSAGE).text

    @property
    def total(self):
        return self.driver.find_element(*self.TOTAL).text
