"""WebTestPilot's tasks, on an application of our own."""

import pytest

from e2eval import InputError, evaluate
from tests.own_suites.conftest import STATIC_SERVER
from tests.own_suites.test_served_mutants import BUG
from tests.support import write_files

TASK = """\
name: Add a note
setup_function: log_in
steps:
- action: Click 'Add'
  expectation: The list of notes shows "Milk"
  {key}: |
    {check}
  url: /
  solution: |
    page.get_by_role("button", name="Add").click()
"""
STRONG = TASK.format(key="action_check", check='expect(page.locator("#notes")).to_have_text("Milk", timeout=1000)')
WEAK = TASK.format(key="ground_truth", check='expect(page.get_by_role("heading")).to_be_visible()')
WRONG_NOTE = BUG.format(condition="notes.textContent === 'Milk'", effect="notes.textContent = 'Silk'")


def test_a_real_check_catches_its_bug_and_a_weak_one_does_not(tmp_path):
    files = {
        "test_cases/strong.yaml": STRONG,
        "test_cases/weak.yaml": WEAK,
        "bugs/strong.js": WRONG_NOTE,
        "bugs/weak.js": WRONG_NOTE,
        "setup.py": "def log_in(page):\n    page.evaluate('sessionStorage.user = 1')\n    page.reload()",
        "site/index.html": """<h1>Notes</h1><p id="notes"></p>
            <button onclick="notes.textContent = sessionStorage.user ? 'Milk' : ''">Add</button>""",
    }
    folder = write_files(tmp_path / "notes", files)
    settings = {"app_command": STATIC_SERVER, "output": tmp_path / "out", "offline": True, "coverage": False}
    with pytest.raises(InputError, match="def log_in"):
        evaluate(folder, **settings)
    report = evaluate(folder, setup=folder / "setup.py", mutation_operators=["seeded_fault"], workers=2, **settings)
    finding = next(fix for fix in report.fixes if fix.rule == "value_not_compared").example

    assert [(m.file, m.fault_outcome.visible, m.killed_by_record_keys) for m in report.mutation_results["notes"]] == [
        ("bugs/strong.js", True, ("notes::strong::1",)),
        ("bugs/weak.js", True, ()),
    ]
    assert str(report.mutation_results["notes"][0].kills["notes::strong::1"].code) == "test_cases/strong.yaml:7"
    assert (finding.place.file_path, finding.place.line_start) == ("test_cases/weak.yaml", 7)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("steps: [", "not valid YAML"),
        ("name: x", "no list of `steps`"),
        ("steps:\n- action: Go", "line 2: the step has no expectation"),
    ],
)
def test_a_bad_task_is_refused_with_its_place(tmp_path, text, problem):
    with pytest.raises(InputError, match=problem):
        evaluate(write_files(tmp_path, {"task.yaml": text}) / "task.yaml", output=tmp_path / "out")


def test_tasks_that_were_only_read_get_no_advice_for_behave(tmp_path):
    report = evaluate(write_files(tmp_path, {"task.yaml": STRONG}) / "task.yaml", output=tmp_path / "out")
    assert report.runtime_warnings == ["The tests were only read. To run them, give --app-command or --app-url."]
