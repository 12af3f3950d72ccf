"""Each stock's characteristics as a month begins, ranked against the panel's."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import polars as pl

from corecast.market.months import fill_months, month, months_later
from corecast.market.ticks import ends_on_tick, is_jump
from corecast.market.values import with_latest
from corecast.returns.definitions import ACCOUNTS, CHARACTERISTICS, RELATIVE, TRADING, Formulas
from corecast.returns.inputs import IDS
from corecast.returns.universe import Universe, fit_year


def for_next_month(rows: pl.DataFrame) -> pl.DataFrame:
    """Date what a month's close knew by the month that it predicts."""
    return rows.with_columns(months_later(month, 1), known_at=month, fiscal_year=fit_year)


def characteristics(
    universe: Universe, companies: pl.DataFrame, accounts: Sequence[pl.DataFrame], years: Iterable[int]
) -> Iterator[tuple[int, pl.DataFrame]]:
    """Each fiscal year, with a row for each stock that has a price as a month begins.

    A panel's stock also needs a current 10-K.
    """
    stock, (reports, *news) = universe.stock, accounts
    # As a month closes, any jump may be a bad tick. The way back from one is known by then.
    is_sound = ~is_jump & ~ends_on_tick(stock).shift(fill_value=False)
    has_values = pl.col("market_value").filter("in_panel").count().over("month") > 0
    rows = (
        fill_months(universe.prices, stock)
        .with_columns(
            is_sound=is_sound, size=pl.when(has_values).then("market_value").otherwise("dollar_volume")
        )
        .with_columns(market=pl.col("ret").filter("in_panel", "is_sound").mean().over("month").round(10))
        .with_columns(formula.over(stock).alias(name) for name, (_, formula) in TRADING.items())
        .filter("wanted")
        .join(companies.select(filer="cik", industry=pl.col("sic") // 100), on="filer", how="left")
    )
    rows = rows.with_columns(fit_year=fit_year)
    for year in years:
        found = with_latest(rows.filter(fit_year=year), reports, "filer")
        found = found if universe.is_whole else found.drop_nulls("known_at")
        for each in news:
            found = with_latest(found.drop("known_at"), each, "filer")
        found = _with(_with(found, ACCOUNTS), RELATIVE)
        found = found.select(*IDS, "month", "in_panel", "industry", *CHARACTERISTICS)
        yield year, for_next_month(ranked(found, list(CHARACTERISTICS)))


def ranked(rows: pl.DataFrame, names: Sequence[str]) -> pl.DataFrame:
    """Replace each of these columns by its rank in the month's cross-section, from -1 to 1.

    That is 2 rank / (n + 1) - 1 among the `in_panel` rows. Other rows fall in between them.
    """
    rows = rows.sort("month", maintain_order=True)
    values = rows.select(pl.col(names).cast(pl.Float64)).to_numpy(writable=True)
    values[~np.isfinite(values)] = np.nan
    starts = np.flatnonzero(rows["month"].is_first_distinct().to_numpy())[1:]
    is_member = rows["in_panel"].to_numpy()
    for section, members in zip(np.split(values, starts), np.split(is_member, starts), strict=True):
        for column in section.T:
            known = ~np.isnan(column)
            peers = np.sort(column[known & members])
            twice = peers.searchsorted(column[known], "left") + peers.searchsorted(column[known], "right") + 1
            column[known] = twice / (len(peers) + 1) - 1 if len(peers) else np.nan
    return rows.with_columns(pl.DataFrame(values, list(names), orient="row").fill_nan(None))


def _with(rows: pl.DataFrame, formulas: Formulas) -> pl.DataFrame:
    return rows.with_columns(formula.alias(name) for name, (_, formula) in formulas.items())
