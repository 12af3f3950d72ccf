import json
import threading
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corecast.base.errors import CorecastError
from corecast.llm.limits import Budget, Pace
from corecast.llm.messages import NoReply, Request, Usage
from corecast.llm.models import KNOWN
from llm.scripted import KEY, completion, error


def test_a_thread_carries_its_earlier_replies(ask, server):
    assert ask("one/two") == ["reply to two"]
    assert [m["content"] for m in server.chats[1]["messages"]] == ["Be brief.", "one", "reply to one", "two"]


def test_nothing_is_paid_for_twice(ask, server):
    ask("one/two")
    assert ask.session.budget.spent == pytest.approx(2 * (500 * 0.1 + 100 * 0.5) / 1e6)
    assert ask("one/two", max_cost=0, llm_max_output=50) == ["reply to two"]
    assert len(server.chats) == 2 and ask.session.budget.spent == 0
    ask("one/three")
    ask("one", llm_model="gpt-4o")
    assert len(server.chats) == 4


def test_a_saved_reply_keeps_its_key_and_format(ask, server, tmp_path):
    key = Request("m", [{"role": "user", "content": "é"}], 9, {"temperature": 0}).key
    assert key == "0ca0b915f85759ac5cacb8c5d46c2bdbdd16a93899c9a3884a0e475744bef247"
    ask("one")
    (path,) = tmp_path.glob("llm/replies/*/*.json")
    record = {"format": 1, "response": completion("from an old home")[1], "max_output": 9, "dollars": 0.1}
    path.write_text(json.dumps(record))
    assert ask("one") == ["from an old home"]
    path.write_text(json.dumps(record | {"format": 2}))
    with pytest.raises(CorecastError, match="newer corecast"):
        ask("one")


def test_a_damaged_reply_stops_only_its_own_filing(ask, tmp_path):
    ask("one")
    next(tmp_path.glob("llm/replies/*/*.json")).write_text("{")
    first, second = ask("one", "two")
    assert "is damaged" in first and second == "reply to two"


def test_a_run_that_dies_keeps_what_had_arrived(ask, server, monkeypatch):
    def interrupt(self, tokens):
        if server.chats:
            raise KeyboardInterrupt
        return 0

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Pace, "book", interrupt)
        ask("one/two", "three")
    assert ask("one/two", "three") == ["reply to two", "reply to three"] and len(server.chats) == 3


def test_calls_run_at_once_but_one_request_goes_once(ask, server):
    together = threading.Barrier(3, timeout=10)
    server.script.extend([lambda _: completion(f"one of three {together.wait() < 3}")] * 3)
    assert ask("a", "a", "b", "c", llm_concurrency=4) == ["one of three True"] * 4
    assert len(server.chats) == 3


@pytest.mark.parametrize("status", [429, 500, 503])
def test_a_busy_server_is_tried_again(ask, server, status):
    server.script.extend([error(status, "slow down", "rate_limit_error")] * 2)
    assert ask("one") == ["reply to one"] and len(server.chats) == 3


def test_a_server_that_stays_busy_loses_one_filing(ask, server):
    server.script.extend([error(429, "slow down")] * 6)
    assert ask("one", "two") == ["127.0.0.1 answered 429: slow down", "reply to two"]


@pytest.mark.parametrize(
    ("refusal", "advice"),
    [
        (error(429, "no credit", "insufficient_quota"), "Add credit"),
        (error(401, f"Incorrect API key provided: {KEY}"), "Check OPENAI_API_KEY"),
        (error(404, "no such model"), "Check CORECAST_LLM_MODEL"),
    ],
)
def test_what_would_fail_every_call_stops_the_run_at_once(ask, server, refusal, advice):
    server.script.extend([completion("fine"), refusal])
    first, second, third = ask("one", "two", "three")
    assert first == "fine" and advice in second and third.startswith("not asked") and len(server.chats) == 2
    assert advice in str(ask.session.fatal) and KEY not in second + third


def test_a_time_out_is_tried_once_more_and_counts_against_the_cap(ask, server):
    server.script.extend([lambda _: time.sleep(1.5) or completion("late")] * 2)
    assert "CORECAST_LLM_TIMEOUT" in ask("one", llm_timeout=0.5)[0]
    assert len(server.chats) == 2 and ask.session.budget.spent > 2 * 16_000 * 0.5 / 1e6


@pytest.mark.parametrize(
    ("reply", "reason", "is_saved"),
    [
        (completion(None, refusal="I cannot"), "refused: I cannot", True),
        (completion("CORE EARNINGS: 1", finish="length"), "cut off", True),
        (completion("half", finish="content_filter"), "content filter", True),
        (completion(" "), "empty", True),
        ((200, {"choices": []}), "empty", True),
        ((200, "<html>a proxy</html>"), "no chat completion", False),
        (error(400, "This model's maximum context length is 8 tokens"), "CORECAST_LLM_CONTEXT", False),
        (error(429, "Request too large for this model"), "too long", False),
    ],
)
def test_a_bad_reply_is_a_reason_and_ends_its_thread(ask, server, reply, reason, is_saved):
    server.script.append(reply)
    assert reason in ask("one/two")[0] and len(server.chats) == 1
    assert (reason in ask("one/two")[0]) == is_saved


def test_a_higher_cap_asks_a_cut_off_request_again(ask, server):
    server.script.append(completion("half", finish="length"))
    ask("one", llm_max_output=10)
    assert ask("one", llm_max_output=20) == ["reply to one"]


def test_a_server_that_silently_drops_input_is_caught(ask, server):
    server.script.append(completion("about the tail", tokens=(4096, 9)))
    assert "read only 4,096" in ask("word " * 9000, llm_model="local", llm_prices="0")[0]
    assert ask("word " * 9000, llm_model="local", llm_prices="0")[0].startswith("reply to")


def test_an_estimate_over_the_cap_sends_nothing(ask, server):
    with pytest.raises(CorecastError, match=r"2 calls .* over the cap of \$0.001"):
        ask("one/two", max_cost=0.001)
    assert not server.paths


def test_the_cap_holds_when_replies_cost_more_than_estimated(ask, server):
    server.answer = completion("long", tokens=(10, 16_000))  # $0.008, against an estimate of $0.002
    outcomes = ask(*"abcdefgh", max_cost=0.03, llm_concurrency=8)
    assert outcomes.count("long") == len(server.chats) == 3 and ask.session.budget.spent <= 0.03
    assert sum("--max-cost" in outcome for outcome in outcomes) == 5


@given(st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1))), st.floats(0, 3))
def test_no_sequence_of_calls_passes_the_cap(calls, cap):
    budget = Budget(cap)
    for most, share in calls:
        try:
            budget.hold(most)
        except NoReply:
            assert budget.spent + most > cap
        else:
            budget.charge(most * share, Usage())
            budget.release(most)
    assert budget.spent <= cap


def test_the_pace_obeys_the_tighter_limit():
    pace = Pace(requests_per_minute=6, tokens_per_minute=1000)
    assert [pace.book(tokens) for tokens in (1, 1000, 1)] == pytest.approx([0, 10, 70], abs=1)


def test_prices_follow_the_list():
    luna = KNOWN["gpt-6-luna"]
    assert luna.cost(Usage(200_000, 10_000, cached=100_000)) == pytest.approx(0.01 + 0.001 + 0.005)
    assert luna.cost(Usage(100_000, cache_writes=100_000), batch=True) == pytest.approx(0.00625)
    assert luna.cost(Usage(1_000_000, 1_000_000)) == pytest.approx(0.2 + 0.75)


def test_only_models_that_take_a_temperature_get_one(ask, server):
    ask("one", llm_parameters='{"reasoning_effort": "low"}')
    ask("one", llm_model="gpt-4o")
    assert [(chat.get("temperature"), chat.get("reasoning_effort")) for chat in server.chats] == [
        (None, "low"),
        (0, None),
    ]


def test_a_dropped_connection_counts_against_the_cap(ask, server, monkeypatch):
    def drop(body):
        raise ConnectionResetError

    monkeypatch.setattr(server, "handle_error", lambda *_: None)
    server.answer = drop
    assert "--max-cost" in ask("one", max_cost=0.01)[0] and len(server.chats) == 1


def test_a_reply_that_echoes_the_key_is_saved_without_it(ask, server, tmp_path):
    server.answer = 200, completion("fine")[1] | {"headers": {"Authorization": f"Bearer {KEY}"}}
    assert ask("one") == ["fine"]
    assert KEY not in next(tmp_path.glob("llm/replies/*/*.json")).read_text()
