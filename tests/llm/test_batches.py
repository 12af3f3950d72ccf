import json

import pytest

from corecast.base.errors import CorecastError
from corecast.llm import batches
from corecast.llm.delivery import Route
from corecast.llm.server import Server
from llm.scripted import completion, error

BATCH = Route(batch=True)


def test_threads_take_a_batch_a_turn_at_half_price(ask, server, tmp_path):
    assert ask("a/b/c", "d", route=BATCH) == ["reply to c", "reply to d"]
    assert len(server.batches) == 3 and ("POST", "/v1/chat/completions") not in server.paths
    assert ask.session.budget.spent == pytest.approx(4 * (500 * 0.1 + 100 * 0.5) / 2e6)
    assert not list(tmp_path.glob("llm/batches/*"))


def test_a_later_run_collects_a_batch_and_no_run_repeats_it(ask, server):
    server.batch_status = "in_progress"
    for route in (BATCH, BATCH, Route()):
        assert "not finished" in ask("a", route=route, llm_batch_wait=0)[0]
    assert len(server.batches) == 1 and not server.chats
    server.batch_status = "completed"
    assert ask("a", max_cost=0) == ["reply to a"] and len(server.chats) == 1


def test_a_batch_whose_id_never_arrived_is_found_again(ask, server):
    server.lose_batch_reply = True
    assert "could not be started" in ask("a", route=BATCH)[0]
    assert ask("a", route=BATCH) == ["reply to a"] and len(server.batches) == 1


def test_an_expired_batch_keeps_its_finished_lines(ask, server):
    server.batch_status = "expired"
    assert ask("a", "b", route=BATCH) == ["reply to a", "the batch request failed: out of time"]
    server.batch_status = "completed"
    assert ask("a", "b", route=BATCH) == ["reply to a", "reply to b"] and len(server.chats) == 2


def test_a_failed_batch_or_line_says_why(ask, server):
    server.batch_status = "failed"
    assert "too many queued tokens" in ask("a", route=BATCH)[0]
    server.batch_status = "completed"
    server.script.append(error(400, "bad line"))
    assert ask("a", "b", route=BATCH) == ["reply to a", "the batch request failed: bad line"]


def test_a_batch_of_another_account_is_named(ask, server):
    server.batch_status = "in_progress"
    ask("a", route=BATCH, llm_batch_wait=0)
    server.batches.clear()
    with pytest.raises(CorecastError, match="does not know batch batch-0"):
        ask("a")


def test_batches_are_split_at_the_limit_and_held_to_the_cap(ask, server, monkeypatch):
    monkeypatch.setattr(batches, "MAX_LINES", 2)
    monkeypatch.setattr(Server, "is_openai", True)
    server.answer = completion("long", tokens=(10, 16_000))
    assert ask(*"abcdef", route=BATCH, max_cost=0.013).count("long") == 3
    assert len(server.batches) == 2 and ask.session.budget.spent <= 0.013


def test_requests_go_out_and_replies_come_back_as_files(ask, server, tmp_path, caplog):
    requests, replies = tmp_path / "requests.jsonl", tmp_path / "replies.jsonl"
    assert "awaits a reply" in ask("a/b", route=Route(export_to=requests), max_cost=0)[0]
    assert set(json.loads(requests.read_text())) == {"custom_id", "method", "url", "body"}
    stray = json.dumps({"custom_id": "../../x", "response": {"body": completion("x")[1]}})
    replies.write_text(f"{stray}\n{server.results(requests.read_text())}cut sho", encoding="utf-16")
    ask("a/b", route=Route(export_to=requests, import_from=replies))
    assert "line 1" in caplog.text and "line 3" in caplog.text
    replies.write_text(server.results(requests.read_text()))
    assert ask("a/b", route=Route(import_from=replies)) == ["reply to b"] and not server.paths


def test_a_batch_that_may_have_started_keeps_its_share_of_the_cap(ask, server):
    server.lose_batch_reply = True
    ask(*"abcdef", route=BATCH, max_cost=0.013)
    assert len(server.batches) == 1


def test_a_batch_reply_that_counts_no_tokens_is_charged_its_worst_case(ask, server):
    server.answer = completion("uncounted", tokens=(0, 0))
    assert ask(*"abcdef", route=BATCH, max_cost=0.013).count("uncounted") == 3


@pytest.mark.parametrize("words", ["Enqueued token limit reached. Limit: 10 enqueued tokens.", "Too many."])
def test_a_batch_over_the_accounts_queue_goes_in_parts(ask, server, tmp_path, words):
    server.queue_limit = 2, words
    assert ask(*"abcdefgh", route=BATCH) == [f"reply to {each}" for each in "abcdefgh"]
    failed = [each for each in server.batches.values() if each["status"] == "failed"]
    assert len(failed) == (1 if "Limit" in words else 2) and len(server.chats) == 8
    assert not (tmp_path / "llm/queue.json").exists() and not ask.session.fatal


def test_the_parts_go_on_over_runs_that_do_not_wait(ask, server):
    server.queue_limit, server.batch_status = (2, "Too many."), "in_progress"
    assert "queue is full" in ask(*"abcd", route=BATCH, llm_batch_wait=0)[-1]
    assert "queue is full" in ask(*"abcd", route=BATCH, llm_batch_wait=0)[-1] and len(server.batches) == 2
    server.batch_status = "completed"
    assert ask(*"abcd", route=BATCH)[-1] == "reply to d" and len(server.batches) == 3


def test_a_queue_with_room_for_nothing_stops_the_run(ask, server):
    server.queue_limit = 0, "Too many."
    ask(*"abcdefgh", route=BATCH)
    assert "Too many" in str(ask.session.fatal) and len(server.batches) == 7


def test_requests_never_replace_replies(ask, server, tmp_path):
    ask("a", route=Route(export_to=(path := tmp_path / "a.jsonl")))
    path.write_text(paid := path.read_text() + server.results(path.read_text()))
    with pytest.raises(CorecastError, match="is not a corecast file of requests"):
        ask("a", route=Route(export_to=path))
    assert path.read_text() == paid


@pytest.mark.parametrize("depth", [700, 100_000])
def test_a_reply_that_is_nested_too_deep_is_named(ask, server, tmp_path, caplog, depth):
    ask("a", route=Route(export_to=(path := tmp_path / "a.jsonl")))
    deep = f'"more": {"[" * depth}{"]" * depth}, "choices"'
    path.write_text(server.results(path.read_text()).replace('"choices"', deep))
    assert "awaits a reply" in ask("a", route=Route(import_from=path))[0] and "line 1" in caplog.text
