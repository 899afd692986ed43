"""The Python that step code finds itself in: its search path and its variables."""

from e2eval.diagnosing import diagnose
from e2eval.settings import Settings
from tests.support import feature, write_files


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
