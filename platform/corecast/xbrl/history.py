"""Chain a company's years together, on one share basis."""

import polars as pl

from corecast.base.periods import days
from corecast.xbrl.panel import is_trainable

SERIES = ["cik", "series"]
DRIFT_YEARS = 4


def chain(fundamentals: pl.DataFrame, mixed: bool = False) -> pl.DataFrame:
    """Sort each company's years. Unless `mixed`, those that are `is_trainable` chain only to each other. Add:

    - `follows`: this year starts the day after the row above ends. After a changed year end it does not.
    - `spell`: numbers the unbroken runs of years, each known no later than the next.
    - `rebase`: turns last year's per-share figures into this year's shares (0.25 after a 4-for-1 split).
    - `eps_change` and `eps_drift`: the change within this 10-K, and its mean over up to four years.
    """

    def before(name: str) -> pl.Expr:
        return pl.col(name).shift().over(SERIES)

    old_eps, restated_eps = before("eps_diluted"), pl.col("eps_diluted_prior")
    same_income = (pl.col("net_income_prior") / before("net_income") - 1).abs() < 0.01
    by_shares = before("diluted_shares") / pl.col("diluted_shares_prior")
    rebase = (
        pl.when(((old_eps == restated_eps) & (old_eps != 0)) | ((by_shares - 1).abs() < 0.02))
        .then(1.0)
        .when(by_shares.is_not_null())
        .then(by_shares)
        .when(same_income & (old_eps.abs() >= 0.1) & (restated_eps / old_eps > 0))
        .then(restated_eps / old_eps)
    )
    follows = (days(before("period_end"), "period_start").abs() <= 8).fill_null(False)
    years = (
        fundamentals.with_columns(series=is_trainable | mixed)
        .sort(*SERIES, "fiscal_year")
        .with_columns(
            follows=follows,
            rebase=pl.when(follows).then(rebase),
            eps_change=pl.col("eps_diluted") - restated_eps,
        )
        .with_columns(
            spell=(
                ~(pl.col("follows") & (before("known_at") <= pl.col("known_at")).fill_null(False))
            ).cum_sum()
        )
    )
    changes, factor = [], pl.lit(1.0)
    for back in range(DRIFT_YEARS):
        changes.append(lag("eps_change", back) * factor)
        factor = factor * lag("rebase", back)
    return years.with_columns(eps_drift=pl.mean_horizontal(changes))


def lag(column: str | pl.Expr, years: int) -> pl.Expr:
    """A figure from that many years earlier, in the result of `chain`."""
    return (pl.col(column) if isinstance(column, str) else column).shift(years).over("spell")
