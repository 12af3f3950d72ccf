import json

import numpy as np
import polars as pl
import pytest
from scipy.stats import spearmanr
from typer.testing import CliRunner

from corecast.base.errors import CorecastError
from corecast.demo.market import month_end
from corecast.home.warehouse import HomeWarehouse
from corecast.market.settings import MarketSettings
from corecast.market.tables import MARKET_SERIES, SECURITY_PRICES
from corecast.returns.backtest import backtest
from corecast.returns.backtest_chart import chart
from corecast.returns.own import read_own
from corecast.store.update import Update
from corecast_app.cli import app
from stocks import filled, universe

STOCKS, MONTHS = 100, [month_end(2015, n) for n in range(1, 62)]
RANDOM = np.random.default_rng(0)
PLANTED, NOISE, SHOCK = RANDOM.normal(size=(3, len(MONTHS), STOCKS))
BETA, MARKET = np.linspace(0, 2, STOCKS), RANDOM.normal(0.02, 0.02, len(MONTHS))
ALPHA = 0.004 * PLANTED
RETURNS = np.roll(ALPHA, 1, axis=0) + MARKET[:, None] * BETA + 0.03 * SHOCK
KEYS = pl.DataFrame({"month": MONTHS}).join(
    pl.DataFrame({"n": range(STOCKS)}), how="cross", maintain_order="left_right"
)
n = pl.col("n")
SECURITIES = KEYS.with_columns(
    security=pl.format("S{}", n),
    cik=pl.when(n < 20).then(n + 1),
    ret=RETURNS.ravel(),
    close=pl.when(n % 5 == 0).then(1).otherwise(20),
    dollar_volume=1e9,
)
COMPANIES = pl.DataFrame({"cik": range(1, 21)}).with_columns(
    ticker=pl.format("S{}", pl.col("cik") - 1), named=False, panel_from=1993
)
SERIES = pl.DataFrame({"month": MONTHS, "series": "mkt_rf", "value": MARKET})
WHOLE, PANEL = universe(COMPANIES, securities=SECURITIES), universe(COMPANIES, SECURITIES.drop_nulls("cik"))


def signals(values):
    return KEYS.select(ticker=pl.format("S{}", n), date="month", score=values.ravel())


@pytest.fixture
def score(tmp_path):
    def run(rows, stocks=WHOLE, **options):
        rows.write_csv(tmp_path / "signal.csv")
        return backtest(tmp_path / "signal.csv", stocks, COMPANIES, SERIES, MarketSettings(), **options)

    return run


def hedge(result, sample="all"):
    return result.portfolios.filter(sample=sample, portfolio="long_short", weighting="equal").row(
        0, named=True
    )


def spread(values, signal):
    ordered = np.take_along_axis(values, signal.argsort(axis=1), axis=1)
    tenth = ordered.shape[1] // 10
    return ordered[:, -tenth:].mean() - ordered[:, :tenth].mean()


def test_a_planted_signal_gets_its_own_alpha(score):
    result, dear = score(signals(PLANTED)), np.arange(STOCKS) % 5 > 0
    found = hedge(result)
    assert found["alpha"] == pytest.approx(spread(ALPHA, PLANTED), abs=0.004) and found["alpha_t"] > 4
    assert found["mean_return"] == pytest.approx(spread(RETURNS[1:], PLANTED[:-1]))
    assert found["cost"] == pytest.approx(2 * 0.001 * found["turnover"])
    investable = spread(RETURNS[1:, dear], PLANTED[:-1, dear])
    assert hedge(result, "investable")["mean_return"] == pytest.approx(investable)
    ics = [spearmanr(*month)[0] for month in zip(PLANTED, RETURNS[1:], strict=False)]
    assert result.correlations.filter(sample="all")["rank_ic"].item() == pytest.approx(np.mean(ics))
    assert {"Value weights are by dollar volume."} <= set(result.notes) and "survivors" in str(result.notes)

    paths = pl.DataFrame(chart(result, []).vconcat[0].data.values).filter(sample="all")
    assert paths["wealth"][[0, -1]].to_list() == pytest.approx([1, (1 + found["net_growth"]) ** 5])


def test_noise_and_beta_get_no_alpha(score):
    assert abs(hedge(score(signals(NOISE)))["alpha_t"]) < 2
    risky = hedge(score(signals(np.tile(BETA, len(MONTHS)))))
    assert risky["mean_return_t"] > 4 and abs(risky["alpha_t"]) < 2


def test_a_month_cannot_trade_on_its_own_return(score):
    own = signals(SHOCK).with_columns(pl.col("date").dt.month_start())
    assert abs(hedge(score(own))["alpha_t"]) < 2
    misdated = score(own.with_columns(pl.col("date").dt.offset_by("-1d")))
    assert "too high to believe" in misdated.notes[-1]


def test_quarterly_ratings_by_cik_are_held_for_their_quarter(score):
    ratings = signals(PLANTED > 0).select("date", cik=KEYS["n"] + 1, rating=pl.col("score") * 1)
    ratings = ratings.filter(pl.col("date").dt.month() % 3 == 1)
    whole, panel = score(ratings), score(ratings, PANEL)
    assert hedge(whole) == hedge(panel) and (hedge(whole)["months"], hedge(whole)["stocks"]) == (60, 20)
    assert "80.0% of the rows" in panel.notes[-1] and "--universe all" in panel.notes[-1]
    assert hedge(score(ratings, hold=1))["months"] == 20


@pytest.mark.parametrize(
    ("last_months", "caveat"), [(range(2, 60, 3), None), ([54] * 20, "survivors alone in 5 of its 6 years")]
)
def test_survivors_are_measured(score, last_months, caveat):
    """Twenty stocks leave, one by one or all at once. Six years have returns."""
    last = n.replace_strict(range(20), [MONTHS[at] for at in last_months], default=MONTHS[-1])
    stocks = universe(COMPANIES, securities=SECURITIES.filter(pl.col("month") <= last))
    found = score(signals(NOISE), stocks).correlations.filter(sample="all").row(0, named=True)
    assert found["exit_rate"] == pytest.approx(12 * 20 / (80 * 60 + sum(last_months)))
    assert (found["caveat"] and found["caveat"].split(",")[0]) == caveat


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda rows: rows.with_columns(other=1), "score, other. Name one of those with --signal"),
        (lambda rows: rows.with_columns(score=pl.lit("buy")), "no column of numbers"),
        (lambda rows: rows.with_columns(score=1), "No month has stocks with different values"),
        (lambda rows: rows.with_columns(pl.col("date").dt.offset_by("9y")), "the prices 2015-01-31 to"),
        (lambda rows: rows.with_columns(pl.col("ticker") + "X"), "None of the stocks"),
        (lambda rows: pl.concat([rows, rows.head(1).with_columns(score=9.0)]), "duplicate date: S0"),
    ],
)
def test_a_bad_signal_is_refused(score, spoil, message):
    with pytest.raises(CorecastError, match=message):
        score(spoil(signals(NOISE)))


def test_of_two_classes_the_priced_one_counts(score, tmp_path):
    (tmp_path / "links.csv").write_text("ticker,cik\nS0,1\nA0,1\n")
    other = signals(-NOISE).filter(ticker="S0").with_columns(ticker=pl.lit("A0"))
    pl.concat([signals(NOISE), other]).write_csv(tmp_path / "both.csv")
    for stocks, key in ((WHOLE, {"security": "S0"}), (PANEL, {"cik": 1})):
        found, _ = read_own(tmp_path / "both.csv", stocks, COMPANIES, tmp_path / "links.csv")
        assert found.filter(**key).to_series(2).to_numpy() == pytest.approx(NOISE[:, 0])


def test_the_command_prints_and_draws(tmp_path):
    def run(*more):
        return CliRunner().invoke(app, ["backtest", str(path), "--home", str(tmp_path), *more])

    signals(PLANTED).rename({"score": "[red]<b>"}).write_csv(path := tmp_path / "signal.csv")
    home = HomeWarehouse(tmp_path).create()
    assert "has no prices" in str(run().exception)
    home.write(Update(SECURITY_PRICES, rows=filled(SECURITY_PRICES, SECURITIES)))
    home.write(Update(MARKET_SERIES, rows=SERIES))
    assert "[red]<b> and next month's return" in run().stdout
    assert "Signal: [red]&lt;b&gt;" in (tmp_path / "backtest.html").read_text()
    assert json.loads(run("--json").stdout)["correlations"][0]["rank_ic"] > 0.05
