"""Score a dated signal on a home's prices, as the models' own forecasts are scored."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from corecast.base.errors import CorecastError
from corecast.learning.newey_west import intercept
from corecast.market.months import month, ordinal
from corecast.market.settings import MarketSettings
from corecast.returns import deciles
from corecast.returns.own import OWN, read_own
from corecast.returns.portfolios import HEDGE, Terms, openings, ret, rounded
from corecast.returns.survival import survival, with_exits
from corecast.returns.universe import Universe

TOO_GOOD = 0.2  # a mean rank IC that no honest monthly signal reaches
LONGEST_HOLD = 12  # months, unless asked


@dataclass(frozen=True, eq=False)
class Backtest:
    """A signal's results. Each frame has rows for the `investable` `sample` and for `all`."""

    signal: str
    correlations: pl.DataFrame  # the mean monthly rank IC, and how fast the stocks leave the prices
    portfolios: pl.DataFrame  # as `eval_return_portfolios`
    monthly: pl.DataFrame  # as `decile_returns`
    notes: list[str]


def backtest(
    source: Path,
    universe: Universe,
    companies: pl.DataFrame,
    series: pl.DataFrame,
    settings: MarketSettings,
    signal: str | None = None,
    hold: int | None = None,
) -> Backtest:
    """Score a file's `signal` column. A row serves for `hold` months, by default the file's usual spacing."""
    rows, unmatched = read_own(source, universe, companies, settings.links)
    stock, terms = universe.stock, Terms.of(settings)
    name = _chosen([each.removeprefix(OWN) for each in rows.columns[2:]], signal, source)
    rows = rows.select(stock, "date", model=pl.lit(name), signal=OWN + name).drop_nulls()
    gap = ordinal(pl.col("date")).diff().over(stock)
    hold = hold or min(int(rows.select(gap.filter(gap > 0).median()).item() or 1), LONGEST_HOLD)
    held = positions(rows, universe, terms, hold)
    monthly = deciles.decile_returns(held, series, stock)
    if HEDGE not in monthly["portfolio"]:
        first, last = universe.prices.select(first=month.min(), last=month.max()).row(0)
        raise CorecastError(
            f"No month has stocks with different values of {name} and a return that follows. {source} is "
            f"dated {rows['date'].min()!s} to {rows['date'].max()!s}, and the prices {first} to {last}."
        )
    found = correlations(held)
    notes = [
        f"A row is traded at the close of its month, and serves for up to {hold} month{'s' * (hold > 1)}.",
        f"Investable is from ${terms.min_price:g} a share and ${terms.min_dollar_volume:,.0f} a month."
        if held["dollar_volume"].count()
        else "The prices have no volume, so no stock is left out or charged more for being illiquid.",
        *(f"Value weights are by {each}." for each in held["size_measure"].drop_nulls().unique()),
        *(f"The sample is {each}." for each in found.filter(sample="all")["caveat"].drop_nulls()),
        "Costs include no fee for borrowing shares.",
    ]
    if "investable" not in found["sample"]:
        notes.append("None of these stocks is investable.")
    if unmatched:
        more = "" if universe.is_whole else " `corecast run --universe all` adds the rest of the price file."
        notes.append(f"{unmatched:.1%} of the rows are of stocks with no prices in this home.{more}")
    if "mkt_rf" not in series["series"]:
        notes.append("Alphas need `corecast run --factors`.")
    if (found["rank_ic"].abs() > TOO_GOOD).any():
        notes.append(
            "This rank IC is too high to believe. Check that each row's date is when it became known."
        )
    return Backtest(name, found, deciles.decile_scores(monthly, series), monthly, notes)


def positions(signals: pl.DataFrame, universe: Universe, terms: Terms, hold: int) -> pl.DataFrame:
    """The openings that have a signal: the stock's latest of the `hold` months before."""
    stock = universe.stock
    stocks = with_exits(openings(universe.prices, terms, stock), stock).sort("month")
    dated = signals.sort("date").with_columns(nth=ordinal(pl.col("date")) + 1)
    held = stocks.join_asof(dated, on="nth", by=stock, tolerance=hold - 1, check_sortedness=False)
    return deciles.with_sizes(held.drop_nulls("signal"))


def correlations(held: pl.DataFrame) -> pl.DataFrame:
    """Each sample's mean monthly rank IC with its Newey-West t, and its `survival`."""
    rows = held.drop_nulls("ret")
    monthly = pl.concat(
        rows.filter(chosen)
        .group_by("month")
        .agg(n=pl.len(), exits=pl.sum("leaves"), ic=deciles.rank_ic(ret))
        .with_columns(sample=pl.lit(name))
        .sort("month")
        for name, chosen in deciles.SAMPLES.items()
    )
    found = monthly.group_by("sample", maintain_order=True).agg(
        first_month=month.min(), last_month=month.max(), rank_ic=pl.mean("ic"), ics=pl.col("ic").drop_nulls()
    )
    tests = pl.Series([intercept(ics.to_numpy()).t for ics in found["ics"]], dtype=pl.Float64)
    found = found.drop("ics").with_columns(rank_ic_t=tests)
    return rounded(found.join(survival(monthly, ["sample"]), on="sample", maintain_order="left"))


def _chosen(names: list[str], asked: str | None, source: Path) -> str:
    """The column that was asked for, or else the only one, or else the one named `signal`."""
    if not asked and len(names) == 1:
        return names[0]
    for name in (each for each in names if each.strip().lower() == (asked or "signal").strip().lower()):
        return name
    raise CorecastError(f"{source} has numbers under {', '.join(names)}. Name one of those with --signal.")
