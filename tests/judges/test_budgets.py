"""Caps on money, tokens and time. E2EVAL_TEST_ROUNDS sets how many seeded runs are made."""

import json
import os
import time
from random import Random

import pytest

from e2eval import InputError, load_evaluation
from tests.forking import run_forked
from tests.judges.conftest import CHECK, completion, error, opinion
from tests.support import case, write_project


@pytest.mark.parametrize("seed", range(int(os.environ.get("E2EVAL_TEST_ROUNDS", "4"))))
def test_what_the_service_bills_never_passes_the_cap(judge, model, seed):
    dice, bills = Random(seed), []
    rates = [round(dice.uniform(0.1, 20), 2) for _ in range(3)]

    def reply(request):
        fate, size = dice.random(), len(json.dumps(request["messages"]))
        if fate < 0.05:
            return error(429, "rate_limit_exceeded", retry_after_ms="1")
        read, written = dice.randint(size // 4, size // 2), dice.randint(1, request["max_completion_tokens"])
        cached = dice.randint(0, read)
        bills.append((((read - cached) * rates[0] + cached * rates[1] + written * rates[2]) / 1e6, read + written))
        time.sleep(dice.uniform(0, 0.1))
        status, body, headers = completion(opinion(request), finish="length" if fate > 0.9 else "stop")
        usage = {
            "prompt_tokens": read,
            "completion_tokens": written,
            "prompt_tokens_details": {"cached_tokens": cached},
        }
        return status, body | {"usage": None if fate < 0.1 else usage}, headers

    model.reply = reply
    name, cap = dice.choice(
        [("max_cost", dice.uniform(0.01, 0.06) * max(rates)), ("max_model_tokens", dice.randint(10_000, 90_000))]
    )
    settings = {name: cap, "prices": ",".join(map(str, rates)), "llm_cache": False, "resume": True}
    for _ in range(2):  # each cuts off the calls in flight, as a kill would
        judge(12, max_time=dice.uniform(0.1, 0.5), model_concurrency=dice.randint(1, 16), **settings)
    report = judge(12, **settings)

    assert sum(bill[name == "max_model_tokens"] for bill in bills) <= cap
    assert report.complete or report.run_health.budgets_spent == (f"--{name.replace('_', '-')}",)


def test_a_cut_run_exits_0_with_whole_tests_of_every_project_and_goes_on_under_a_higher_cap(model, tmp_path):
    for project in "abc":
        cases = [case(then=CHECK, title=f"{project}{n}") for n in range(6)]
        write_project(tmp_path / "all" / project, {"1": cases}, description=f"Adding {project} raises the total.")
    arguments = ["run", tmp_path / "all", "--live", "--base-url", model.url, "--output", tmp_path / "out", "--resume"]
    arguments += ["--model-concurrency", 1, "--no-llm-cache"]

    estimate = run_forked("e2eval", *arguments, "--dry-run").stdout
    assert ("60 calls" in estimate, "Cost: about $" in estimate) == (True, True)
    assert (model.requests, (tmp_path / "out").exists()) == ([], False)

    cut = run_forked("e2eval", *arguments, "--max-model-tokens", 110_000)
    report = load_evaluation(tmp_path / "out")
    scored = [test for test in report.tests if test.test_quality_score is not None]
    assert (cut.returncode, report.complete, report.runtime_warnings) == (0, False, [])
    assert "It stopped at --max-model-tokens. Add --resume and a higher cap" in cut.stdout
    assert {test.project_id for test in scored} == set("abc")
    assert 3 * len(scored) >= len(model.requests) - 3 - 2  # all calls but the contracts and one test's
    assert "Stopped: " in run_forked("e2eval", "status", tmp_path / "out").stdout

    made = len(model.requests)
    run_forked("e2eval", *arguments, "--max-model-tokens", 110_000)
    assert len(model.requests) == made
    run_forked("e2eval", *arguments, "--max-model-tokens", 1_000_000)
    assert (load_evaluation(tmp_path / "out").complete, len(model.requests)) == (True, 60)


def test_a_dollar_cap_needs_a_price(judge):
    with pytest.raises(InputError, match="--prices"):
        judge(max_cost=1, model="a-model-of-our-own")


def test_the_key_is_in_nothing_that_is_written(judge, model, tmp_path, capfd):
    replies = iter([error(400, message="Bad key sk-very-secret"), error(401, message="Bad key sk-very-secret")])
    model.reply = lambda request: next(replies, None) or completion(opinion(request))
    for _ in range(3):
        report = judge(resume=True, quiet=False)
    files = [file for file in tmp_path.rglob("*") if file.is_file()]

    assert report.complete
    assert not [file for file in files if b"sk-very-secret" in file.read_bytes()]
    assert "sk-very-secret" not in "".join(capfd.readouterr())
