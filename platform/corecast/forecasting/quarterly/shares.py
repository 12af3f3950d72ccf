"""Put a company's quarters on one share basis, and say how many shares will divide its next earnings."""

import polars as pl

from corecast.forecasting.quarterly.history import STEPS, earlier, later, to_year_end
from corecast.xbrl.ratios import median, positive

SMALLEST_SPLIT = 0.04  # as a log; a stock dividend of 5% counts
PLAIN_JUMP = 0.18  # with no report of a year ago, a split shows only as a jump this large in both counts
DRIFT = 0.06  # the share of the last year's growth in the count that each step adds to its average

shares, split = pl.col("shares"), pl.col("split")
COLUMNS = [  # what `with_shares` adds for a forecast
    *("claims", "eps_reported", "eps_last_year"),
    *(f"{name}_{steps}" for name in ("shares_ahead", "eps_before") for steps in STEPS),
]


def with_shares(rows: pl.DataFrame) -> pl.DataFrame:
    """The `reports` with these, all in the shares of each one's own day:

    - `split`: new shares for each of the report before.
    - `shares_ahead_`: the mean diluted count of the next so many quarters.
    - `claims`: the part of a usual quarter's net income that is not in EPS, such as preferred dividends.
    - `eps_before_`: of those quarters a year ago.
    - `eps_reported`, `eps_last_year`: of this year so far, and of the last.
    """
    own, trailing = positive(pl.col("diluted_shares")), positive(pl.col("diluted_shares_ttm"))
    # A fourth quarter's count is derived, and can be far off where the count moved.
    is_sound = ((own / trailing).log().abs() < 0.7).fill_null(True) | (pl.col("fiscal_quarter") < 4)
    rows = rows.with_columns(shares=pl.coalesce(pl.when(is_sound).then(own), trailing))
    rows = rows.with_columns(split=_split())
    trend = (own / positive(pl.col("diluted_shares_prior"))).log().clip(-0.08, 0.08).fill_null(0)
    quarterly = pl.col("net_income") - pl.col("eps_diluted") * own
    yearly = (pl.col("net_income_ttm") - pl.col("eps_diluted_ttm") * trailing) / 4
    return rows.with_columns(
        *((shares * (DRIFT * (n + 1) * trend).exp()).alias(f"shares_ahead_{n}") for n in STEPS),
        *(_eps_before(n).alias(f"eps_before_{n}") for n in STEPS),
        claims=pl.coalesce(median(*(earlier(quarterly, back) for back in range(4))), yearly),
        eps_reported=to_year_end(lambda left: _eps_of(range(4 - left))),
        eps_last_year=to_year_end(lambda left: _rebased("eps_diluted_ttm", 4 - left)),
    )


def later_eps(name: str, steps: int) -> pl.Expr:
    """A later report's EPS, in this one's shares."""
    return later(name, steps) * later(_splits_since(steps), steps)


def _split() -> pl.Expr:
    """A split restates the comparative count, and moves the count itself by about as much."""

    def restated(span: str) -> pl.Expr:
        return positive(pl.col(f"diluted_shares_prior{span}") / earlier(f"diluted_shares{span}", 4))

    jump, before = shares / earlier(shares, 1), pl.col("diluted_shares_prior")
    both_jump = pl.when(jump.log().abs() > PLAIN_JUMP).then(positive(before / earlier(before, 1)))
    factor = pl.coalesce(restated("_ttm"), restated(""), both_jump)
    is_split = (factor.log().abs() > SMALLEST_SPLIT) & ((jump / factor).log().abs() < jump.log().abs() / 2)
    is_unknown = jump.is_null() & (factor.log().abs() > SMALLEST_SPLIT).fill_null(True)
    return pl.when(is_split).then(factor).when(~is_unknown).then(1.0)


def _splits_since(back: int) -> pl.Expr:
    """Today's shares for each of so many quarters ago."""
    factor = pl.lit(1.0)
    for each in range(back):
        factor *= earlier(split, each)
    return factor


def _rebased(name: str, back: int) -> pl.Expr:
    return earlier(name, back) / _splits_since(back)


def _eps_of(backs: range) -> pl.Expr:
    return pl.sum_horizontal(0.0, *(_rebased("eps_diluted", back) for back in backs), ignore_nulls=False)


def _eps_before(steps: int) -> pl.Expr:
    summed = _eps_of(range(4 - steps, 4))
    return pl.coalesce("eps_diluted_ttm", summed) if steps == 4 else summed
