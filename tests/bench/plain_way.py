"""The yardstick. The edit is made on disk, Behave and Chrome start afresh, and only the seeded chance is ours."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

HERE = Path(__file__).parent
TIMEOUT = 90


def run_pair(project, record_key, mutant):
    """On the application with that entry of `mutation_results` made in it: passed, failed (in a step), or broken."""
    _, requirement, number = record_key.split("::")
    suites = json.loads((project / "requirment_with_tests.json").read_text(encoding="utf-8"))["finegrained_rewith_test"]
    case = suites[requirement]["test_cases"][int(number) - 1]
    with tempfile.TemporaryDirectory(prefix="plain", ignore_cleanup_errors=True) as name:
        app = shutil.copytree(next(project.glob("source_*")), Path(name, "app"))
        content = (app / mutant.file).read_bytes()
        (app / mutant.file).write_bytes(content[: mutant.start] + mutant.replacement.encode() + content[mutant.end :])
        entry = min(app.rglob("index.html"), key=lambda page: len(page.parts))
        (app / "features/steps").mkdir(parents=True)
        shutil.copy(HERE / "plain_environment.py", app / "features/environment.py")
        (app / "features/test.feature").write_text(case["test_case"][0], encoding="utf-8")
        code = case["step_code"].replace("file://index.html", entry.as_uri())
        (app / "features/steps/steps.py").write_text(code, encoding="utf-8")
        environment = os.environ | {
            "TMPDIR": name,
            "RANDOM_JS": str(HERE.parents[1] / "sandbox/browser/page/random.js"),
        }
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        behave = subprocess.Popen(
            [sys.executable, "-m", "behave"], cwd=app, env=environment, start_new_session=True, **quiet
        )
        with suppress(subprocess.TimeoutExpired):
            behave.wait(TIMEOUT)
        with suppress(ProcessLookupError):
            os.killpg(behave.pid, signal.SIGKILL)
        behave.wait()
        return Path(name, "outcome").read_text() if Path(name, "outcome").exists() else "broken"
