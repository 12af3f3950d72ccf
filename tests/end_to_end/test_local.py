"""The whole graph on a small simulated market in local files."""

import os
import re
import shutil
import signal
import threading
import time
import tomllib
import zipfile
from datetime import date, timedelta

import dagster as dg
import duckdb
import polars as pl
import pytest
from distributed import Client, LocalCluster

import corecast
from corecast.demo.edgar_files import write_market
from corecast.demo.market import simulate
from corecast.home.tables import CHECKS
from corecast.report.wording import day
from corecast_app.definitions import with_plugin
from homes import FORECASTS, RESULTS, assert_same, command, cut, options, program

pytestmark = pytest.mark.xdist_group("local market")
MARKET = simulate(companies=70, first_year=2014, last_year=2022)
year = pl.col("fiscal_year")


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    return write_market(MARKET, MARKET[:1], tmp_path_factory.mktemp("market"))


@pytest.fixture(scope="module")
def full(sources, tmp_path_factory):
    home = tmp_path_factory.mktemp("full")
    command("run", "sim1", *options(sources), "--home", home)
    return home


@pytest.fixture
def home(full, tmp_path):
    return shutil.copytree(full, tmp_path / "home")


def sql(home, *statements):
    with duckdb.connect(home / "corecast.duckdb") as connection:
        for statement in statements:
            connection.execute(statement)


def test_every_row_traces_to_its_filing(full):
    tables = corecast.open(full)
    for name in ("fundamentals", "xbrl_features", "core_earnings", *FORECASTS):
        traced = tables[name].join(tables["filings"], on=["cik", "accession", "fiscal_year"], how="left")
        assert traced.height and traced["known_at"].equals(traced["filed"]), name


@pytest.mark.parametrize("day", [date(2021, 2, 25)])
def test_no_forecast_sees_its_future(full, sources, tmp_path, day):
    early = {"facts": cut(sources["facts"], day, tmp_path / "cut.zip"), "companies": sources["companies"]}
    command("run", *options(early), "--home", tmp_path)
    tables = [
        "fundamentals",
        "xbrl_features",
        "core_earnings",
        "forecast_notes",
        "forecast_outcomes",
        *FORECASTS,
    ]
    assert_same(full, tmp_path, tables, pl.col("known_at") <= day)
    for name in FORECASTS:
        assert corecast.open(tmp_path)[name].filter(year == 2020).height  # the cut falls inside a year
    assert corecast.open(tmp_path)["pooled_forecasts"].filter(year == 2020)["lo80"].null_count() == 0


@pytest.mark.slow
def test_as_of_is_such_a_cut_and_the_home_can_catch_up(full, sources, tmp_path):
    command("run", "sim1", *options(sources), "--as-of", "2021-02-25", "--home", tmp_path)
    assert corecast.open(tmp_path)["xbrl_facts"]["filed"].max() <= date(2021, 2, 25)
    assert_same(full, tmp_path, FORECASTS, pl.col("known_at") <= date(2021, 2, 25))
    command("run", "--as-of", "none", "--home", tmp_path)
    assert_same(full, tmp_path)
    assert "holds data up to" in command("run", "--as-of", "2021-02-25", "--home", tmp_path, fails=True)


def test_a_rerun_changes_no_row(full, home):
    assert "Nothing has changed" in command("run", "--home", home)
    printed = command("run", "--select", "xbrl_facts", "--home", home)
    assert "Wrote 0 rows to 0 tables; 1 others had nothing to do. Spent $0.00." in printed
    sql(home, "DELETE FROM ledger")
    assert "xbrl_facts: " in command("run", "--home", home)
    assert_same(full, home)


@pytest.mark.slow
def test_a_10q_redoes_its_own_company_and_no_annual_model(full, home, sources, tmp_path):
    ten_qs = corecast.open(full)["filings"].filter(form="10-Q")
    cik, filed = ten_qs.sort("filed").select("cik", "filed").row(-1)

    def run_on(day):
        """Run on what was filed by this day, and give the rows written."""
        printed = command("run", "--facts", cut(sources["facts"], day, tmp_path / "cut.zip"), "--home", home)
        return {name: int(n.replace(",", "")) for name, n in re.findall(r"^(\w+): (\S+) rows", printed, re.M)}

    run_on(filed - timedelta(1))
    redone = run_on(filed)
    assert corecast.open(home)["latest"].filter(cik=cik)["known_at"].item() == filed
    assert redone["forecasts"] < 100 * ten_qs.filter(filed=filed).height
    assert not {"eval_direction", "eval_levels"} & set(redone)
    assert "eval_levels" in run_on(date.max)
    assert_same(full, home)
    shutil.rmtree(home / "cache")
    assert (home / "report.html").read_bytes() == corecast.write_report(
        home, tmp_path / "fresh.html"
    ).read_bytes()


@pytest.mark.slow
def test_other_tickers_and_years_erase_nothing(full, home):
    command("run", "SIM2", "--panel", "none", "--years", "2021", "--home", home)
    assert_same(full, home, [name for name in RESULTS if name not in ("companies", "problems")])
    assert corecast.open(home)["companies"].filter("named")["ticker"].to_list() == ["SIM1", "SIM2"]


@pytest.mark.slow
def test_years_limit_forecasts_but_not_their_training(full, sources, tmp_path):
    command("run", *options(sources), "--years", "2021", "--home", tmp_path)
    assert_same(full, tmp_path, FORECASTS, year == 2021)
    for name in ("direction_predictions", "pooled_forecasts", "filing_sections"):
        assert set(corecast.open(tmp_path)[name]["fiscal_year"]) == {2021}


def materialize(home, *years):
    arguments = ("asset", "materialize", "-m", "corecast_app.definitions", "--select", "*", *years)
    program("dagster", *arguments, CORECAST_HOME=home, DAGSTER_HOME=home / "dagster")


@pytest.mark.slow
def test_dagster_gives_the_same_rows_for_a_range_and_for_one_year(full, tmp_path):
    (tmp_path / "dagster").mkdir()
    shutil.copy(full / "corecast.toml", tmp_path)
    shutil.copy(full / "dagster/dagster.yaml", tmp_path / "dagster")
    materialize(tmp_path, "--partition-range", "2012...2021")
    assert corecast.open(tmp_path)["xbrl_facts"]["fiscal_year"].max() == 2021
    materialize(tmp_path, "--partition", "2022")
    assert_same(full, tmp_path)


def test_a_broken_key_blocks_what_follows(home):
    sql(home, "INSERT INTO core_earnings FROM core_earnings LIMIT 1", "DELETE FROM eval_core_earnings")
    printed = command("run", "--select", "core_earnings,eval_core_earnings", "--home", home, fails=True)
    assert "core_earnings" in printed and "key" in printed
    assert corecast.open(home)["eval_core_earnings"].is_empty()


def test_a_misspelt_model_is_refused_in_dagster_too(home):
    config = {"resources": {"settings": {"config": {"home": str(home), "models": ["corcast"]}}}}
    with pytest.raises(dg.DagsterResourceFunctionError) as refusal:
        with_plugin(None).resolve_job_def("refresh_sources").execute_in_process(config)
    assert "no model named corcast" in str(refusal.value.__cause__)


def test_a_corrupt_file_loses_nothing_and_stops_nothing(full, home, sources, tmp_path):
    with zipfile.ZipFile(sources["facts"]) as archive:
        archive.extractall(tmp_path / "facts")
    (tmp_path / f"facts/CIK{MARKET[4].cik}.json").write_text('{"cik": ')
    assert "SIM5: the companyfacts file is corrupt" in command(
        "run", "--facts", tmp_path / "facts", "--home", home
    )
    assert_same(full, home, [name for name in RESULTS if name != "problems"])
    assert corecast.open(home)["problems"].filter(asset="xbrl_facts")["cik"].to_list() == [MARKET[4].cik]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("ASSETS = dg.asset(name='mine')(lambda: None)", "must be a list"),
        ("ASSETS = [dg.asset(name='mine')(lambda ledger: None)]", "follows every other asset"),
        ("ASSETS = [print]", "under `@dagster.asset`"),
        ("ASSETS = [dg.asset(name='mine')(lambda fundamentls: None)]", "fundamentls"),
        ("ASSETS = [dg.asset(name='mine', deps=['price'])(lambda: None)]", "price, which is no asset"),
        ("def mine(prices: dict): pass\nASSETS = [dg.asset(mine)]", "takes prices as another type"),
        ("ASSETS = [dg.asset(name='prices')(lambda: None)]", "prices"),
    ],
)
def test_a_plugins_faulty_asset_is_refused_before_it_is_saved(home, tmp_path, source, message):
    (tmp_path / "mine.py").write_text(f"import dagster as dg\n{source}")
    assert message in command("run", "--plugin", tmp_path / "mine.py", "--home", home, fails=True)
    assert "plugin" not in tomllib.loads((home / "corecast.toml").read_text())


@pytest.mark.slow
def test_a_dask_cluster_gives_the_same_tables_though_a_worker_dies(full, sources, tmp_path):
    def kill_a_worker():
        while not client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks > 20):
            time.sleep(0.1)
        os.kill(next(iter(client.run(os.getpid).values())), signal.SIGKILL)

    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        killer = threading.Thread(target=kill_a_worker, daemon=True)
        killer.start()
        command(
            "run", "sim1", *options(sources), "--home", tmp_path, CORECAST_CLUSTER=cluster.scheduler_address
        )
        assert not killer.is_alive()
    assert_same(full, tmp_path)


@pytest.mark.parametrize(
    ("table", "damage", "check"),
    [
        ("core_earnings", "core_earnings = core_earnings + 5", "bridge"),
        ("earnings_forecasts", "known_at = known_at - 1", "no_look_ahead"),
        ("forecasts", "known_at = known_at - 1", "no_look_ahead"),
        ("forecasts", "trained_through = known_at", "no_look_ahead"),
        ("statement_checks", "holds = false", "balance_sheet"),
        ("fundamentals", "net_income = NULL", "coverage"),
    ],
)
def test_each_check_passes_until_its_table_is_damaged(home, table, damage, check):
    (found,) = (each for each in CHECKS if (each.table.name, each.name) == (table, check))
    assert found.run(corecast.open(home)).failed == 0
    sql(home, f"UPDATE {table} SET {damage}")
    verdict = found.run(corecast.open(home))
    assert not verdict.passed and verdict.failed == verdict.checked > 0


def test_show_gives_a_years_forecast_with_its_date_and_reasons(full):
    year = MARKET[0].years[-2]
    printed = command("show", "sim1", "--year", year.end.year, "--home", full)
    assert f"Forecast, made on {day(year.filed)} from FY{year.end.year}" in printed
    assert all(words in printed for words in ("SIMULATED", "Why", f"year, to Dec {year.end.year + 1}"))
