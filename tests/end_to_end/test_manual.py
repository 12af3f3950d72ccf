"""The manual's commands and programs, run as written against an invented EDGAR and a scripted model."""

import re
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest
import typer

import corecast
import fake_edgar
from core_earnings.kiln import answer
from corecast.demo.edgar_files import annual_report, write_market
from corecast.demo.prices import price_files
from corecast.demo.reports import reports
from corecast.forecasting.quarterly.model import QuarterlyFit
from corecast.learning import fits
from corecast.market.factors import GOYAL
from corecast.sources import pacing
from corecast_app.cli import app
from homes import command
from llm.scripted import completion, serving

pytestmark = pytest.mark.xdist_group("manual")
ROOT = Path(__file__).parents[2]
PAGES = [
    page
    for page in sorted(ROOT.glob("docs/**/*.md"))
    if re.search(r"```(sh|python)", page.read_text("utf-8"))
]
MARKET = fake_edgar.market(60, 2018, 2024)
MARKET[:4] = (
    replace(company, ticker=ticker, cik=cik)
    for company, (ticker, cik) in zip(
        MARKET, {"AAPL": 320193, "NVDA": 1045810, "MSFT": 789019, "WMT": 104169}.items(), strict=False
    )
)
EXTENDING = ROOT / "docs/extending.md"
SLOW_PAGES = ("llm.md", "prices.md", "results.md", "returns.md")
# Each of these is slow and has a test of its own, so here its options are only parsed.
PARSED = (
    "corecast (demo|ui)|corecast-demo|CORECAST_CLUSTER|return_simulations|RETURN_MODELS=all|--predecessor"
)
OTHER_PROGRAMS = "python3 |uv |pip |transformers |dagster "


def steps(page):
    """Each program, and each line of commands."""
    for language, code in re.findall(r"```(sh|python)\n(.*?)```", page.read_text("utf-8"), re.S):
        for step in code.replace("\\\n", "").splitlines() if language == "sh" else [code]:
            yield language, step


def follow(page, patch):
    for language, step in steps(page):
        if language == "sh":
            shell(step, patch)
        elif name := re.match(r"# (\w+\.py)\n", step):
            Path(name[1]).write_text(step, "utf-8")
        elif "yfinance" not in step:  # which needs the internet
            exec(step, {})


def shell(line, patch):
    if re.match(OTHER_PROGRAMS, line):
        return
    words = shlex.split(line.removeprefix("export ").replace("$PWD", "."), comments=True)
    variables = {}
    while words and re.match(r"[A-Z_]+=", words[0]):
        variables.update([words.pop(0).split("=", 1)])
    if not words:
        for name in variables.keys() - {"OPENAI_BASE_URL"}:
            patch.setenv(name, variables[name])
        return
    program, name, *arguments = words
    assert program == "corecast"
    if re.search(PARSED, line):
        typer.main.get_command(app).commands[name].make_context(name, arguments)
    else:
        command(name, *arguments, **variables)


@pytest.fixture(scope="module")
def readers_folder(tmp_path_factory):
    """Where a reader has followed the README, with the files that the other pages name."""
    folder = tmp_path_factory.mktemp("manual")
    with (
        fake_edgar.serve(fake_edgar.site(MARKET)) as edgar,
        serving() as model,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.chdir(folder)
        patch.setattr(pacing, "RATE", 10_000)
        patch.setenv("CORECAST_EDGAR_URL", edgar.url)
        patch.setenv("CORECAST_MODELS", "corecast,drift")
        patch.setenv("CORECAST_RETURN_MODELS", "pls")
        model.answer = completion(answer())
        write_files()
        follow(ROOT / "README.md", patch)
        yield folder


def write_files():
    write_market(MARKET, [], Path())
    for folder, name in (("prices", "prices"), ("french", "factors")):
        Path(folder).mkdir()
        Path(folder, f"{name}.csv").write_bytes(price_files(MARKET)[name])
    pl.DataFrame({"yyyymm": range(201701, 201713)}).with_columns(**dict.fromkeys(GOYAL, 0.5)).write_csv(
        "PredictorData.csv"
    )
    Path("forecasts.csv").write_text("forecaster,forecast,se\nA,0.05,0.02\nB,0.09,0.03\nC,0.07,0.02\n")
    Path("replies.jsonl").touch()
    report = [each for each in reports(MARKET[0]) if each.form == "10-K"][-1]
    Path("aapl-20240928.htm").write_bytes(annual_report(MARKET[0], report))
    months = pl.date_range(pl.date(2015, 1, 1), pl.date(2019, 12, 1), "1mo").dt.month_end()
    keys = pl.select(month=months).join(pl.select(permno=pl.int_range(40)), how="cross")
    noise = (pl.int_range(pl.len()) / pl.len() - 0.5) / 5
    keys.with_columns(size=noise.shuffle(1)).write_parquet("characteristics.parquet")
    keys.with_columns(ret=noise.shuffle(2)).write_parquet("returns.parquet")


def test_the_readme_gets_a_reader_to_a_forecast(readers_folder):
    forecasts = corecast.open(readers_folder / "corecast-data")["pooled_forecasts"]
    assert forecasts.filter(cik=320193, method="corecast", fiscal_year=2024).drop_nulls("lo80").height
    assert "AAPL" in (readers_folder / "corecast-data/report.html").read_text("utf-8")
    assert (readers_folder / "screen.xlsx").exists()


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, marks=[pytest.mark.slow] * (page.name in SLOW_PAGES))
        for page in PAGES
        if page != EXTENDING
    ],
    ids=lambda page: page.relative_to(ROOT / "docs").as_posix(),
)
def test_each_step_of_a_page_succeeds(readers_folder, page, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(readers_folder, tmp_path / "copy"))
    follow(page, monkeypatch)


def test_the_manuals_plugin_adds_a_feature_two_models_and_an_asset(readers_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(readers_folder, tmp_path / "copy"))
    monkeypatch.setenv("CORECAST_MODELS", "corecast,drift,my_logit,my_ridge")
    tables = corecast.open()
    before = tables["forecasts"]["estimate"]
    follow(EXTENDING, monkeypatch)
    assert "my_ridge" in tables["earnings_forecasts"]["model"]
    (saved,) = tables.home.glob("models/forecasts/2024/corecast/*")
    assert "annual_inventory_vs_two_years_ago" in fits.load(saved, QuarterlyFit).features
    assert not tables["forecasts"]["estimate"].equals(before)

    (watchlist := tables.home / "own/watchlist.parquet").unlink()
    command("run", "--select", "watchlist")
    chances = tables["direction_predictions"].filter(model="my_logit", target="eps_up", fiscal_year=2024)
    watched = pl.read_parquet(watchlist)["probability"]
    assert watched.len() == 10 and watched.equals(chances["probability"].top_k(10).sort(descending=True))
