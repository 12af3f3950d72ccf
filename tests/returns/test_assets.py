"""The market's assets in real runs, on a small simulated market."""

import shutil
from datetime import date

import polars as pl
import pytest

import corecast
from corecast.base.simulated import SIMULATED_CIKS
from corecast.demo.edgar_files import write_market, write_prices
from corecast.demo.market import simulate
from corecast.home.state import build_inputs
from corecast.market.vendors import market_files
from corecast.returns.definitions import NEWS
from corecast.settings import load
from homes import assert_same, command, cut, options

pytestmark = pytest.mark.xdist_group("returns")
QUICKLY = {"CORECAST_RETURN_MODELS": "pls,boosting", "CORECAST_WORKERS": 1}
OURS = "prices,stock_characteristics,return_predictions"
NEW = SIMULATED_CIKS[999]
FORECASTS = ["stock_characteristics", "return_predictions"]


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    folder, companies = tmp_path_factory.mktemp("market"), simulate(48, 2013, 2019, seed=0)
    sources = write_market(companies, [], folder) | write_prices(companies, folder)
    del sources["filings"], sources["labels"]
    everything = "*pooled_forecasts,eval_returns,eval_drift"
    command("run", "--home", folder / "home", *options(sources), "--select", everything, **QUICKLY)
    return folder / "home", sources


@pytest.fixture
def copy(market, tmp_path):
    return shutil.copytree(market[0], tmp_path / "copy")


def test_the_planted_drift_is_found(market):
    tables = corecast.open(market[0])
    pooled = tables["eval_returns"].filter(pl.col("fiscal_year").is_null(), stocks="all", model="pls")
    assert pooled.filter(horizon=1)["rank_ic"].item() > 0.03
    assert tables["return_predictions"].filter(horizon=12).height
    assert all(tables["stock_characteristics"][name].count() for name in ("forecast_ep", "core_ep", *NEWS))
    assert set(tables["eval_drift"]["signal"]) == set(NEWS)


def test_prices_and_filings_cut_at_a_day_give_the_same_forecasts(market, tmp_path):
    day, (home, sources) = date(2019, 8, 15), market
    splits, prices = (pl.read_csv(sources[name], try_parse_dates=True) for name in ("splits", "prices"))
    # A vendor's file of that day would not yet have allowed for the later splits.
    to_come = splits.filter(pl.col("Date") > day).group_by("Ticker").agg(pl.col("Ratio").product())
    assert to_come.height
    ratio = pl.col("Ratio").fill_null(1)
    prices = prices.join(to_come, on="Ticker", how="left").with_columns(
        pl.col("Close", "Adj Close") * ratio, pl.col("Volume") / ratio
    )
    early = {"facts": cut(sources["facts"], day, tmp_path / "facts.zip")}
    for name, rows in {"prices": prices.drop("Ratio"), "splits": splits}.items():
        early[name] = tmp_path / f"{name}.csv"
        rows.filter(pl.col("Date") <= day).write_csv(early[name])
    command(
        "run", "--home", tmp_path, *options(sources | early), "--select", "*return_predictions", **QUICKLY
    )
    assert corecast.open(tmp_path)["return_predictions"]["known_at"].max() == date(2019, 7, 31)
    assert_same(home, tmp_path, FORECASTS, pl.col("known_at") <= day)


def test_one_year_alone_sees_the_next_years_10_qs(market, copy):
    with corecast.open(copy).transaction() as database:
        database.execute("DELETE FROM ledger WHERE asset = 'stock_characteristics'")
    command("run", "--home", copy, "--years", 2017, "--select", "stock_characteristics", **QUICKLY)
    assert_same(market[0], copy, ["stock_characteristics"], pl.col("fiscal_year") == 2017)


def test_one_year_alone_is_pooled_from_the_same_record(market, copy):
    with corecast.open(copy).transaction() as database:
        for name in ("return_predictions", "pooled_forecasts"):
            database.execute(f"DELETE FROM {name}; DELETE FROM ledger WHERE asset = '{name}'")
    command("run", "--home", copy, "--years", 2019, "--select", f"{OURS},pooled_forecasts", **QUICKLY)
    pooled = corecast.open(copy)["pooled_forecasts"]
    assert set(pooled["fiscal_year"]) == {2019} and "return_12m" in pooled["target"]
    assert_same(market[0], copy, FORECASTS, pl.col("fiscal_year") <= 2019)
    assert_same(market[0], copy, ["pooled_forecasts"], pl.col("fiscal_year") == 2019)


def test_models_that_are_left_out_lose_their_rows_and_feed_nothing(copy):
    selection = "forecasts,forecast_outcomes,earnings_forecasts,stock_characteristics,eval_levels"
    command("run", "--home", copy, "--select", selection, CORECAST_MODELS="hvz", **QUICKLY)
    tables = corecast.open(copy)
    for name in ("earnings_forecasts", "eval_levels"):
        assert set(tables[name]["model"]) == {"hvz", "random_walk", "core_earnings"}
    assert tables["earnings_importance"].is_empty()
    assert not any(tables["stock_characteristics"][name].count() for name in ("forecast_ep", *NEWS))


def test_an_outsider_gets_forecasts_and_moves_nobody(market, copy):
    with corecast.open(copy).transaction() as database:
        database.execute(f"INSERT INTO companies (cik, ticker, named) VALUES ({NEW}, 'NEW', true)")
        database.execute(
            f"INSERT INTO fundamentals SELECT * REPLACE ({NEW} AS cik) FROM fundamentals WHERE cik % 100 = 7"
        )
    prices = pl.read_csv(market[1]["prices"])
    pl.concat([prices, prices.filter(Ticker="SIM3").with_columns(Ticker=pl.lit("NEW"))]).write_csv(
        copy / "p.csv"
    )
    command("run", "--home", copy, "--prices", copy / "p.csv", "--select", OURS, **QUICKLY)
    assert corecast.open(copy)["return_predictions"].filter(cik=NEW).height
    assert_same(market[0], copy, FORECASTS, pl.col("cik") != NEW)


def test_the_whole_market_has_stocks_with_no_company_and_sees_no_filings(market, copy):
    prices = pl.read_csv(market[1]["prices"])
    pl.concat([prices, prices.with_columns(pl.col("Ticker") + "X")]).write_csv(copy / "p.csv")
    chosen = ["--prices", copy / "p.csv", "--select", f"{OURS},security_prices,eval_returns"]
    command(
        "run", "--home", copy, "--universe", "all", *chosen, CORECAST_RETURN_MODELS="pls", CORECAST_WORKERS=1
    )
    tables = corecast.open(copy)
    assert load(copy).universe == "all" and not tables["stock_characteristics"]["bm"].count()
    assert tables["return_predictions"]["cik"].is_null().mean() == 0.5
    assert set(tables["eval_return_portfolios"]["size_measure"]) == {"dollar volume"}


def test_a_changed_file_is_work_to_do(market):
    settings = load(market[0])
    for path in market_files(settings):
        before = build_inputs(settings, corecast.open(market[0]))
        path.touch()
        assert build_inputs(settings, corecast.open(market[0])) != before


def test_without_prices_the_tables_empty_and_say_why(copy):
    saved = (copy / "corecast.toml").read_text().splitlines()
    (copy / "corecast.toml").write_text("\n".join(line for line in saved if not line.startswith("prices")))
    names = [*OURS.split(","), "eval_returns", "eval_portfolios", "eval_drift"]
    command("run", "--home", copy, "--select", ",".join(names))
    tables = corecast.open(copy)
    assert all(tables[name].is_empty() for name in (*names, "return_fits", "decile_returns"))
    assert set(tables["problems"].filter(code="no_prices")["asset"]) == set(names)
