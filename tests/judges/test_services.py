"""Services that speak Chat Completions in their own way. Each is scripted, and none is the real one."""

import json
import threading
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import anyio
import pytest
from trio.testing import MockClock

from actors.log.events import ModelConditions
from actors.log.state import State
from actors.model.deadlines import Deadlines
from actors.model.parsing import opinion_in
from actors.model.prices import Tariff
from actors.model.problems import problem_of
from actors.model.service import Service
from actors.model.spending import OpenCall, Spending
from e2eval.commands.base import exit_of
from e2eval.run.wiring import Ending
from scoring.model.accounts import Usage
from scoring.model.agents import Agent
from tests.judges.conftest import agent_of, completion, error, opinion
from tests.judges.test_model_judge import only_for, oracle_review


def with_usage(request, **usage):
    status, body, headers = completion(opinion(request))
    return status, body | {"usage": usage}, headers


def test_thinking_that_stands_only_in_the_total_is_billed_and_capped(judge, model):
    model.reply = lambda request: with_usage(request, prompt_tokens=1000, completion_tokens=100, total_tokens=4000)
    report = judge(4, prices="0,0,10", max_cost=0.1)
    total = report.accounts.total

    assert (len(model.requests), report.run_health.budgets_spent) == (3, ("--max-cost",))
    assert (total.output_tokens, total.reasoning_tokens, total.cost_usd) == (9000, 8700, pytest.approx(0.09))


@pytest.mark.parametrize("usage", [{"prompt_tokens": "many", "completion_tokens": -5}, {"prompt_tokens": 1000}])
def test_a_call_with_no_usable_counts_is_charged_at_its_worst(judge, model, usage):
    model.reply = lambda request: with_usage(request, **usage)
    report = judge(4, prices="0,0,10", max_cost=0.1)
    assert (len(model.requests), report.accounts.total.cost_usd) == (2, None)


def test_limits_that_a_service_refuses_are_dropped_and_kept_by_us(judge, model):
    def reply(request):
        for keyword in ("maxItems", "maxLength"):
            if keyword in json.dumps(request["response_format"]):
                return error(400, "invalid_request_error", f"The property '{keyword}' is not supported")
        answer = opinion(request)
        if agent_of(request) == "oracle_critic":
            [failure] = opinion(request, "FAIL", "critical")["findings"]
            answer["findings"] = [*answer["findings"] * 9, failure | {"reasoning": "on and " * 200}]
        return completion(answer)

    model.reply = reply
    report = judge()
    findings = oracle_review(report).findings

    assert (report.complete, len(model.requests), report.tests[0].hard_gates) == (True, 6, ("critical_oracle_gap",))
    assert (len(findings), max(len(finding.reasoning) for finding in findings)) == (6, 300)


@pytest.mark.parametrize("refuses", [True, False])
def test_a_service_that_refuses_or_ignores_a_schema_is_given_it_in_words(judge, model, refuses):
    def reply(request):
        if refuses and "response_format" in request:
            return error(400, None, "This response_format type is unavailable")
        schema = request["messages"][0]["content"].partition("JSON Schema:\n")[2]
        if not schema:
            return completion("It looks fine to me.")
        return completion({name: [] for name in json.loads(schema)["required"]})

    model.reply = reply
    report = judge()
    assert (report.complete, [call.result for call in report.accounts.calls].count("answered")) == (True, 5)


def test_an_answer_in_a_code_fence_counts(judge, model):
    model.reply = lambda request: completion(f"```json\n{json.dumps(opinion(request), indent=2)}\n```")
    assert (judge().tests[0].test_quality_score, len(model.requests)) == (100, 5)


A, B = (json.dumps({"reasoning": 'It has ``` and {"x": 1}.', "choice": side}) for side in "AB")


@pytest.mark.parametrize(
    ("text", "choice"),
    [
        (f"```\r\n{A}\r\n```\r\n", "A"),
        (f'Given {{"total": 3}} and {{ braces, I say:\n~~~JSON\n{A}\n~~~\nHope that helps!', "A"),
        (f"<think>Perhaps {B}? No.</think>\n{A}", "A"),
        (f"\ufeff{A}{A}", "A"),
        (f"<think>Perhaps {B}", None),
        (f"{A} or else {B}", None),
        (A[:-1], None),
        pytest.param('{"a":' * 100_000, None, id="deep"),
    ],
)
def test_only_one_whole_answer_is_taken_from_a_text(text, choice):
    found = opinion_in(text, Agent.WHICH_IS_BETTER, bound_strings=True)
    assert (found and found.choice) == choice


def test_an_answer_in_parts_counts(judge, model):
    def reply(request):
        parts = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": json.dumps(opinion(request))}]
        return 200, {"choices": [{"message": {"content": parts}}]}, {}

    model.reply = reply
    assert judge().tests[0].test_quality_score == 100


def test_oddly_shaped_replies_cost_only_their_own_review(judge, model):
    odd = [[None], [], None, "text", {"0": 1}, [7], [{"message": None}], [{"message": {"content": {"a": 1}}}]]
    odd += [[{"message": {"content": '{"findings": "\ud800"}'}, "finish_reason": []}]]
    bodies = iter({"choices": choices, "usage": choices} for choices in odd)
    model.reply = only_for("oracle_critic", lambda _: (200, next(bodies), {}))
    report = judge(3)

    assert (report.complete, next(bodies, None)) == (True, None)
    for test in report.tests:
        assert (test.dimension_scores["oracle_strength"], test.dimension_scores["spec_alignment"]) == (None, 1)
        assert test.record_key in report.runtime_warnings[0]


@pytest.mark.parametrize(
    ("refusal", "words", "probes"),
    [
        (error(403, 403, "This model requires moderation. Your input was flagged"), "requires moderation", 0),
        (error(400, "content_filter", "The response was filtered"), "was filtered", 0),
        (error(429, "rate_limit_exceeded", "Request too large on tokens per min"), "account's rate limit", 0),
        (error(400, "invalid_request_error", "prompt is too long: 9 tokens > 8 maximum"), "does not fit", 0),
        ((200, {"error": {"code": 403, "message": "Input flagged"}}, {}), "Input flagged", 0),
        ((400, [{"error": {"code": 400, "message": "Not sk-very-secret's kind"}}], {}), "Not [key]'s kind", 4),
        ((403, "<html>Blocked by the firewall</html>", {}), "Blocked by the firewall", 4),
    ],
)
def test_a_refused_prompt_is_unknown_and_stops_nothing(judge, model, refusal, words, probes):
    def reply(request):
        prompt = request["messages"][1]["content"]
        if "reviewer 0" in prompt or "reviewer 1" in prompt:
            return refusal
        return completion(opinion(request))

    model.reply = reply
    report = judge(3, model_concurrency=1)

    assert (report.complete, report.tests[2].test_quality_score) == (True, 100)
    assert oracle_review(report).status == "UNKNOWN"
    assert words in report.runtime_warnings[0]
    assert [call.result for call in report.accounts.calls].count("probe") == probes


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (error(403, None, "Not in your region"), "Not in your region). Check OPENAI_API_KEY"),
        (error(400, None, "reasoning_effort must be high"), "Change --reasoning-effort"),
        (error(400, None, "max_completion_tokens must be under 2048"), "Change --max-output-tokens"),
        (error(402, 402, "Pay first"), "credit is spent"),
        (error(503, Retry_After="3600"), "unavailable (status 503"),
    ],
)
def test_a_refusal_of_every_prompt_leaves_work_pending_and_names_a_real_setting(judge, model, reply, words):
    model.reply = lambda _: reply
    report = judge()
    assert (report.complete, report.accounts.total.calls) == (False, 0)
    assert words in report.runtime_warnings[0]


def test_a_model_that_never_keeps_to_the_format_is_not_paid_for_the_whole_run(judge, model):
    model.reply = lambda _: completion("I like these tests.")
    report = judge(3, model_concurrency=1)

    assert (exit_of(Ending(report, interrupted=False)), len(model.requests)) == (3, 9)
    assert "The model gave no usable answer at all" in report.runtime_warnings[0]
    assert "Every paid call has ended without a usable answer" in " ".join(report.runtime_warnings)


def test_a_model_that_refuses_everything_is_the_first_warning(judge, model):
    model.reply = lambda _: completion(None, finish="content_filter: OTHER")
    report = judge()
    assert report.complete
    assert "no usable answer at all" in report.runtime_warnings[0]
    assert "refused" in report.runtime_warnings[1]


def test_an_overload_that_says_when_to_come_back_is_not_a_failure(judge, model):
    def reply(request):
        if len(model.requests) <= 5:
            return error(503, Retry_After="0.01")
        return completion(opinion(request))

    model.reply = reply
    assert judge().complete


def test_a_wait_may_be_given_as_a_date():
    def wait(header):
        return problem_of(503, {}, {"retry-after": header}, api_key="key").wait

    tomorrow = format_datetime(datetime.now(UTC) + timedelta(days=1), usegmt=True)
    assert wait(tomorrow) / 3600 == pytest.approx(24, abs=1)
    assert [wait(odd) for odd in ("soon", "nan", "-1")] == [None] * 3


def test_a_short_key_is_not_taken_out_of_other_words():
    problem = problem_of(400, {"message": "x may not use maxItems"}, {}, api_key="x")
    assert problem.message == "[key] may not use maxItems"


def caps_sent(model):
    return [name for request in model.requests for name in request if name.endswith("_tokens")]


def test_other_models_than_openais_get_the_older_name_for_the_limit_unless_they_refuse_it(judge, model):
    def reply(request):
        if "max_tokens" in request:
            return error(400, "unsupported_parameter", "'max_tokens' is not supported. Use 'max_completion_tokens'.")
        return completion(opinion(request))

    model.reply = reply
    assert judge(model="my-deployment").complete
    assert caps_sent(model) == ["max_tokens", *["max_completion_tokens"] * 5]


def test_a_limit_that_was_ignored_is_sent_under_its_older_name(judge, model):
    model.reply = lambda request: with_usage(
        request, prompt_tokens=4000, completion_tokens=request.get("max_tokens", 9000)
    )
    assert judge().complete
    assert caps_sent(model) == ["max_completion_tokens", *["max_tokens"] * 4]


def test_a_server_that_answers_one_call_at_a_time_gets_the_timeout_for_each(model):
    clock, arrivals, turns = MockClock(), threading.Semaphore(0), threading.Semaphore(0)
    conditions = ModelConditions(
        name="slow", base_url=model.url, max_output_tokens=9, reasoning_effort=None, prompts={}
    )
    spending = Spending({}, Tariff("slow", None), State(), lambda _: anyio.lowlevel.checkpoint())
    answered = threading.Semaphore(0)

    def reply(_):
        arrivals.release()
        turns.acquire(timeout=60)
        return completion("Done.")

    async def call(service):
        await service.complete({"messages": []}, OpenCall(spending, Usage(), rank=0))
        answered.release()

    async def calls():
        async with (
            Service(conditions, api_key="key", timeout=10, at_once=5, announce=print) as service,
            anyio.create_task_group() as tasks,
        ):
            for _ in range(5):
                tasks.start_soon(call, service)
                await anyio.to_thread.run_sync(arrivals.acquire)
            for _ in range(5):
                clock.jump(8)
                turns.release()
                assert await anyio.to_thread.run_sync(answered.acquire, True, 60)

    model.reply = reply
    anyio.run(calls, backend="trio", backend_options={"clock": clock})
    assert (clock.current_time(), len(model.requests)) == (40, 5)


def test_the_queue_is_not_timed_but_a_lost_call_ends():
    ended = {}

    async def call(deadlines, answered_at):
        try:
            with deadlines.timed():
                await anyio.sleep_until(answered_at)
            ended[answered_at] = "answered"
        except TimeoutError:
            ended[answered_at] = anyio.current_time()

    async def calls():
        deadlines = Deadlines(10, at_once=3)
        async with anyio.create_task_group() as tasks:
            for answered_at in (8, 16, 24, 32, 40, 1000):
                tasks.start_soon(call, deadlines, answered_at)

    anyio.run(calls, backend="trio", backend_options={"clock": MockClock(autojump_threshold=0)})
    assert ended == dict.fromkeys((8, 16, 24, 32, 40), "answered") | {1000: 42}
