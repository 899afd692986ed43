import json

from e2eval import evaluate
from e2eval.settings import Settings
from e2eval.studies.grade import grading_parts
from tests.browsing import read_on_a_phone
from tests.forking import run_forked
from tests.support import case, write_files, write_project

PAGE = "<button id=add onclick='total.textContent = 5 + 7'>Add</button><p id=total>0</p><img id=logo src=logo.svg>"
LOGO = "<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'/>"
ADDS = case(when="el('add').click(); time.sleep(100)", then="assert el('total').text == '12'")
HAS_A_LOGO = case(then="assert js('logo.naturalWidth') == 9")
OPENS = case(then="assert el('add')")


def test_figures_trust_and_missing_applications(tmp_path):
    write_project(
        tmp_path / "root/shop", {"1": [ADDS, OPENS], "2": [HAS_A_LOGO]}, {"index.html": PAGE, "logo.svg": LOGO}
    )
    write_project(tmp_path / "root/lost", {"1": [OPENS]}, {"index.html": PAGE})
    write_files(tmp_path, {"good/shop/index.html": PAGE, "bad/shop/index.html": PAGE.replace("5 + 7", "5")})
    evaluate(
        tmp_path / "root",
        output=tmp_path / "ref",
        offline=True,
        runner_timeout=200,
        mutation_operators="arithmetic",
        coverage=False,
        workers=1,
    )

    def grade(*flags):
        done = run_forked(
            "e2eval", "grade", *flags, "--e2edev-root", "root", "--runner-timeout", 200, "--workers", 1, cwd=tmp_path
        )
        assert done.returncode == 0, done.stderr
        return json.loads((tmp_path / "reports/grade/grade.json").read_text()), done.stdout

    found, said = grade("bad", "good", "--official", "--reference", "ref")
    assert [round(found[name], 3) for name in ("req_accuracy", "test_case_accuracy", "final_score")] == [
        0.5,
        0.667,
        0.567,
    ]
    assert [(e["name"], e["trustworthy"]["final_score"]) for e in found["leaderboard"]] == [("good", 1), ("bad", 0)]
    assert "left out: lost" in said and "too few to tell" in said
    assert {"good", "bad"} <= set(read_on_a_phone(tmp_path / "reports/grade/grade.html")[0].split())

    found, said = grade("good")
    assert (found["final_score"], "scored zero: lost" in said) == (0.5, True)
    assert grade("bad", "--max-time", 0)[0]["final_score"] is None


def test_the_official_way_shortens_sleeps(tmp_path):
    write_project(tmp_path / "root/shop", {"1": [ADDS]}, {"index.html": PAGE})
    write_files(tmp_path, {"good/shop/index.html": PAGE})
    settings = Settings(e2edev_root=tmp_path / "root", output=tmp_path / "out", dry_run=True)
    for official in (False, True):
        parts, _ = grading_parts({"good": tmp_path / "good"}, settings, None, official=official)
        code = "".join(parts["good"].inventory.tests[0].project.files.values())
        assert ("time.sleep(100)" in code) is not official
