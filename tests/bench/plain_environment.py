"""Behave's `environment.py` for the yardstick: a headless, offline Chromium with e2eval's random numbers."""

import itertools
import os
import shutil
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

FLAGS = (
    "--headless=new --disable-gpu --disable-quic --no-first-run --disable-sync --disable-background-networking "
    "--disable-component-update --window-size=1280,900 --screen-info={1280x900}"
)
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"
documents, drivers = itertools.count(), []


class Chrome(webdriver.Chrome):
    def __init__(self, *_args, **_kwargs):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in [*FLAGS.split(), LOOPBACK_ONLY, *["--no-sandbox"] * (os.geteuid() == 0)]:
            options.add_argument(flag)
        super().__init__(options=options, service=Service(shutil.which("chromedriver")))
        next(documents)  # its blank page
        drivers.append(self)

    def execute(self, command, params=None):
        if command in ("get", "refresh"):
            seeded = Path(os.environ["RANDOM_JS"]).read_text().replace("__e2eval.settings.seed", str(next(documents)))
            self.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": seeded})
        return super().execute(command, params)


webdriver.Chrome = Chrome


def after_all(context):
    if drivers:  # else Chrome never started
        Path(os.environ["TMPDIR"], "outcome").write_text("failed" if context.failed else "passed")
    for driver in drivers:
        if driver.service.process.poll() is None:
            driver.quit()
