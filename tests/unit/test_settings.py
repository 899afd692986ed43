import pytest

from e2eval import InputError
from e2eval.settings import PRESETS, Settings, load_settings
from e2eval.settings.model import usual_workers


@pytest.mark.parametrize("name", [file.stem for file in PRESETS.glob("*.toml")])
def test_each_preset_loads(name):
    assert load_settings({}, config=name) != Settings()


def test_a_flag_beats_the_file_which_beats_the_default(tmp_path):
    (tmp_path / "mine.toml").write_text("max-mutants = 7\nworkers = 3\nrequirements = [1, 2]", encoding="utf-8-sig")
    settings = load_settings({"workers": "5"}, config=tmp_path / "mine.toml", defaults={"max_mutants": 1, "seed": 9})
    assert (settings.workers, settings.max_mutants, settings.seed, settings.requirements) == (5, 7, 9, ("1", "2"))


@pytest.mark.parametrize(("value", "offline"), [("1", True), ("0", False)])
def test_offline_from_the_environment(value, offline, monkeypatch):
    monkeypatch.setenv("E2EVAL_OFFLINE", value)
    assert load_settings({}).offline is offline


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"workers": "0"}, "--workers cannot be '0': .* 1"),
        ({"max_mutants": "many"}, "--max-mutants .*`all`"),
        ({"viewport": "big"}, "--viewport .*1280x900"),
        ({"mutation_operators": "comparison,magic"}, "choose among event_name"),
        ({"projects": " , "}, "one or more names"),
        ({"worker": 1}, "Did you mean workers"),
    ],
)
def test_a_bad_value_names_the_flag_and_the_cure(given, message):
    with pytest.raises(InputError, match=message):
        load_settings(given)


def test_a_bad_file_is_named(tmp_path):
    (tmp_path / "mine.toml").write_text("workers = 'two'")
    with pytest.raises(InputError, match=r"mine\.toml: workers cannot be 'two'"):
        load_settings({}, config=tmp_path / "mine.toml")
    with pytest.raises(InputError, match="one of full, overnight, smoke"):
        load_settings({}, config="smok")


def test_workers_are_limited_by_cores_and_by_memory():
    assert [usual_workers(2, 16 * 10**9), usual_workers(16, 6 * 10**9), usual_workers(1, 10**8)] == [6, 6, 1]
