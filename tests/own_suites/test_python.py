"""The Python that step code finds itself in: its search path and its variables."""

import subprocess
import sys
from pathlib import Path

import e2eval
from e2eval.project.diagnosis import diagnose
from e2eval.settings import Settings
from tests.support import feature, run_command, write_files


def test_a_python_path_leads_into_the_copy_and_beside_the_project_on_both_engines(scored, tmp_path):
    write_files(tmp_path / "common", {"tariffs.py": "VAT = 19"})
    variables = [f"PYTHONPATH=lib:../common:{tmp_path}/shop/tools", "PYTHONUTF8=1"]
    _, tests = scored(
        {
            "lib/prices.py": "TEA = 3",
            "tools/rounding.py": "",
            "features/environment.py": "",
            "features/f.feature": feature("Then the modules are found"),
            "features/steps/more.py": """
                import pathlib, sys
                import prices, rounding, tariffs

                @then("the modules are found")
                def found(context):
                    assert (prices.TEA, tariffs.VAT, sys.flags.utf8_mode) == (3, 19, 1)
                    assert pathlib.Path(prices.__file__) == pathlib.Path.cwd() / "lib/prices.py"
                    assert pathlib.Path(rounding.__file__) == pathlib.Path.cwd() / "tools/rounding.py"
            """,
        },
        app_command=None,
        mode="full",
        env=variables,
        stability_runs=2,
    )
    assert tests["one"].runtime.engine == "fast"
    assert [attempt.status for attempt in tests["one"].stability.attempts] == ["pass", "pass"]

    def interpreter(env):
        settings = Settings(input=tmp_path / "shop", offline=True, env=env)
        return next(found for found in diagnose(settings) if found.subject == "Interpreter")

    assert interpreter(variables).is_well
    assert "imports tariffs" in interpreter([]).text


def test_a_project_keeps_its_own_modules_that_have_our_names(project, tmp_path):
    # Beside this interpreter's own install, a second as a wheel leaves it: among other packages.
    installed = write_files(tmp_path / "installed", {"e2eval-1.dist-info/METADATA": "Name: e2eval", "other.py": ""})
    for name in ("actors", "bus", "sandbox", "scoring"):
        (installed / name).symlink_to(Path(e2eval.__file__).parents[1] / name)
    folder = project(
        {
            "actors/__init__.py": "LEAD = 'Ada'",
            "bus.py": "LINE = 12",
            "scoring/rules.py": "BEST = 10",
            "tests/pages.py": "",
            "serve.py": """
                import http.server, sys
                import scoring.rules

                http.server.test(port=int(sys.argv[1]), bind="127.0.0.1")
            """,
            "features/environment.py": "",
            "features/f.feature": feature("Then the modules are the project's"),
            "features/steps/more.py": """
                import importlib.util
                import actors, bus, other, scoring.rules, tests.pages

                @then("the modules are the project's")
                def own(context):
                    assert (actors.LEAD, bus.LINE, scoring.rules.BEST) == ("Ada", 12, 10)
                    assert not any(map(importlib.util.find_spec, ("sandbox", "e2eval")))
            """,
        }
    )
    flags = ["--app-command", "python serve.py {port}", "--env", f"PYTHONPATH={installed}", "--confine", "off"]
    flags += ["--no-mutation", "--no-coverage", "--stability-runs", "2", "--workers", "1", "--output", tmp_path / "out"]
    done = run_command("python", "-m", "e2eval", "run", ".", *flags, cwd=folder)

    assert done.returncode == 0, done.stderr
    (test,) = e2eval.load_evaluation(tmp_path / "out").tests
    assert [attempt.status for attempt in test.stability.attempts] == ["pass", "pass"], test.runtime
    assert run_command("e2eval", "--version", cwd=folder, env={"PYTHONPATH": "."}).returncode == 0
    too_late = subprocess.run([sys.executable, "-c", "import bus, e2eval"], cwd=folder, capture_output=True, text=True)
    assert "Run the `e2eval` command instead" in too_late.stderr
