"""Which of Node.js's timers keep a hopeless wait from ending."""

import subprocess
from pathlib import Path

import pytest

import sandbox

GIVE_UP = Path(sandbox.__file__).parent / "drivers/playwright/give_up.cjs"
LIBRARY = """
class {name} {{
  tick() {{ setTimeout(() => this.tick(), 35); }}
}}
new {name}().tick();
setTimeout(() => {{ console.log("given up"); process.exit(); }}, 60000);
process.emit("SIGURG");
setImmediate(() => {{ console.log("still waiting"); process.exit(); }});
"""


@pytest.mark.parametrize(("name", "outcome"), [("FrameThrottler", "given up"), ("Poller", "still waiting")])
def test_only_the_timer_that_paces_a_video_is_overlooked(tmp_path, name, outcome):
    file = tmp_path / "playwright-core/lib/timers.cjs"
    file.parent.mkdir(parents=True)
    file.write_text(LIBRARY.format(name=name))
    said = subprocess.run(["node", "--require", GIVE_UP, file], capture_output=True, text=True, check=True).stdout
    assert said.strip() == outcome
