"""The fast engine's browser and driver, which outlive many jobs."""

import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp
from typing import Any
from urllib.request import Request

from selenium.webdriver import ChromeOptions, Remote
from selenium.webdriver.common.utils import free_port, is_connectable

from .flags import arguments
from .network import fetch
from .processes import OWN_GROUP, end_group
from .protocol import Chrome
from .tab import ELEMENT_ID

# chromedriver passes these to a browser that it starts itself, and pages can tell.
LIKE_CHROMEDRIVER = [
    "--allow-pre-commit-input",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-default-apps",
    "--disable-hang-monitor",
    "--disable-popup-blocking",
    "--disable-prompt-on-repost",
    "--enable-automation",
    "--password-store=basic",
    "--test-type=webdriver",
    "--use-mock-keychain",
]
# Without the last three, one renderer serves load after load; starting one costs as much as a short test.
DISABLED_FEATURES = (
    "IgnoreDuplicateNavs,Prewarm,SpareRendererForSitePerProcess,RenderDocument,ProactivelySwapBrowsingInstance"
)
LEAN = [
    "--no-startup-window",
    f"--disable-features={DISABLED_FEATURES}",
    "--enable-features=NetworkServiceInProcess2",
    "--in-process-gpu",
]
START_SECONDS = 60


@dataclass(frozen=True)
class WarmAddresses:
    debugger: str
    socket_url: str
    driver_port: int
    capabilities: dict[str, Any]
    has_known_ids: bool
    """chromedriver names elements as `tab.py` does."""
    defers_sessions: bool = True


class WarmBrowser:
    def __init__(self, chrome: Chrome, folder: Path) -> None:
        self._chrome, self._folder = chrome, folder
        self._processes: list[subprocess.Popen[bytes]] = []
        self._addresses: WarmAddresses | None = None
        self._profile: Path | None = None

    def addresses(self) -> WarmAddresses:
        """Starts the two if they are not running. Raises OSError or WebDriverException if they will not."""
        if self._addresses is None or any(process.poll() is not None for process in self._processes):
            self.stop()
            self._addresses = self._start()
        return self._addresses

    def answers(self) -> bool:
        """Whether both are still alive and well. A page that spins leaves them so."""
        assert self._addresses
        try:
            for url in (f"{self._addresses.debugger}/json/version", f"127.0.0.1:{self._addresses.driver_port}/status"):
                fetch(f"http://{url}").close()
        except OSError:
            return False
        return True

    def stop(self) -> None:
        self._addresses = None
        while self._processes:
            process = self._processes.pop()
            end_group(process.pid)
            process.wait()
        if self._profile:
            shutil.rmtree(self._profile, ignore_errors=True)

    def _start(self) -> WarmAddresses:
        profile = self._profile = Path(mkdtemp(dir=self._folder))
        binary = self._chrome["shell"] or self._chrome["binary"]
        own = [*LIKE_CHROMEDRIVER, *LEAN, "--remote-debugging-port=0", f"--user-data-dir={profile}"]
        browser = subprocess.Popen([binary, *arguments(self._chrome, own)], **OWN_GROUP)
        self._processes.append(browser)
        port = free_port()
        self._processes.append(subprocess.Popen([self._chrome["driver"], f"--port={port}"], **OWN_GROUP))

        announcement, deadline = profile / "DevToolsActivePort", time.monotonic() + START_SECONDS
        while all(process.poll() is None for process in self._processes) and time.monotonic() < deadline:
            if announcement.exists() and len(lines := announcement.read_text().split()) == 2 and is_connectable(port):
                return self._try_a_session(f"127.0.0.1:{lines[0]}", lines[1], port)
            time.sleep(0.02)
        raise OSError(f"{binary} or its driver did not start")

    def _try_a_session(self, debugger: str, socket_path: str, driver_port: int) -> WarmAddresses:
        fetch(Request(f"http://{debugger}/json/new", method="PUT")).close()
        options = ChromeOptions()
        options.debugger_address = debugger
        with Remote(f"http://127.0.0.1:{driver_port}", options=options) as driver:
            has_known_ids = bool(ELEMENT_ID.fullmatch(driver.find_element("tag name", "html").id))
            driver.close()
        return WarmAddresses(debugger, f"ws://{debugger}{socket_path}", driver_port, driver.caps, has_known_ids)
