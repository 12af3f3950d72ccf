"""The `analysts` benchmark: the share of analysts' EPS forecasts that call for a rise."""

from datetime import date

import polars as pl

from corecast.base.keys import COMPANY_YEAR
from corecast.forecasting.inputs.columns import FEATURE, columns
from corecast.forecasting.targets import DIRECTIONS
from corecast.learning.fits import Fit
from corecast.learning.storage import storable
from corecast.market.estimates import OTHER_SHARES, eps_estimates, window_closes, window_opens, with_own_eps
from corecast.store.codes import Code
from corecast.store.problems import flag

SHARES = columns(f"analysts_{target}" for target in DIRECTIONS)
IN_OTHER_SHARES = FEATURE + "analysts_in_other_shares"
INPUTS = [*SHARES, IN_OTHER_SHARES]


def with_consensus(
    rows: pl.DataFrame, estimates: pl.DataFrame, core: pl.DataFrame, forecasts: pl.DataFrame, today: date
) -> pl.DataFrame:
    """Add `INPUTS`, from each analyst's last forecast in the month after the 10-K.

    A file with `actual` is on its own basis of EPS and of shares. Its forecasts are compared with its own
    actual for the year just reported, and give no answer on drift, which is in reported EPS.
    """
    years = rows.filter(window_closes <= today).select(
        *COMPANY_YEAR,
        *("period_end", "target_period_end", "eps_diluted", "eps_drift", "rebase"),
        filed="known_at",
        opens=window_opens,
        made=window_closes,
    )
    has_actuals = pl.col("has_actuals")
    change = pl.col("eps") - pl.when(has_actuals).then("last_actual").otherwise("eps_diluted")
    rises = change, pl.when(~has_actuals).then(change - pl.col("eps_drift"))
    shares = (
        eps_estimates(with_own_eps(years, core, forecasts), estimates)
        .filter(pl.col("date") >= pl.col("opens"))
        .group_by(COMPANY_YEAR)
        .agg(
            *((rise > 0).mean().alias(name) for name, rise in zip(SHARES, rises, strict=True)),
            pl.col("in_other_shares").any().alias(IN_OTHER_SHARES),
        )
    )
    return rows.join(shares, on=COMPANY_YEAR, how="left")


def covered(rows: pl.DataFrame) -> pl.DataFrame:
    """The company-years that have a consensus."""
    return rows.filter(pl.col(INPUTS[0]).is_not_null())


def consensus(past: pl.DataFrame) -> Fit:
    """The model, which learns nothing. Its rows are known only once the analysts' month is over."""
    return Fit(_Consensus())


@storable
class _Consensus:
    def __call__(self, rows: pl.DataFrame) -> pl.DataFrame:
        is_off = pl.col(IN_OTHER_SHARES)
        rows = rows.with_columns(
            *flag((is_off, Code.OTHER_SHARE_BASIS, OTHER_SHARES)), omitted=is_off, drivers=None
        )
        return pl.concat(
            rows.with_columns(
                target=pl.lit(target), probability=f"{FEATURE}analysts_{target}", known_at=window_closes
            )
            for target in DIRECTIONS
        ).drop_nulls("probability")
