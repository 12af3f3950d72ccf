"""`corecast ui` in a real browser, with its daemon running."""

import os
import shutil
import socket
import subprocess
from datetime import date

import duckdb
import httpx2
import polars as pl
import pytest
from playwright.sync_api import expect, sync_playwright
from tenacity import Retrying, stop_after_delay, wait_fixed

import corecast
import fake_edgar
from chromium import CHROMIUM, OFFLINE
from homes import BIN, FORECASTS, assert_same, command, program

MARKET = fake_edgar.market(2, 2019)

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed"),
    pytest.mark.xdist_group("ui"),
]
eventually = Retrying(stop=stop_after_delay(300), wait=wait_fixed(2), reraise=True)


@pytest.fixture(scope="module")
def edgar():
    with fake_edgar.serve(fake_edgar.site(MARKET, today=date(2021, 12, 31))) as server:
        yield server


@pytest.fixture(scope="module")
def home(edgar, tmp_path_factory):
    home = tmp_path_factory.mktemp("ui")
    online = f'contact = "{fake_edgar.CONTACT}"\nmodels = "drift"\nschedule = "* * * * *"\n'
    (home / "corecast.toml").write_text(online)
    program("corecast", "run", "1", "2", "--panel", "none", "--home", home, CORECAST_EDGAR_URL=edgar.url)
    return home


@pytest.fixture(scope="module")
def address(edgar, home):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    arguments = [BIN / "corecast", "ui", "--port", str(port), "--home", home]
    with subprocess.Popen(arguments, env=os.environ | {"CORECAST_EDGAR_URL": edgar.url}) as server:
        try:
            eventually(httpx2.get, f"http://127.0.0.1:{port}/server_info")
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def page(address):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        page = browser.new_page(base_url=address, viewport={"width": 1500, "height": 900})
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        page.set_default_timeout(90_000)
        expect.set_options(timeout=90_000)
        yield page


def materialize(page, asset, years):
    page.goto(f"/assets/{asset}")
    page.get_by_role("button", name="Materialize").first.click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_placeholder("ex: 1993").fill(years)
    page.keyboard.press("Enter")
    dialog.get_by_role("button", name="Launch").click()
    expect(dialog).to_be_hidden()


def test_the_lineage_and_the_command_lines_run_show(page):
    page.goto("/assets/pooled_forecasts?view=lineage&lineageScope=neighbors")
    for name in ("earnings_forecasts", "eval_pooling"):
        expect(page.get_by_text(name, exact=True).first).to_be_visible()
    page.goto("/runs")
    expect(page.get_by_text("build_tables").first).to_be_visible()


def test_the_search_finds_every_table_and_an_empty_one_says_why(page):
    for words, found in (
        ("problems", "Asset in"),
        ("eval_direction_overall", "Asset in"),
        ("AUC", "score_auc"),
    ):
        page.goto("/runs")
        page.get_by_text("Search", exact=True).click()
        page.get_by_placeholder("Search").last.fill(words)
        expect(page.get_by_text(found).first).to_be_visible()
    page.goto("/assets/prices")
    expect(page.get_by_text("there are no prices: give --prices")).to_be_visible()
    page.goto("/assets/core_earnings?view=partitions")
    expect(page.get_by_text("Missing (0)")).to_be_visible()


def test_a_partition_and_a_backfill_give_the_command_lines_rows(page, home, tmp_path):
    shutil.copy(home / "corecast.duckdb", tmp_path)

    def erase():
        with duckdb.connect(home / "corecast.duckdb") as connection:
            connection.execute("DELETE FROM fundamentals WHERE fiscal_year = 2019; DELETE FROM xbrl_features")
            connection.execute("DELETE FROM ledger WHERE asset IN ('fundamentals', 'xbrl_features')")

    eventually(erase)
    materialize(page, "fundamentals", "2019")
    eventually(assert_same, home, tmp_path, ["fundamentals"])
    materialize(page, "xbrl_features", "[2019...2021]")
    eventually(assert_same, home, tmp_path, ["xbrl_features"])


def test_a_new_filing_reaches_the_pooled_forecasts_by_itself(address, edgar, home, tmp_path):
    assert corecast.open(home)["pooled_forecasts"].filter(cik=1, fiscal_year=2021).is_empty()
    edgar.files = fake_edgar.site(MARKET)
    shutil.copy(home / "corecast.toml", tmp_path)
    command("run", "--home", tmp_path, CORECAST_EDGAR_URL=edgar.url)
    assert corecast.open(tmp_path)["pooled_forecasts"].filter(cik=1, fiscal_year=2021).height
    eventually(assert_same, home, tmp_path, ["fundamentals", *FORECASTS])
    # The home also keeps the older 10-Qs that it once downloaded.
    eventually(
        assert_same,
        home,
        tmp_path,
        ["filings", "filing_sections", "statements"],
        pl.col("fiscal_year") == 2021,
    )
