"""Which lines have changed, and which tests they need. No browser runs."""

import pytest

from e2eval.errors import InputError
from e2eval.project.inventory import read_inventory
from e2eval.reports.change import annotations
from e2eval.run.since.git import Repository
from e2eval.run.since.selection import UnknownReachError, edits_to, reaching_tests
from e2eval.run.since.start import difference_since
from e2eval.settings import Settings
from scoring.model import changes
from scoring.model.changes import Checkout, Head, Reach, changed_line_among
from scoring.report.change import ChangeReport, LineReport
from tests.since.repositories import commit, edit, git
from tests.support import write_files

APP = """\
LIMIT = 3


def add(count):
    count += 1
    return count


def remove(count):
    return count - 1
"""
SCRIPT = "function show(total) {\n  out.textContent = total;\n}\n"
FEATURE = """\
Feature: Cart
  Scenario: Add
    When I add

  Scenario: Remove
    When I remove
"""
STEPS = """\
from behave import when


@when("I add")
def add(context):
    context.added = True
    assert context.added


@when("I remove")
def remove(context):
    pass
"""
FILES = {
    "app.py": APP,
    "show.js": SCRIPT,
    "features/cart.feature": FEATURE,
    "features/steps/cart.py": STEPS,
    "features/environment.py": "def before_all(context):\n    pass\n",
}
REACH = Reach(
    checkout=Checkout(commit="", uncommitted={}),
    conditions="",
    functions={"shop": {"app.py": (4, 9), "show.js": (1,)}},
    tests={
        "shop::cart::add": changes.TestReach(line=2, seconds=1, functions={"app.py": (4,), "show.js": (1,)}),
        "shop::cart::remove": changes.TestReach(line=5, seconds=1, functions={"app.py": (9,)}),
    },
    needs_its_order=False,
)


@pytest.fixture
def shop(tmp_path):
    """The project is in a folder of its repository."""
    write_files(tmp_path / "repository/apps/shop", FILES)
    commit(tmp_path / "repository")
    return tmp_path / "repository/apps/shop"


def change_of(shop, ref="main", **flags):
    settings = Settings(input=shop, app_command="true", output=shop / "out", **flags)
    inventory = read_inventory(settings)
    return inventory.tests, difference_since(ref, settings, inventory).projects["shop"]


def lines_of(shop):
    return {file.path: list(file.lines) for file in change_of(shop)[1].code if file.lines}


def chosen(shop):
    """Returns the ids of the edited tests, and of those that may reach the change."""
    tests, change = change_of(shop)
    edits = edits_to(tests, change)
    found = edits.tests, reaching_tests(tests, change, edits, REACH, ())
    return tuple(" ".join(sorted(key.split("::")[-1] for key in keys)) for keys in found)


def test_committed_staged_and_untracked_lines_count_but_not_those_of_the_ref(shop):
    root = shop.parents[1]
    git(root, "switch", "--create", "change")
    git(root, "switch", "main")
    edit(shop / "app.py", "LIMIT = 3", "LIMIT = 4")
    commit(root)
    git(root, "switch", "change")
    edit(shop / "app.py", "count += 1", "# Two.\n\n    count += 2")
    commit(root, {"elsewhere.py": "x = 1"})
    edit(shop / "show.js", "= total", "= -total")
    git(root, "add", "--all")
    write_files(shop, {'-é "[a]*".py': "x = 1\ny = 2", "out/made.py": "x = 1", "test_app.py": "x = 1"})
    assert lines_of(shop) == {"app.py": [7], "show.js": [2], '-é "[a]*".py': [1, 2]}


def test_a_rename_line_endings_and_the_users_settings_change_no_line(shop):
    for setting in ("diff.interHunkContext=9", "diff.relative=true", "color.ui=always", "diff.renames=false"):
        git(shop, "config", *setting.split("="))
    git(shop, "mv", "app.py", "the app.py")
    edit(shop / "the app.py", "+= 1", "+= 2")
    edit(shop / "the app.py", "- 1", "- 2")
    (shop / "show.js").write_bytes(SCRIPT.replace("\n", "\r\n").encode())
    assert lines_of(shop) == {"the app.py": [5, 10]}
    assert chosen(shop) == ("", "add remove")


@pytest.mark.parametrize(
    ("file", "old", "new", "edited", "reaching"),
    [
        ("app.py", "count - 1", "count - 2", "", "remove"),
        ("app.py", "    count += 1\n", "", "", "add"),
        ("app.py", "count - 1\n", "count - 1\n    print(count)\n", "", "remove"),
        ("app.py", "def remove(count):\n", "# Less.\n\ndef remove(count):\n    print(count)\n", "", "remove"),
        ("show.js", "  out", "  later(() => {\n    go();\n  });\n  out", "", "add"),
        ("features/steps/cart.py", "    assert context.added\n", "", "add", ""),
        ("features/steps/cart.py", "    assert", "    # assert", "add", ""),
        ("features/environment.py", "pass", "context.added = False", "add remove", ""),
        ("features/steps/cart.py", "    pass", "    assert True", "remove", ""),
        ("features/cart.feature", "Cart\n", "Cart\n  Scenario: New\n    When I add\n\n", "new", "new"),
    ],
)
def test_only_edited_tests_and_those_in_a_changed_function_are_chosen(shop, file, old, new, edited, reaching):
    edit(shop / file, old, new)
    assert chosen(shop) == (edited, reaching)


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("app.py", APP.replace("LIMIT = 3", "LIMIT = 4")),
        ("app.py", APP.replace("LIMIT = 3\n", "")),
        ("app.py", APP.replace("add(count)", "add(count=1)")),
        ("app.py", APP + "def more():\n    pass\n"),
        ("show.js", SCRIPT.replace("}", "} go();")),
        ("new.py", "x = 1"),
        ("prices.json", "[]"),
        ("features/steps/cart.py", STEPS + "\n\nprepare()\n"),
    ],
)
def test_a_change_of_unknown_reach_is_named(shop, file, content):
    write_files(shop, {file: content})
    with pytest.raises(UnknownReachError, match=file):
        chosen(shop)


def test_a_step_file_that_is_named_like_a_unit_test_is_a_change(shop):
    (shop / "features/steps/cart.py").rename(shop / "features/steps/test_cart.py")
    assert "features/steps/test_cart.py" in change_of(shop)[1].test_files


def test_an_edit_counts_if_it_touches_a_changed_line_but_not_if_it_takes_in_the_function():
    lines = {5: Head(2, 2), 9: None}
    spans = [(5, 5), (4, 6), (2, 7), (6, 8), (8, 10)]
    assert [changed_line_among(lines, *span) for span in spans] == [5, 5, None, None, 9]


def test_what_git_cannot_answer_gets_its_cure(shop, tmp_path):
    root = shop.parents[1]
    for ref in ("mian", "--output=written", "^main", "main:apps"):
        with pytest.raises(InputError, match=r"no such commit.*git fetch"):
            change_of(shop, ref)
    with pytest.raises(InputError, match="Drop --shard"):
        change_of(shop, shard="1/1")
    with pytest.raises(InputError, match="no Git repository"):
        change_of(write_files(tmp_path / "loose/shop", FILES))

    git(root, "switch", "--create", "change")
    commit(root)
    git(tmp_path, "clone", "--depth=1", "--no-single-branch", root.as_uri(), "shallow")
    for ref in ("origin/main", "HEAD~1"):
        with pytest.raises(InputError, match=r"shallow clone.*--unshallow"):
            Repository.around(tmp_path / "shallow").merge_base(ref)


def test_annotations_are_escaped_and_join_unreached_lines():
    def line(number, status, *survivors):
        place = {"project_id": "shop", "file": "", "path": "a,b:%\n.py", "line": number}
        return LineReport(**place, status=status, mutant_ids=survivors, caught=0, survivors=survivors)

    lines = line(1, "unreached"), line(2, "unreached"), line(3, "caught"), line(4, "survived", "`%`\n::error::x")
    assert annotations(ChangeReport.model_construct(lines=lines)).splitlines() == [
        "::warning file=a%2Cb%3A%25%0A.py,line=1,endLine=2,title=e2eval::No test reaches this code.",
        "::warning file=a%2Cb%3A%25%0A.py,line=4,endLine=4,title=e2eval::"
        "No test would notice if `%25` ::error::x. Mutants caught here: 0 of 1.",
    ]
