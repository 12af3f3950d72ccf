"""Which reports an order reads, and which saved reading is in force for each."""

import json
from dataclasses import asdict, replace
from datetime import date

import polars as pl
import pytest

from corecast.base.errors import CorecastError
from corecast.core_earnings.documents import one_a_period
from corecast.core_earnings.readings import asking
from corecast.core_earnings.readings.asking import ask
from corecast.core_earnings.readings.order import Order
from corecast.core_earnings.readings.saved import Reading, Readings, load_all
from corecast.llm.session import Session
from corecast.llm.settings import LLMSettings
from corecast.llm.store import Replies, write_record
from corecast.sources.tables import COMPANIES, DOCUMENTS
from llm.scripted import completion, error

REPORTS = {  # accession: form, fiscal year and period end
    "k23": ("10-K", 2023, date(2023, 12, 31)),
    "q24": ("10-Q", 2024, date(2024, 9, 30)),
    "k24": ("10-K", 2024, date(2024, 12, 31)),
    "q25a": ("10-Q", 2025, date(2025, 3, 31)),
    "q25b": ("10-Q", 2025, date(2025, 6, 30)),
    "amended": ("10-Q/A", 2025, date(2025, 6, 30)),
}
NO_ITEMS = '{"items": []}'


def page(form, end):
    return f"<html><body><p>FORM {form}</p><p>A restructuring charge of $5 million, {end}.</p></body>"


@pytest.fixture
def documents(tmp_path):
    rows = []
    for accession, (form, year, end) in REPORTS.items():
        (tmp_path / f"{accession}.htm").write_text(page(form, end))
        row = {"accession": accession, "form": form, "fiscal_year": year, "period_end": end}
        rows.append(row | {"cik": 1, "main_cik": 1, "path": f"{accession}.htm"})
    return pl.DataFrame(rows, DOCUMENTS.schema)


@pytest.fixture
def read(server, documents, tmp_path):
    server.answer = lambda body: completion(
        NO_ITEMS if "response_format" in body else "CORE EARNINGS: 12.5 million"
    )

    def run(methods="grounded", model="gpt-6-luna", **options):
        order = Order(methods.split(), [1], **options)
        settings = LLMSettings(llm_model=model, monthly_cost=1, llm_requests_per_minute=10**6)
        wanted = order.documents(documents, tmp_path)
        ask(Session(settings, tmp_path), order, wanted, pl.DataFrame(schema=COMPANIES.schema))
        return {(each.accession, each.method): each for each in load_all(tmp_path)[0]}

    return run


@pytest.mark.parametrize(
    ("options", "accessions"),
    [
        ({}, ["k24"]),
        ({"years": [2023, 2025]}, ["k23", "k24"]),
        ({"quarters": True}, ["k24", "q25a", "q25b"]),
        ({"quarters": True, "years": [2024, 2024]}, ["q24", "k24"]),
    ],
)
def test_10qs_are_read_only_when_asked_for(documents, tmp_path, options, accessions):
    assert list(Order(["grounded"], [1], **options).documents(documents, tmp_path)["accession"]) == accessions


def test_a_period_has_its_first_original_of_full_length(documents):
    year = documents.filter(accession="k24")
    rivals = [
        year.with_columns(accession=pl.lit(name), form=pl.lit(form), filed=date(2025, month, 1))
        for month, (name, form) in enumerate(
            {"a": "10-K/A", "t": "10-KT", "z": "10-K", "b": "10-K"}.items(), 1
        )
    ]
    chosen = one_a_period(pl.concat([*rivals, documents.filter(pl.col("accession") != "k24")]))
    assert list(chosen["accession"]) == ["k23", "q24", "z", "q25a", "q25b"]


def test_a_10qs_reading_stands_beside_its_10ks_and_is_grounded(read):
    saved = read("grounded lazy", quarters=True, years=[2024, 2024])
    assert {key: (each.form, len(each.replies)) for key, each in saved.items()} == {
        ("k24", "grounded"): ("10-K", 1),
        ("k24", "lazy"): ("10-K", 1),
        ("q24", "grounded"): ("10-Q", 1),
    }
    with pytest.raises(CorecastError, match="Only grounded"):
        read("lazy", quarters=True)


def test_a_reading_under_its_year_is_found_again_and_then_replaced(read, server, tmp_path):
    (first,) = read().values()
    (file,) = tmp_path.glob("llm/readings/*")
    file.unlink()
    record = {name: value for name, value in asdict(first).items() if name != "form"}
    write_record(file.with_name("1-2024-grounded.json"), record)
    write_record(file.with_name("9-2024-grounded.json"), record | {"cik": 9, "replies": []})
    assert list(read().values()) == list(read(model="gpt-6.1-terra", scheduled=True).values()) == [first]
    assert len(server.chats) == 1 and not file.exists()
    read(model="gpt-6.1-terra")
    assert [json.loads(each.read_text())["model"] for each in file.parent.iterdir()] == ["gpt-6.1-terra"]


def test_a_new_releases_request_is_sent_only_with_reread_and_then_once(read, server, monkeypatch):
    (first,) = read().values()
    assert list(read(reread=True).values()) == [first]
    prompts = asking.load_prompts()
    better = prompts | {"grounded": prompts["grounded"] + "Take care."}
    monkeypatch.setattr(asking, "load_prompts", lambda folder: better)
    assert list(read().values()) == [first] and len(server.chats) == 1
    server.script.append(error(400, "blocked by the content filter"))
    (failed,) = read(reread=True).values()
    assert failed.replies == first.replies and failed.failure
    (second,) = read().values()  # What was asked for and failed is tried again.
    assert second.replies != first.replies and not second.failure
    assert list(read(reread=True).values()) == list(read().values()) == [second] and len(server.chats) == 3


def test_a_reading_follows_a_local_file_whose_accession_becomes_known(read, server, tmp_path):
    local = Reading(1, 2024, "grounded", "local-1", "k24.htm", "2024-12-31", None, None, None, "m", ["key"])
    Readings(tmp_path).save(local)
    assert list(read(scheduled=True).values()) == [local] and not server.chats
    assert list(read()) == [("k24", "grounded")]


def test_only_a_document_whose_form_has_changed_is_refused(read, tmp_path):
    quarter = read(quarters=True)["q25a", "grounded"]
    assert quarter.filing(tmp_path).identity.form == "10-Q"
    for swapped in (replace(quarter, path="k24.htm"), replace(quarter, form="10-K")):
        with pytest.raises(CorecastError, match="is now a 10-"):
            swapped.filing(tmp_path)


@pytest.mark.parametrize("method", ["grounded", "lazy"])
def test_an_unreadable_reply_leaves_the_earlier_reading_and_is_paid_for_once(read, server, method):
    (good,) = read(method).values()
    server.answer = completion("I would rather write a poem.")
    for _ in range(2):
        (now,) = read(method, model="gpt-6.1-terra").values()
        assert replace(now, failure=None) == good and now.failure.startswith("gpt-6.1-terra: the reply")
    assert list(read(method).values()) == [good] and len(server.chats) == 2


def test_a_saved_reply_that_broke_off_is_asked_for_again(read, server, tmp_path):
    (first,) = read().values()
    record = {"response": completion("{", finish="error")[1], "max_output": 16_000, "dollars": 0.1}
    write_record(Replies(tmp_path).path(first.replies[0]), record)
    assert list(read().values()) == [first] and len(server.chats) == 2


@pytest.fixture
def carry(read, tmp_path):
    """Import replies to the last export, each with more fields. Gives the reading and its reply."""
    requests, replies = tmp_path / "requests.jsonl", tmp_path / "replies.jsonl"

    def run(*answers, method="grounded", model="gpt-6-luna", export=False):
        if not requests.exists():
            read(method, export_requests=str(requests))
        key = json.loads(requests.read_text())["custom_id"]
        lines = [
            {"custom_id": more.pop("custom_id", key), "response": {"body": completion(text)[1] | more}}
            for text, more in answers
        ]
        replies.write_text("\n".join(map(json.dumps, lines)) + "\n" + "[" * 100_000)
        files = {"import_replies": str(replies), "export_requests": str(requests) if export else None}
        (reading,) = read(method, model, **files).values()
        return reading, Replies(tmp_path).get(reading.replies[-1]) if reading.replies else None

    return run


@pytest.mark.parametrize("bad", ["", "no JSON"])
def test_an_imported_good_reply_replaces_a_bad_one_but_never_the_reverse(carry, bad):
    carry((bad, {}))
    assert carry((NO_ITEMS, {}), (bad, {}))[1].text() == NO_ITEMS
    assert carry((bad, {}), (f" {NO_ITEMS}", {}))[1].text() == NO_ITEMS


def test_an_unknown_custom_id_is_named_and_not_counted(carry, tmp_path, caplog):
    caplog.set_level("INFO", "corecast")
    carry((NO_ITEMS, {"custom_id": "f" * 64}), (NO_ITEMS, {"custom_id": "request-1"}))
    assert "f" * 64 in caplog.text and "request-1" in caplog.text and "gave 0 new replies" in caplog.text
    assert not list(tmp_path.glob("llm/replies/*/*"))


@pytest.mark.parametrize(
    ("named", "setting", "filed", "dollars"),
    [
        ("gpt-6-luna-2026-10-01", "gpt-6-luna", "gpt-6-luna", 0.00005),
        ("gpt-6.1-terra-2026-10-01", "gpt-6-luna", "gpt-6.1-terra", 0.0005),
        ("gpt-6.1-terra", "gpt-6.1-terra", "gpt-6.1-terra", 0.0005),
        ("gpt-6-luna", "gpt-6.1-terra", "gpt-6-luna", 0.00005),
        ("another-makers", "gpt-6-luna", "another-makers", None),
    ],
)
def test_an_imported_reply_is_filed_under_its_own_model(carry, read, server, named, setting, filed, dollars):
    reading, reply = carry((NO_ITEMS, {"model": named}), model=setting)
    assert (reading.model, reading.failure, reply.dollars) == (filed, None, pytest.approx(dollars))
    read()
    assert len(server.chats) == (filed != "gpt-6-luna")


def test_another_models_thread_goes_on_under_its_name(carry):
    for text in ("one", "two", "CORE EARNINGS: 5 million"):
        reading, _ = carry((text, {"model": "another"}), method="sequential", export=True)
    assert (reading.model, len(reading.replies), reading.failure) == ("another", 3, None)
