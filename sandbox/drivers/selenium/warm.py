"""Keeps the fast engine's browser and driver, which outlive many jobs."""

import os
import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp
from typing import Any
from urllib.request import Request

from ...browser.flags import arguments
from ...protocol import Chrome, language_variable
from ...system.network import fetch, free_port, status_of
from ...system.processes import OWN_GROUP, end_group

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
# With the first, a page's tasks wait for a frame after each click, which a hidden page does for 50 ms in vain.
DISABLED_FEATURES = (
    "DeferRendererTasksAfterInput,IgnoreDuplicateNavs,Prewarm,"
    "SpareRendererForSitePerProcess,RenderDocument,ProactivelySwapBrowsingInstance"
)
LEAN = [
    "--no-startup-window",
    f"--disable-features={DISABLED_FEATURES}",
    "--enable-features=NetworkServiceInProcess2",
    "--in-process-gpu",
]
START_SECONDS = 60
TOO_LATE = 75
"""A job exits with this status if it has to be run again, with its sessions started at once."""


@dataclass(frozen=True)
class WarmAddresses:
    debugger: str
    socket_url: str
    driver_port: int
    capabilities: dict[str, Any]
    has_known_ids: bool
    """This is true if chromedriver names elements as `tab.py` does."""
    defers_sessions: bool = True
    may_hide: bool = False
    """The job's pages need not be drawn; see `sandbox/browser/drawing.py`."""


class WarmBrowser:
    def __init__(self, chrome: Chrome, folder: Path) -> None:
        self.chrome = chrome
        self._folder = folder
        self._processes: list[subprocess.Popen[bytes]] = []
        self._addresses: WarmAddresses | None = None
        self._profile: Path | None = None

    def addresses(self) -> WarmAddresses:
        """Starts the browser and the driver if they are not running. Raises OSError if they will not."""
        if self._addresses is None or any(process.poll() is not None for process in self._processes):
            self.stop()
            self._addresses = self._start()
        return self._addresses

    def answers(self) -> bool:
        """Says whether the browser and the driver are still alive and well. A page that spins leaves them so."""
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
        profile = Path(mkdtemp(dir=self._folder))
        self._profile = profile
        binary = self.chrome["shell"] or self.chrome["binary"]
        own = [*LIKE_CHROMEDRIVER, *LEAN, "--remote-debugging-port=0", f"--user-data-dir={profile}"]
        variables = os.environ | language_variable(self.chrome)
        browser = subprocess.Popen([binary, *arguments(self.chrome, own)], env=variables, **OWN_GROUP)
        self._processes.append(browser)
        port = free_port()
        self._processes.append(subprocess.Popen([self.chrome["driver"], f"--port={port}"], **OWN_GROUP))

        port_file = profile / "DevToolsActivePort"
        deadline = time.monotonic() + START_SECONDS
        while all(process.poll() is None for process in self._processes) and time.monotonic() < deadline:
            lines = port_file.read_text().split() if port_file.exists() else []
            if len(lines) == 2 and status_of(f"http://127.0.0.1:{port}/status"):
                return self._try_a_session(f"127.0.0.1:{lines[0]}", lines[1], port)
            time.sleep(0.02)
        raise OSError(f"{binary} or its driver did not start")

    def _try_a_session(self, debugger: str, socket_path: str, driver_port: int) -> WarmAddresses:
        from .own_sessions import try_a_session  # a worker without Selenium imports this module too

        fetch(Request(f"http://{debugger}/json/new", method="PUT")).close()
        capabilities, has_known_ids = try_a_session(debugger, driver_port)
        return WarmAddresses(debugger, f"ws://{debugger}{socket_path}", driver_port, capabilities, has_known_ids)


class WarmBrowsers:
    """Holds the usual warm browser, and one for the latest experiment that asked for another locale or screen."""

    def __init__(self, chrome: Chrome, folder: Path) -> None:
        self._folder = folder
        self._usual = WarmBrowser(chrome, folder)
        self._other = WarmBrowser(chrome, folder)

    def started_as(self, chrome: Chrome) -> WarmBrowser:
        if chrome == self._usual.chrome:
            return self._usual
        if chrome != self._other.chrome:
            self._other.stop()
            self._other = WarmBrowser(chrome, self._folder)
        return self._other

    def stop(self) -> None:
        self._usual.stop()
        self._other.stop()
