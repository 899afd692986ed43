"""The readers and the selection flags."""

import csv
import io
import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from e2eval import InputError
from e2eval.project.inventory import read_inventory
from e2eval.settings import Settings
from tests.support import case, write_files, write_project

GHERKIN, CODE = case(then="assert el('preis').text == \"Größe; 3,50 € für Bücher\"", title="Café")
HEADER = ["id", "req_id", "test_id", "fine_grained_reqs", "excutable_test_test_case", "excutable_test_step_code"]
ROWS = [["shop", "1", str(n), "Die Größe wird für alle Bücher angezeigt.", GHERKIN, CODE] for n in (1, 2)]
PAGE = {"index.html": "<p>"}


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def lines(rows):
    return "".join(json.dumps(dict(zip(HEADER, row, strict=False)), ensure_ascii=False) + "\n" for row in rows)


def read(folder, name, content, **settings):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_inventory(Settings(input=folder / name, **settings)).tests


CLEAN = table([HEADER, *ROWS])
AS_PEOPLE_SAVE_IT = {
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "utf16.csv": CLEAN.encode("utf-16"),
    "windows.csv": CLEAN.encode("cp1252"),
    "crlf.csv": CLEAN.replace("\r\n", "\n").replace("\n", "\r\n"),
    "semicolons.csv": "sep=;\n" + table([HEADER, *ROWS], delimiter=";"),
    "tabs.CSV": table([HEADER, *ROWS], delimiter="\t"),
    "title.csv": table([["My tests"], [], HEADER, [""] * 6, *ROWS, []]),
    "header.csv": table([[name.upper() for name in HEADER][::-1], *(row[::-1] for row in ROWS)]),
    "floats.csv": table([HEADER, *([row[0], "1.0", f"{row[2]}.0", *row[3:]] for row in ROWS)]),
    "plain.jsonl": lines(ROWS),
    "numbers.jsonl": ("\n" + lines([row[0], 1.0, int(row[2]), *row[3:]] for row in ROWS)).encode("utf-8-sig"),
}


@pytest.mark.parametrize("name", AS_PEOPLE_SAVE_IT)
def test_a_file_as_people_save_it_gives_the_clean_files_tests(name, tmp_path):
    tests = read(tmp_path, name, AS_PEOPLE_SAVE_IT[name])
    assert tests == read(tmp_path, "clean.csv", CLEAN)
    assert [test.record_key for test in tests] == ["shop::1::1", "shop::1::2"]


@given(st.lists(st.text("ab é,;\t\n\"'\\{}\u2028"), min_size=3, max_size=3), st.sampled_from(",;\t"))
def test_any_text_survives_both_readers(tmp_path_factory, texts, delimiter):
    folder, row = tmp_path_factory.getbasetemp(), ["shop", "1", "1", *texts]
    for name, content in {"a.csv": table([HEADER, row], delimiter=delimiter), "a.jsonl": lines([row])}.items():
        [test] = read(folder, name, content)
        assert [test.requirement, *test.project.files.values()] == [text.strip() for text in texts]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", table([HEADER[:-1]]), "row 1: the header lacks excutable_test_step_code"),
        ("a.csv", table([HEADER, ROWS[0], ROWS[0]]), r"row 3 \(line \d+\): the test shop::1::1 is also at .*row 2"),
        ("a.csv", table([HEADER, ["", *ROWS[0][1:]]]), "row 2: id is empty"),
        ("a.csv", table([HEADER, ROWS[0][:4]]), "row 2: no value for excutable_test_test_case"),
        ("a.csv", table([HEADER, [*ROWS[0], "spare"]]), "row 2: more cells"),
        ("a.csv", CLEAN[:-20], "row 3 .*Close each quoted cell"),
        ("a.csv", table([HEADER]), "no test in it"),
        ("a.csv", "", "the header lacks id"),
        ("a.jsonl", lines(ROWS) + "{oops\n", "line 3: not valid JSON"),
        ("a.jsonl", "[1]", "line 1: not a JSON object"),
        ("a.jsonl", lines([[*ROWS[0][:5], 7]]), "line 1: excutable_test_step_code is not text"),
        ("a.json", "{", "line 1"),
        (
            "a.json",
            json.dumps({"finegrained_rewith_test": {"4": {"requirement": {"description": ""}, "test_cases": [{}]}}}),
            "requirement 4, test 1, test_case",
        ),
        ("a.xlsx", b"PK", "not a kind of file"),
    ],
)
def test_bad_input_names_the_file_and_the_place(name, content, message, tmp_path):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(tmp_path, name, content)


@pytest.fixture
def root(tmp_path):
    for name in "ba":
        write_project(tmp_path / "E2EDev_data" / name, {"1": [case()] * 2, "3": [case()]}, PAGE)
    return tmp_path


def keys(path, **settings):
    return " ".join(
        test.record_key.replace("::", "") for test in read_inventory(Settings(input=path, **settings)).tests
    )


def test_a_checkout_its_data_a_project_and_its_file(root):
    data = root / "E2EDev_data"
    assert keys(root) == keys(data) == "a11 a12 a31 b11 b12 b31"
    assert keys(data / "b") == keys(data / "b/requirment_with_tests.json") == "b11 b12 b31"
    assert keys(root / "nothing.csv", e2edev_root=root) == keys(root)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"projects": "b"}, "b11 b12 b31"),
        ({"max_projects": 1, "requirements": "3"}, "a31"),
        ({"requirements": "a::3, b::1"}, "a31 b11 b12"),
        ({"tests": ["2", "b::3::1"]}, "a12 b12 b31"),
        ({"tests": "1", "max_tests_per_project": 1}, "a11 b11"),
        ({"max_tests_per_project": 2, "limit": 3}, "a11 a12 b11"),
    ],
)
def test_selection(root, settings, expected):
    assert keys(root, **settings) == expected


def test_a_name_that_matches_nothing_is_fatal(root):
    with pytest.raises(InputError, match="--requirements: 'b::1' matches nothing"):
        keys(root, max_projects=1, requirements="1,b::1")


def test_a_suite_that_is_cut_short_is_partial(root):
    assert read_inventory(Settings(input=root, limit=4)).partial_suites == ("b::1",)


def test_the_entry_is_the_shallowest_index(tmp_path):
    write_project(tmp_path, {"1": [case()]}, dict.fromkeys(["about.html", "site/index.html", "a/b/index.html"], "<p>"))
    assert read_inventory(Settings(input=tmp_path)).applications[tmp_path.name].entry_page == "site/index.html"


def test_full_mode_needs_source(root):
    write_project(root / "E2EDev_data/c", {"1": [case()]})
    assert read_inventory(Settings(input=root)).warnings[0].startswith("c: not run")
    with pytest.raises(InputError, match="needs application source"):
        read_inventory(Settings(input=write_files(root, {"a.csv": CLEAN.encode()}) / "a.csv", mode="full"))


def test_what_is_past_the_limits_is_refused(tmp_path):
    (tmp_path / "deep.jsonl").write_text("[" * 100_000)
    with (tmp_path / "huge.csv").open("wb") as huge:
        huge.truncate(600 * 2**20)
    write_project(tmp_path / "long", {"1": [("Feature: F", "#" * 6_000_000)]})
    for name, words in {"deep.jsonl": "line 1", "huge.csv": "500 MB", "long": "test 1: a text"}.items():
        with pytest.raises(InputError, match=words):
            read_inventory(Settings(input=tmp_path / name))


def test_half_a_surrogate_pair_in_json_is_spelled_out_as_python_would(tmp_path):
    code = "assert title == '\ud83d'"
    row = dict(zip(HEADER, [*ROWS[0][:5], code], strict=True))
    write_project(tmp_path / "shop", {"1": [(GHERKIN, code)]}, description="Half \ud83d")

    tests = read(tmp_path, "a.jsonl", json.dumps(row)) + read_inventory(Settings(input=tmp_path / "shop")).tests
    assert [test.project.files["features/steps/steps.py"] for test in tests] == ["assert title == '\\ud83d'"] * 2


def test_names_that_are_not_utf8_are_named_and_set_aside(tmp_path):
    odd = os.fsdecode(b"caf\xe9")
    write_project(tmp_path / odd, {"1": [case()]}, PAGE)
    write_project(tmp_path / "shop", {"1": [case()]}, PAGE | {f"{odd}.js": "1", f"{odd}.html": "<p>"})
    inventory = read_inventory(Settings(input=tmp_path))

    assert list(inventory.applications) == ["shop"]
    assert [test.project_id for test in inventory.tests] == ["shop"]
    assert ["caf\\udce9" in warning for warning in inventory.warnings] == [True, True]
    with pytest.raises(InputError, match="not UTF-8"):
        read_inventory(Settings(input=tmp_path / odd))
