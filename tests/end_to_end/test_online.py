"""The whole graph over HTTP."""

import json
import subprocess
import sys
from urllib.request import urlopen

import polars as pl
import pytest

import corecast
import fake_edgar
from corecast.demo.edgar_files import write_market
from homes import FORECASTS, assert_same, command, cut
from shared_data import DATA, SHARED, needs_real_data


@pytest.mark.slow
def test_named_companies_accumulate_and_documents_stand_in_for_missing_facts(tmp_path):
    market = fake_edgar.market(2, 2019)
    site = fake_edgar.site(market)
    del site["/api/xbrl/companyfacts/CIK0000000002.json"]
    del site[next(path for path in site if path.startswith("/Archives/edgar/data/1/"))]
    with fake_edgar.serve(site) as server:
        online = {
            "CORECAST_CONTACT": fake_edgar.CONTACT,
            "CORECAST_EDGAR_URL": server.url,
            "CORECAST_HOME": tmp_path,
        }
        command("run", "SIM1", "--panel", "none", **online)
        tables = corecast.open(tmp_path)
        before = {
            name: tables[name] for name in ("filings", "filing_sections", "xbrl_facts", "earnings_forecasts")
        }
        assert "SIM2: no XBRL facts" in command("run", "2", **online)
        command("run", "--years", "2021", "--select", "documents", **online)
    for name, rows in before.items():
        assert rows.height and tables[name].filter(cik=1).equals(rows)
    assert "answers 404" in tables["problems"].filter(asset="documents", cik=1)["reason"].item()
    assert tables["fundamentals"].filter(cik=2).select("source", "net_income").rows() == [
        ("document", year.net_income) for year in market[1].years[1:]
    ]
    assert tables["pooled_forecasts"].filter(cik=2).height


def test_naming_a_company_of_a_local_panel_gives_it_no_industry_code(tmp_path):
    market = fake_edgar.market(2, 2020)
    with fake_edgar.serve(fake_edgar.site(market)) as server:
        online = {"CORECAST_CONTACT": fake_edgar.CONTACT, "CORECAST_EDGAR_URL": server.url}
        facts = write_market(market, [], tmp_path)["facts"]
        command("run", "1", "--facts", facts, "--select", "companies", "--home", tmp_path, **online)
    assert corecast.open(tmp_path)["companies"].select("ticker", "sic").rows() == [
        ("SIM1", None),
        (None, None),
    ]


@needs_real_data
@pytest.mark.slow
def test_the_real_files_through_a_flaky_replay_of_edgar(tmp_path):
    replay = [sys.executable, SHARED / "tools/edgar_replay.py", "--flaky"]
    with subprocess.Popen(replay, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().strip()
            online = {"CORECAST_CONTACT": fake_edgar.CONTACT, "CORECAST_EDGAR_URL": url}
            command(
                "run",
                "aapl",
                "MSFT",
                "SAP",
                "--panel",
                "2",
                "--years",
                "2023-2024",
                "--home",
                tmp_path,
                **online,
            )
            stats = json.load(urlopen(f"{url}/_stats"))
        finally:
            server.kill()
    assert stats["blocked"] == 0
    tables = corecast.open(tmp_path)
    assert tables["fundamentals"].filter(cik=320193, fiscal_year=2023)["net_income"].item() == 96_995e6
    assert "iPhone" in tables["filing_sections"].filter(cik=320193, fiscal_year=2023, item="7")["text"].item()
    reasons = " ".join(tables["problems"].filter(pl.col("cik").is_in([789019, 1000184]))["reason"])
    assert "no XBRL facts" in reasons and "files 20-Fs" in reasons


@needs_real_data
@pytest.mark.slow
def test_no_forecast_of_real_companies_sees_its_future(tmp_path):
    for day in ("2016-02-24", "2030-01-01"):
        facts = cut(DATA / "sec/companyfacts.zip", day, tmp_path / f"{day}.zip", keep=slice(None, 600, 6))
        command("run", "--facts", facts, "--years", "2015", "--home", tmp_path / day)
    early, late = tmp_path / "2016-02-24", tmp_path / "2030-01-01"
    assert_same(
        early,
        late,
        ["fundamentals", "xbrl_features", "core_earnings", *FORECASTS],
        pl.col("known_at") <= pl.date(2016, 2, 24),
    )
    assert (
        corecast.open(early)["direction_predictions"].filter(fiscal_year=2015, model="corecast").height > 50
    )
