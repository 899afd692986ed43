"""A log's answers outlive changes of ours, and a prompt is paid for once."""

from actors.log import keys
from actors.planning.plan import score
from actors.prompts import messages
from e2eval import evaluate
from e2eval.run.reading import read_from_log
from tests.judges.conftest import CHECK
from tests.support import case


def test_a_run_opens_whole_after_every_version_and_prompt_has_changed(judge, tmp_path, monkeypatch):
    then = judge()
    raised = {name: value + 1 for name, value in keys.CURRENT if isinstance(value, int)}
    monkeypatch.setattr(keys, "CURRENT", keys.CURRENT.model_copy(update=raised))
    monkeypatch.setattr(messages, "_our_prompt", lambda name: "Another prompt.")

    assert read_from_log(tmp_path / "out", score).tests == then.tests


def test_a_comment_in_shared_step_code_costs_no_call(model, tmp_path):
    gherkin, code = case(when="el('add').click()", then=CHECK)
    steps = tmp_path / "shop/features/steps/steps.py"
    steps.parent.mkdir(parents=True)
    (tmp_path / "shop/features/a.feature").write_text(gherkin.replace("F\n", "F\n  A tea raises the total.\n", 1))

    calls = []
    for text in (code, code + "\n# A comment.\n"):
        steps.write_text(text)
        evaluate(
            tmp_path / "shop", output=tmp_path / "out", live=True, base_url=model.url, llm_cache=False, resume=True
        )
        calls.append(len(model.requests))
    assert calls == [5, 5]
