"""A plugin for the plain way. It gives Playwright and Selenium the installed Chromium, which may run as root."""

import shutil
from contextlib import suppress

with suppress(ImportError):
    from playwright import async_api, sync_api

    def with_the_installed_shell(launch):
        shell = shutil.which("chromium-headless-shell")
        return lambda self, **options: launch(self, **options | {"executable_path": shell})

    for api in (async_api, sync_api):
        api.BrowserType.launch = with_the_installed_shell(api.BrowserType.launch)

with suppress(ImportError):
    from selenium import webdriver

    real_init = webdriver.Chrome.__init__

    def start(self, options=None, **_):
        options = options or webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in ("--headless", "--no-sandbox", "--window-size=1280,900"):
            options.add_argument(flag)
        real_init(self, options=options, service=webdriver.ChromeService(shutil.which("chromedriver")))

    webdriver.Chrome.__init__ = start
