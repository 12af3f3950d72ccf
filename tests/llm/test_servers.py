"""Servers that depart from OpenAI's ways: what they refuse, what they bill, and when a run gives up."""

import random
import threading

import pytest

from corecast.base.errors import CorecastError
from corecast.llm.delivery import Route
from corecast.llm.models import chosen_model
from corecast.llm.settings import LLMSettings
from llm.scripted import completion, error

OTHER = {"llm_model": "other", "llm_prices": "1,10"}
FREE = {"llm_model": "other", "llm_prices": "0"}
MANY = [f"filing {number}" for number in range(24)]


def with_usage(usage, text="fine"):
    return 200, completion(text)[1] | {"usage": usage}


def refusing(name, refusal):
    return lambda body: refusal if name in body else completion("fine")


def forbidden(name):
    detail = [{"type": "extra_forbidden", "loc": ["body", name], "msg": "Extra inputs are not permitted"}]
    return 422, {"object": "error", "message": {"detail": [detail[0] | {"input": 16000}]}}


@pytest.mark.parametrize(
    ("reply", "output"),
    [
        (with_usage({"prompt_tokens": 4, "completion_tokens": 100, "total_tokens": 15_004}), 15_000),
        (
            with_usage(
                {
                    "prompt_tokens": 4,
                    "completion_tokens": 100,
                    "completion_tokens_details": {"reasoning_tokens": 14_900},
                }
            ),
            15_000,
        ),
        (with_usage(None), 16_000),
        (with_usage({"prompt_tokens": 4}), 16_000),
        (with_usage({"prompt_tokens": 4.0, "completion_tokens": "many"}), 16_000),
        (with_usage({"total_tokens": 40_000}), 40_000),
        (with_usage(None, "word " * 30_000), 30_000),
        (completion("past the cap", tokens=(4, 60_000)), 60_000),
        (completion("half", finish="error", tokens=(4, 15_000)), 15_000),
        (error(504, "the model took too long"), 16_000),
    ],
)
def test_the_cap_holds_however_the_server_counts(ask, server, reply, output):
    server.answer = reply
    ask(*MANY, llm_concurrency=8, **OTHER)
    billed = len(server.chats) * output * 10 / 1e6
    assert 0 < billed <= 2 and ask.session.budget.spent == pytest.approx(billed, rel=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_the_cap_holds_when_replies_of_any_length_ignore_the_output_cap(ask, server, seed):
    lengths, billed = random.Random(seed), []

    def answer(body):
        billed.append(output := lengths.choice([500, 500, 40_000, 128_000]))
        return completion("fine", tokens=(4, output))

    server.answer = answer
    outcomes = ask(*MANY, llm_concurrency=8, max_cost=4, **OTHER)
    assert sum(billed) * 10 / 1e6 <= 4 and "--max-cost" in str(outcomes)


@pytest.mark.parametrize("route", [Route(), Route(batch=True)])
def test_the_cap_holds_when_every_reply_is_as_long_as_can_be(ask, server, route):
    server.answer = completion("fine", tokens=(4, 128_000))
    ask(*MANY, route=route, llm_concurrency=8, **OTHER)
    assert 0 < len(server.chats) * (0.64 if route.batch else 1.28) <= 2


@pytest.mark.parametrize("route", [Route(), Route(batch=True)])
def test_only_a_servers_first_overlong_reply_can_pass_a_small_cap(ask, server, route, tmp_path, caplog):
    server.answer = completion("fine", tokens=(4, 128_000))
    for _ in range(2):
        outcomes = ask(*MANY[:8], route=route, llm_concurrency=8, max_cost=0.5, **OTHER)
    (note,) = tmp_path.glob("llm/overruns/*")
    assert len(server.chats) == 1 and "ignores the output cap" in str(outcomes) and str(note) in caplog.text
    ask("one", route=route, max_cost=0.5, **OTHER | {"llm_model": "another"})
    assert len(server.chats) == 2


def test_a_dear_model_is_asked_one_call_at_a_time_and_a_cheap_one_at_once(ask, server):
    assert ask("a", "b", llm_model="other", llm_prices="5,25", llm_concurrency=2) == [
        "reply to a",
        "reply to b",
    ]
    together = threading.Barrier(2, timeout=10)
    server.answer = lambda _: completion(f"together {together.wait() < 2}")
    assert ask("c", "d", llm_concurrency=2) == ["together True"] * 2


def test_a_local_address_is_no_price(ask, server):
    with pytest.raises(CorecastError, match="CORECAST_LLM_PRICES=0") as refusal:
        ask("one", llm_model="behind-a-proxy")
    assert not server.paths and "gpt-6-luna" in str(refusal.value) and "gpt-4o" not in str(refusal.value)
    assert ask("one", max_cost=0, **FREE) == ["reply to one"]
    with pytest.raises(CorecastError, match="OpenAI charges"):
        chosen_model(LLMSettings(llm_prices=0), is_openai=True)


def test_a_gateways_own_bill_outranks_a_price_of_zero(ask, server):
    server.answer = with_usage({"prompt_tokens": 4, "completion_tokens": 9, "cost": 0.75})
    assert ask(*MANY, **FREE).count("fine") == len(server.chats) == 2


def test_a_model_that_is_about_to_end_still_works_and_says_so(ask, caplog):
    assert ask("one", llm_model="gpt-4o") == ["reply to one"] and "2027-01-14" in caplog.text


@pytest.mark.parametrize(
    ("name", "refusal", "settings"),
    [
        ("max_completion_tokens", forbidden("max_completion_tokens"), {}),
        ("max_tokens", error(400, "'max_tokens' is not supported. Use 'max_completion_tokens'."), OTHER),
        ("temperature", error(400, "`temperature` is deprecated for this model."), OTHER),
        ("temperature", (400, [error(400, "'temperature' does not support 0")[1]]), OTHER),
    ],
)
def test_a_refused_parameter_is_sent_once_and_its_reply_is_found_again(ask, server, name, refusal, settings):
    server.answer = refusing(name, refusal)
    for _ in range(2):
        assert ask("a", "b", "c", **settings) == ["fine"] * 3 and not ask.session.fatal
    assert [name in chat for chat in server.chats] == [True, False, False, False]
    assert all(len({"max_tokens", "max_completion_tokens"} & set(chat)) == 1 for chat in server.chats)


def test_calls_under_way_all_adapt(ask, server):
    server.answer = refusing("temperature", error(400, "no temperature"))
    assert ask(*MANY[:8], llm_concurrency=8, **FREE) == ["fine"] * 8


def test_a_batch_is_sent_again_without_a_refused_parameter(ask, server):
    server.answer = refusing("temperature", error(400, "no temperature"))
    assert ask("a", "b", route=Route(batch=True), **OTHER) == ["fine"] * 2 and len(server.batches) == 2


def test_the_users_own_parameter_is_never_dropped(ask, server):
    server.answer = refusing("temperature", error(400, "no temperature"))
    ask("a", "b", llm_parameters={"temperature": 0.5})
    assert "CORECAST_LLM_PARAMETERS" in str(ask.session.fatal) and len(server.chats) == 1


def test_no_request_goes_without_an_output_cap(ask, server):
    server.answer = lambda body: forbidden("max_tokens" if "max_tokens" in body else "max_completion_tokens")
    ask(*MANY)
    assert ask.session.fatal and len(server.chats) == 5


def test_a_server_that_ignores_one_name_of_the_cap_gets_the_other(ask, server):
    server.answer = lambda body: completion("fine", tokens=(4, body.get("max_tokens", 50_000)))
    ask("a", "b", **FREE)
    ask("a", "b")
    assert ["max_tokens" in chat for chat in server.chats] == [True, True, False, True]


def window_of(size):
    def answer(body):
        prompt, cap = len(body["messages"][-1]["content"].split()) + 20, body["max_tokens"]
        if prompt + cap <= size:
            return completion(f"room for {cap}", tokens=(prompt, 9))
        asked = f"you requested {prompt + cap} tokens ({prompt} in the messages, {cap} in the completion)"
        return error(400, f"This model's maximum context length is {size} tokens. However, {asked}.")

    return answer


def test_the_output_cap_shrinks_to_fit_beside_the_prompt(ask, server):
    server.answer = window_of(8192)
    fits, too_long = ask("word " * 5000, "word " * 12_000, **FREE)
    assert 2800 < int(fits.split()[-1]) < 3200 and "CORECAST_LLM_CONTEXT to 6144" in too_long
    assert len(server.chats) == 3 and not ask.session.fatal


def test_the_output_cap_shrinks_to_the_models_own_limit(ask, server):
    refusal = error(400, "`max_tokens` must be less than or equal to `8192`")
    server.answer = lambda body: (
        refusal if body["max_tokens"] > 8192 else completion("half", "length", (4, 8000))
    )
    assert "cut off at 8,000 tokens, where the server had no more room" in ask("one", **FREE)[0]


@pytest.mark.parametrize(
    ("reply", "calls"),
    [
        (error(402, "Insufficient credits"), 1),
        (error(400, "Your credit balance is too low"), 4),
        ((200, "<html>a login page</html>"), 4),
        ((200, {"error": {"code": 502, "message": "the provider is down"}}), 12),
    ],
)
def test_an_error_that_every_request_meets_stops_the_run(ask, server, reply, calls):
    server.answer = reply
    assert ask(*MANY)[-1].startswith("not asked") and ask.session.fatal and len(server.chats) == calls


@pytest.mark.parametrize("route", [Route(), Route(batch=True)])
def test_a_short_run_with_no_answer_fails(ask, server, route):
    server.answer = error(400, "no such deployment")
    ask("one", route=route)
    assert "no such deployment" in str(ask.session.fatal)


def test_filings_that_are_filtered_stop_nothing(ask, server):
    server.script.extend([error(400, "It triggered the content management policy")] * 5)
    assert ask(*"abcdef")[-1] == "reply to f" and not ask.session.fatal


def test_a_reply_that_broke_off_is_tried_again_and_never_kept(ask, server, tmp_path):
    broken = completion("CORE EARNINGS: 1", finish="error")
    server.script.extend([broken] * 4)
    assert "broke off" in ask("one")[0] and not list(tmp_path.glob("llm/replies/*/*"))
    assert ask("one") == ["reply to one"] and len(server.chats) == 5
    server.script.append(broken)
    assert "finish_reason is error" in ask("two", route=Route(batch=True))[0]
    assert ask("two", route=Route(batch=True)) == ["reply to two"]


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr("corecast.llm.server._pause", lambda _: 0)
