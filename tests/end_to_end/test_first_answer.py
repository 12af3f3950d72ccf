"""`corecast run AAPL` in a new home."""

import json
import subprocess
import sys
from urllib.request import urlopen

import openpyxl
import polars as pl
import pytest

import corecast
import fake_edgar
from corecast import settings
from corecast_app import run
from homes import command
from shared_data import SHARED, needs_real_data
from spreadsheets import assert_as_in_warehouse, needs_libreoffice, recalculated

pytestmark = pytest.mark.xdist_group("first answer")
APPLE = 320193


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    """The home's tables, what the run printed, and the server's counts."""
    home, replay = tmp_path_factory.mktemp("first"), [sys.executable, SHARED / "tools/edgar_replay.py"]
    with subprocess.Popen(replay, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().strip()
            online = {"CORECAST_CONTACT": fake_edgar.CONTACT, "CORECAST_EDGAR_URL": url, "COLUMNS": 200}
            printed = command("run", "AAPL", "--home", home, **online)
            return corecast.open(home), printed, json.load(urlopen(f"{url}/_stats"))
        finally:
            server.kill()


@needs_real_data
def test_it_fetches_one_company_and_ends_with_its_page(first):
    tables, printed, stats = first
    assert stats["requests"] <= 40 and stats["blocked"] == 0
    assert tables["companies"].select("cik", "panel_from").rows() == [(APPLE, None)]
    page = printed.partition("Apple Inc.\nAAPL")[2]
    for words in ("The twelve months to", "From net income to core earnings", "80% range", "ships with"):
        assert words in page
    assert "corecast run --panel 500" in page and "too few" not in printed
    assert printed.count("answers 404") == 1  # The replay lacks some of its documents.
    assert set(tables["problems"].filter(pl.col("severity") != "info")["code"]) == {"download_failed"}


@needs_real_data
def test_the_shipped_fit_forecasts_only_after_its_cutoff_and_nothing_else_trains(first):
    tables = first[0]
    own = tables["forecasts"].filter(model="corecast")
    assert own.select((pl.col("known_at") > pl.date(2024, 6, 30)).all()).item()
    newest = own.filter(pl.col("known_at") == tables["filings"]["filed"].max())
    assert newest.filter(pl.col("estimate").is_between("lo80", "hi80", "none")).height == 9
    annual = tables["earnings_forecasts"]
    assert set(annual["model"]) == {"corecast", "random_walk", "core_earnings"}
    assert set(annual["accession"]) == set(own.filter(fiscal_quarter=4)["accession"])
    assert tables["pooled_forecasts"].is_empty()
    assert "--panel" in tables["problems"].filter(asset="pooled_forecasts")["reason"].item()


@needs_real_data
@needs_libreoffice
def test_its_workbook_recalculates_to_the_warehouses_figures(first, tmp_path):
    book = openpyxl.load_workbook(first[0].workbook("AAPL", tmp_path / "AAPL.xlsx"))
    assert assert_as_in_warehouse(*recalculated(tmp_path, apple=book), first[0], APPLE) > 80


@pytest.mark.parametrize(
    ("runs", "panel"),
    [
        (["SIM1"], "shipped"),
        (["SIM1", ""], "shipped"),
        (["SIM1", "--panel 20", "SIM2"], 20),
        (["SIM1 --panel 20"], 20),
        (["", "SIM1"], 500),
    ],
)
def test_only_a_new_home_that_is_given_names_takes_no_panel(tmp_path, monkeypatch, runs, panel):
    monkeypatch.setattr(run, "launch", lambda *_: None)
    monkeypatch.setattr(run, "print_summary", lambda *_: None)
    with fake_edgar.serve(fake_edgar.site(fake_edgar.market(2, 2020))) as server:
        online = {"CORECAST_CONTACT": fake_edgar.CONTACT, "CORECAST_EDGAR_URL": server.url}
        for arguments in runs:
            command("run", *arguments.split(), "--home", tmp_path, **online)
        assert settings.load(tmp_path).panel == panel

        # A home that only the UI has built has saved no panel, and keeps the one that it has.
        (tmp_path / "corecast.toml").unlink()
        corecast.open(tmp_path).create()
        command("run", "SIM1", "--home", tmp_path, **online)
        assert settings.load(tmp_path).panel == 500
