from datetime import date

import polars as pl
import pytest

from corecast.filings.tables import DOCUMENT_FACTS
from corecast.sources.archive import FactFile
from corecast.sources.tables import DOCUMENTS
from corecast.xbrl.facts import read_files, with_documents
from invented import accession, annual, body, calendar, facts_of, features_of, filing


def read(tmp_path, contents, today=date(2030, 1, 1)):
    files = {}
    for cik, content in contents.items():
        files[cik] = FactFile(tmp_path / f"{cik}.json")
        files[cik].path.write_bytes(content)
    return read_files(files, today)


@pytest.mark.parametrize(
    "bad",
    [
        b"",
        b"<html>Service Unavailable</html>",
        b"[]",
        b"\xff\xfe",
        b'{"facts": ' + b"[" * 100_000,
        body(annual(2020), cik=7)[:-9],
        body(annual(2020), cik=8),
        body(annual(2020), cik=7).replace(b"2020-12-31", b"2020-13-45"),
    ],
    ids=["empty", "page", "list", "binary", "deep", "cut", "another company", "date"],
)
def test_a_corrupt_file_is_reported_and_the_rest_go_on(tmp_path, bad):
    facts, problems, failed = read(tmp_path, {7: bad, 42: body(annual(2020))})
    assert (facts["cik"].to_list(), problems["cik"].to_list(), failed) == ([42], [7], [7])


def test_files_without_10k_facts_say_so(tmp_path):
    contents = {7: b"{}", 8: body(annual(2020, form="20-F"), cik="0000000008")}
    facts, problems, failed = read(tmp_path, contents)
    assert facts.is_empty() and not failed
    assert "has filed no 10-K" in problems["reason"][0] and "files 20-Fs" in problems["reason"][1]


def test_a_repeated_fact_is_one_fact_and_a_conflict_is_reported(tmp_path):
    twice = body(annual(2020, NetIncomeLoss=5), annual(2020, NetIncomeLoss=6))
    facts, problems, _ = read(tmp_path, {42: twice})
    assert facts["concept"].to_list() == ["us-gaap:Assets"]
    assert "NetIncomeLoss has two values" in problems["reason"][0]


def test_what_was_filed_after_the_day_is_not_read(tmp_path):
    facts, _, _ = read(tmp_path, {42: body(annual(2020), annual(2021))}, today=date(2022, 2, 19))
    assert facts["fiscal_year"].to_list() == [2020]


def test_a_subsequent_event_does_not_move_the_period():
    year = dict.fromkeys(("Revenues", "NetIncomeLoss", "GrossProfit", "ProfitLoss", "Assets"), 1)
    facts = facts_of(
        filing("2021-03-01", {calendar(2020): year, ("2021-01-01", "2021-02-15"): {"Revenues": 1}})
    )
    assert facts["report_end"].unique().to_list() == [date(2020, 12, 31)]


def test_a_documents_facts_join_without_duplicates():
    facts = facts_of(annual(2020, Revenues=190))
    segment = facts.filter(concept="us-gaap:Revenues").with_columns(
        dimensions=pl.lit("a:Axis=a:Member"), value=70.0
    )
    tagged = DOCUMENT_FACTS.conform(pl.concat([facts, segment]))
    joined = with_documents(facts, tagged, pl.DataFrame(schema=DOCUMENTS.schema))
    assert sorted(joined.select("source", "value", "filed").rows()) == [
        ("companyfacts", 190, date(2021, 2, 20)),
        ("companyfacts", 1000, date(2021, 2, 20)),
        ("document", 70, date(2021, 2, 20)),
    ]


def test_features_use_the_quarters_that_were_public_with_the_10k():
    def nine_months(filed, income, form):
        periods = {
            ("2020-01-01", "2020-09-30"): {"NetIncomeLoss": income},
            ("2019-01-01", "2019-09-30"): {"NetIncomeLoss": 45},
        }
        return filing(filed, periods, form)

    def found_in(*filings):
        facts = facts_of(annual(2020, {"NetIncomeLoss": 50}, NetIncomeLoss=100), *filings)
        found = features_of(facts)
        assert set(found["accession"]) == {accession("2021-02-20")}
        return dict(found.select("feature", "value").rows())

    late = nine_months("2021-05-01", 10, "10-Q/A")
    found = found_in(nine_months("2020-11-01", 60, "10-Q"), late)
    swing = 50 + 0.005 * 1000 + 0.1 * 100
    assert found["net_income_q4_run_rate"] == pytest.approx((4 * 40 - 100) / swing)
    assert found["net_income_q4_change"] == pytest.approx((40 - 5) / swing)
    assert [found[f"us-gaap:NetIncomeLoss{kind}"] for kind in ("", ".lag", ".change")] == [0.1, 0.05, 1]
    assert "net_income_q4_run_rate" not in found_in(late)
