import json

from tests.browsing import read_on_a_phone
from tests.forking import run_forked
from tests.judges.conftest import agent_of, completion, opinion
from tests.support import case, write_files, write_project


def write_arm(folder, then):
    cases = {str(n): [case(when=f"el('add{n}').click()  # by {folder.name}", then=then)] for n in range(8)}
    write_project(
        folder / "shop", cases, {"index.html": "<p>"}, description="When I act and check, it raises the total."
    )


def study(tmp_path, *flags):
    for name, then in {"own": "assert el('total').text == '32'", "weak": "pass"}.items():
        write_arm(tmp_path / name, then)
    done = run_forked(
        "e2eval", "study", "own", "twin=own", "weak", "--e2edev-root", "own", "--mode", "basic", *flags, cwd=tmp_path
    )
    assert done.returncode == 0, done.stderr
    return json.loads((tmp_path / "reports/study/study.json").read_text()), done.stdout


def test_a_weakened_copy_differs_and_an_identical_one_does_not(tmp_path):
    found, said = study(tmp_path)
    twin, weak, _ = (contrast["differences"] for contrast in found["contrasts"])

    assert (twin["quality"]["points"], twin["quality"]["is_significant"]) == (0, False)
    assert weak["quality"]["interval"][1] < 0 and weak["quality"]["is_significant"]
    assert [arm["means"]["alignment"]["value"] == 100 for arm in found["arms"]] == [True, True, False]
    assert "within the noise" in said and "a real difference" in said
    assert "a real difference" in read_on_a_phone(tmp_path / "reports/study/study.html")[0]


def test_the_pairwise_judge_is_blind_and_sees_both_orders(tmp_path, model):
    def prefer_assertions(request):
        if not agent_of(request).startswith("which"):
            return completion(opinion(request))
        asserts = ["assert " in side for side in request["messages"][1]["content"].split("source=")[1:]]
        return completion({"reasoning": "SCRIPTED", "choice": "tie" if all(asserts) else "AB"[asserts[1]]})

    model.reply = prefer_assertions
    found, _ = study(tmp_path, "--live", "--base-url", model.url)
    shown = [request["messages"][1]["content"] for request in model.requests if agent_of(request) == "which_is_better"]

    assert [(c["win_rate"] and c["win_rate"]["value"], c["ties"]) for c in found["contrasts"]] == [
        (None, 8),
        (0, 0),
        (0, 0),
    ]
    assert [arm["told_from_reference"]["value"] for arm in found["arms"]] == [50, 50, 100]
    assert not any(name in text for text in shown for name in ("weak", "twin", "by own"))
    assert {"assert " in text.split("source=")[1] for text in shown} == {True, False}
    assert sum(agent_of(request) == "requirement" for request in model.requests) == 1


def test_task_folders_hold_no_test_and_no_history(tmp_path):
    write_arm(tmp_path / "root", "assert el('secret')")
    leftovers = {".git/HEAD": "secret", "features/steps/s.py": "secret", "notes.json": '{"step_code": "secret"}'}
    write_files(tmp_path / "root/shop/source_projcet", leftovers)

    assert run_forked("e2eval", "study", "prepare", "root", cwd=tmp_path).returncode == 0
    files = {file.name: file.read_text() for file in (tmp_path / "tasks/shop").rglob("*") if file.is_file()}
    assert sorted(files) == ["index.html", "requirment_with_tests.json"]
    assert "raises the total" in files["requirment_with_tests.json"] and "secret" not in str(files)

    (tmp_path / "tasks/shop/requirment_with_tests.json").write_text("A writer's tests.")
    assert run_forked("e2eval", "study", "prepare", "root", cwd=tmp_path).returncode == 2


def test_code_that_does_not_load_counts_as_zero_and_stray_ids_are_named(tmp_path):
    write_arm(tmp_path / "junk", "def (:")
    write_project(tmp_path / "junk/Other", {"1": [case()]})
    write_arm(tmp_path / "own", "pass")
    done = run_forked("e2eval", "study", "own", "junk", "--mode", "basic", cwd=tmp_path)
    assert "junk, 8 tests: quality 0.0" in done.stdout and "Other::1: left out" in done.stdout
