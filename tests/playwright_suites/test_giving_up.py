"""When a hopeless wait ends under older versions of Playwright, whose ways a script plays here."""

import subprocess
from pathlib import Path

import pytest

import sandbox

GIVE_UP = Path(sandbox.__file__).parent / "drivers/playwright/give_up.cjs"
WAIT = """
setTimeout(() => {{ console.log("given up"); process.exit(); }}, 60000);
{}
setImmediate(() => {{ console.log("still waiting"); process.exit(); }});
"""
TICKING = "new class {} {{ tick() {{ setTimeout(() => this.tick(), 35); }} }}().tick(); process.emit('SIGURG');"
PAUSE = "JSON.stringify({method: 'Runtime.callFunctionOn', params: 'new Promise((f) => setTimeout(f, timeout2))'});"
SIGNAL = "process.emit('SIGUSR2');"


@pytest.mark.parametrize(
    ("code", "outcome"),
    [
        (TICKING.format("FrameThrottler"), "given up"),
        (TICKING.format("Poller"), "still waiting"),
        (SIGNAL + PAUSE * 3, "given up"),
        (PAUSE + SIGNAL + PAUSE * 2, "still waiting"),
    ],
)
def test_a_wait_ends_once_its_tries_have_failed_and_no_timer_matters(tmp_path, code, outcome):
    file = tmp_path / "playwright-core/lib/timers.cjs"
    file.parent.mkdir(parents=True)
    file.write_text(WAIT.format(code))
    said = subprocess.run(["node", "--require", GIVE_UP, file], capture_output=True, text=True, check=True).stdout
    assert said.strip() == outcome
