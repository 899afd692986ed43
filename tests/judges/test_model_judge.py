"""The five agents, through the real SDK."""

import json
import threading
import time
from collections import Counter
from itertools import count

import pytest

from actors.prompts.answers import schema_of
from e2eval import InputError, evaluate
from scoring.model.agents import DIMENSIONS, Agent
from tests.judges.conftest import CHECK, agent_of, completion, error, opinion
from tests.support import run_command, write_files

MEANING = ("spec_alignment", "step_traceability", "oracle_strength")

REVIEWERS = {Agent.REQUIREMENT, *DIMENSIONS}


def only_for(agent, reply):
    return lambda request: reply(request) if agent_of(request) == agent else completion(opinion(request))


def oracle_review(report):
    return next(review for review in report.tests[0].reviews if review.agent == "oracle_critic")


def test_verified_quotes_give_scores_places_and_accounts(judge, model):
    report = judge()
    [evidence] = oracle_review(report).findings[0].evidence

    assert (report.tests[0].test_quality_score, report.requirements[0].requirement_adequacy_score) == (100, 100)
    assert report.tests[0].judge == "model:gpt-6.1-terra"
    assert (evidence.file_path, evidence.quote, evidence.line_start) == ("features/steps/steps.py", CHECK, 23)
    assert {agent: spent.calls for agent, spent in report.accounts.by_agent.items()} == dict.fromkeys(REVIEWERS, 1)
    assert report.accounts.total.cost_usd == pytest.approx(5 * (3000 * 1 + 1000 * 0.05 + 100 * 5) / 1e6)


def test_a_test_without_gherkin_gets_one_review_of_its_checks(model, tmp_path):
    code = f"def test_adding_raises_the_total(page):\n    page.click('#add')\n    {CHECK}\ndef test_other(): ..."
    folder = write_files(tmp_path / "shop", {"test_cart.py": code})
    report = evaluate(folder, output=tmp_path / "out", mode="basic", live=True, base_url=model.url)
    [request] = model.requests
    [evidence] = oracle_review(report).findings[0].evidence

    assert "adding raises the total" in request["messages"][1]["content"]
    assert "test_other" not in request["messages"][1]["content"]
    assert (evidence.file_path, evidence.line_start, report.tests[0].test_quality_score) == ("test_cart.py", 3, 100)


def test_requests_are_strict_fenced_and_free_of_other_reviews(judge, model):
    judge(2)
    assert len({request["messages"][0]["content"] for request in model.requests}) == len(REVIEWERS)
    for request in model.requests:
        fixed, data = (message["content"] for message in request["messages"])
        assert request["response_format"]["json_schema"]["strict"]
        assert not {"temperature", "max_tokens"} & request.keys()
        assert "SCRIPTED" not in data and "reviewer 0" not in fixed
        assert data.endswith(f"</{data[1:].split()[0]}>")
        assert ("answer PASS" in data) == (agent_of(request) in ("step_code", "oracle_critic"))


@pytest.mark.parametrize("agent", Agent)
def test_schemas_keep_to_the_services_strict_rules(agent):
    schema = schema_of(agent)
    for part in [schema, *schema.get("$defs", {}).values()]:
        assert (part["additionalProperties"], part["required"]) == (False, list(part["properties"]))
    assert not any(word in json.dumps(schema) for word in ('"default"', "allOf", "maxLength"))


def test_invented_quotes_score_nothing(judge, model):
    model.reply = lambda request: completion(opinion(request, quote="everything works just fine here"))
    report = judge()
    assert [report.tests[0].dimension_scores[name] for name in MEANING] == [None] * 3
    assert (report.tests[0].test_quality_score, report.requirements[0].requirement_adequacy_score) == (None, None)
    assert (report.tests[0].risk, len(report.runtime_warnings)) == ("unknown", 1)
    assert (report.requirements[0].behaviors, oracle_review(report).quotes_invented) == ((), 1)


def test_a_critical_finding_of_the_oracle_critic_is_a_gate(judge, model):
    model.reply = only_for("oracle_critic", lambda request: completion(opinion(request, "FAIL", "critical")))
    assert judge().tests[0].hard_gates == ("critical_oracle_gap",)


def test_calls_overlap_up_to_the_limit(judge, model):
    places, together = threading.BoundedSemaphore(4), threading.Barrier(4, timeout=120)

    def reply(request):
        assert places.acquire(blocking=False)
        if agent_of(request) != "requirement":
            together.wait()  # 16 calls pass only four at a time
        places.release()
        return completion(opinion(request))

    model.reply = reply
    assert judge(5, model_concurrency=4).complete
    assert len(model.requests) == 17


def test_prices(judge):
    assert judge(model="my-own").accounts.total.cost_usd is None
    priced = judge(model="my-own", prices="2,1,10", llm_cache=False)
    assert priced.accounts.total.cost_usd == pytest.approx(5 * (6000 + 1000 + 1000) / 1e6)


def test_answers_are_cached_across_runs(judge, model):
    first, second = judge(), judge(output="elsewhere")
    assert (len(model.requests), second.accounts.total.calls, second.tests) == (5, 0, first.tests)
    judge(llm_cache=False)
    assert len(model.requests) == 10


def test_a_rate_limit_is_waited_out(judge, model):
    times = []

    def reply(request):
        times.append(time.monotonic())
        return error(429, "rate_limit_exceeded", Retry_After="2") if len(times) == 1 else completion(opinion(request))

    model.reply = reply
    assert judge().complete
    assert times[1] - times[0] > 1.9


@pytest.mark.parametrize(
    ("reply", "words", "calls"),
    [
        (error(429, "insufficient_quota"), "credit is spent", 1),
        (error(429, "project_spend_limit_exceeded"), "credit is spent", 1),
        (error(429, "slow_down", Retry_After="3600"), "--model-concurrency", 1),
        (error(401, "invalid_api_key", "Wrong key: sk-very-secret"), "rejects the API key", 1),
        (error(404, "model_not_found"), "no model 'gpt-6.1-terra'", 1),
        (error(400, "unsupported", "sk-very-secret may not do that"), "may not do that", 1),
        (error(500), "keeps failing with status 500", 3),
        ((200, {"hello": 1}, {}), "Check --base-url", 3),
    ],
)
def test_an_outage_leaves_work_pending_and_a_resume_makes_the_missing_calls(
    judge, model, tmp_path, reply, words, calls
):
    model.reply = lambda _: reply
    report = judge()
    assert (report.complete, report.tests[0].test_quality_score, len(model.requests)) == (False, None, calls)
    assert words in report.runtime_warnings[0]
    assert not any(b"very-secret" in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())

    model.behave_well()
    assert judge(resume=True).tests[0].test_quality_score == 100


def test_a_hang(judge, model):
    model.reply = lambda _: model.closing.wait()
    assert "no answer in 0.2 s. Raise --timeout" in judge(timeout=0.2).runtime_warnings[0]


def test_spent_credit_is_said_at_once_stops_the_calls_and_exits_3(judge, model, tmp_path):
    judge(9, live=False)
    model.reply = lambda request: (
        completion(opinion(request)) if len(model.requests) < 4 else error(429, "insufficient_quota")
    )
    flags = ["--live", "--base-url", model.url, "--model-concurrency", 1, "--output", tmp_path / "cut"]
    done = run_command("test-evaluator", "--input", tmp_path / "shop", *flags)

    assert (done.returncode, len(model.requests)) == (3, 4)
    assert "credit is spent" in done.stderr
    model.behave_well()
    assert judge(9, output="cut", resume=True).accounts.total.calls == 29


def test_a_dead_endpoint(judge, model):
    model.shutdown()
    model.socket.close()
    assert "Cannot reach" in judge().runtime_warnings[0]


@pytest.mark.parametrize(
    ("reply", "words", "rooms"),
    [
        (completion(None, refusal="I will not."), "refused", [4000] * 3),
        (completion('{"findings": [{"crit', finish="length"), "cut off", [4000, 8000, 16000]),
        (completion("", finish="length"), "cut off", [4000, 8000, 16000]),
        (completion({"findings": "fine"}), "format", [4000] * 3),
        (completion({"findings": []}, prompt_tokens=200), "does not fit", [4000]),
        (error(400, "context_length_exceeded"), "does not fit", [4000]),
    ],
)
def test_an_unusable_answer_is_retried_then_unknown_and_never_kept(judge, model, reply, words, rooms):
    model.reply = only_for("oracle_critic", lambda _: reply)
    report = judge()
    assert [r["max_completion_tokens"] for r in model.requests if agent_of(r) == "oracle_critic"] == rooms
    assert (report.complete, oracle_review(report).status) == (True, "UNKNOWN")
    assert words in report.runtime_warnings[0]

    model.behave_well()
    assert oracle_review(judge(resume=True)).status == "PASS"


@pytest.mark.parametrize(
    ("said", "status", "agreement"), [("PASS FAIL PASS", "PASS", 2 / 3), ("PASS FAIL WARNING", "UNKNOWN", 1 / 3)]
)
def test_repeated_reviews_take_the_majority(judge, model, said, status, agreement):
    turns = count()
    model.reply = only_for("oracle_critic", lambda r: completion(opinion(r, said.split()[next(turns)], "critical")))
    report = judge(review_runs=3)
    assert (oracle_review(report).status, oracle_review(report).agreement) == (status, agreement)
    assert (report.tests[0].hard_gates, Counter(map(agent_of, model.requests))["requirement"]) == ((), 1)


def test_edited_contracts_replace_the_requirement_agent(judge, model, tmp_path):
    judge()
    file = tmp_path / "out/contracts.json"
    content = json.loads(file.read_text())
    content["contracts"]["shop::1"].append({"behavior_id": "mine", "statement": "The basket lists the tea."})
    file.write_text(edited := json.dumps(content))
    model.requests.clear()

    assert judge(contracts=file).requirements[0].behavior_coverage == {"B1": "PASS", "mine": "PASS"}
    assert "requirement" not in map(agent_of, model.requests)
    assert file.read_text() == edited


def test_bad_settings_are_refused_before_any_call(judge, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    for settings, words in [({"base_url": None}, "OPENAI_API_KEY is not set"), ({"judge": "none"}, "Drop one")]:
        with pytest.raises(InputError, match=words):
            judge(**settings)
