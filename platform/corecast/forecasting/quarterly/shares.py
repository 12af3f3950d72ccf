"""Put a company's quarters on one share basis, and say how many shares will divide its next earnings."""

import polars as pl

from corecast.forecasting.quarterly.history import STEPS, earlier, later, to_year_end
from corecast.xbrl.ratios import median, positive

SMALLEST_SPLIT = 0.04  # as a log; a stock dividend of 5% counts
PLAIN_JUMP = 0.18  # with no report of a year ago, a split shows only as a jump this large in both counts
WRONG_UNIT = 5.5  # as a log: about 250-fold
SHELL = 100_000  # shares; a company with fewer has yet to issue its real ones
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
      One that exceeds the income is unknown, unless it is steady and the year's EPS is a loss.
    - `eps_before_`: of those quarters a year ago.
    - `eps_reported`, `eps_last_year`: of this year so far, and of the last.
    """
    own, trailing = _count(""), _count("_ttm")
    # A fourth quarter's count is derived, and can be far off where the count moved.
    is_sound = ((own / trailing).log().abs() < 0.7).fill_null(True) | (pl.col("fiscal_quarter") < 4)
    # A count with no EPS beside it has nothing to vouch for it, so it must be near the last report's.
    is_vouched = pl.col("eps_diluted").is_not_null() | ((own / earlier(own, 1)).log().abs() < 0.7)
    rows = rows.with_columns(
        shares=pl.coalesce(
            pl.when(is_sound, is_vouched).then(own),
            pl.when(pl.col("eps_diluted_ttm").is_not_null()).then(trailing),
        )
    )
    rows = rows.with_columns(split=_split())
    trend = (own / positive(pl.col("diluted_shares_prior"))).log().clip(-0.08, 0.08).fill_null(0)
    quarterly = pl.col("net_income") - pl.col("eps_diluted") * own
    yearly = (pl.col("net_income_ttm") - pl.col("eps_diluted_ttm") * trailing) / 4
    claims = pl.coalesce(median(*(earlier(quarterly, back) for back in range(4))), yearly)
    is_large = claims.abs() > pl.max_horizontal(
        pl.col("net_income").abs(), pl.col("net_income_ttm").abs() / 4
    )
    is_confirmed = ((quarterly - claims).abs() < claims.abs() / 2) & (pl.col("eps_diluted_ttm") < 0)
    return rows.with_columns(
        *((shares * (DRIFT * (n + 1) * trend).exp()).alias(f"shares_ahead_{n}") for n in STEPS),
        *(_eps_before(n).alias(f"eps_before_{n}") for n in STEPS),
        claims=pl.when(~is_large | is_confirmed).then(claims),
        eps_reported=to_year_end(lambda left: _eps_of(range(4 - left))),
        eps_last_year=to_year_end(lambda left: _rebased("eps_diluted_ttm", 4 - left)),
    )


def later_eps(name: str, steps: int) -> pl.Expr:
    """A later report's EPS, in this one's shares."""
    return later(name, steps) * later(_splits_since(steps), steps)


def _count(span: str) -> pl.Expr:
    """The diluted count, unless it is a shell's, or EPS and net income show it to be in the wrong unit."""
    count, eps = positive(pl.col(f"diluted_shares{span}")), positive(pl.col(f"eps_diluted{span}").abs())
    apart = (count * eps / positive(pl.col(f"net_income{span}").abs())).log().abs()
    return pl.when((apart < WRONG_UNIT).fill_null(True), count > SHELL).then(count)


def _split() -> pl.Expr:
    """A split restates the comparative count, and moves the count itself by about as much."""

    def restated(span: str) -> pl.Expr:
        return positive(pl.col(f"diluted_shares_prior{span}") / earlier(f"diluted_shares{span}", 4))

    jump, before = shares / earlier(shares, 1), pl.col("diluted_shares_prior")
    both_jump = pl.when(jump.log().abs() > PLAIN_JUMP).then(positive(before / earlier(before, 1)))
    factors = [
        pl.when(each.log().abs() < WRONG_UNIT).then(each)
        for each in (restated("_ttm"), restated(""), both_jump)
    ]
    # After two splits in a year, the year-ago count is restated by both, and only the last factor fits.
    fits = (
        pl.when(each.log().abs() > SMALLEST_SPLIT, (jump / each).log().abs() < jump.log().abs() / 2).then(
            each
        )
        for each in factors
    )
    is_unrestated = pl.coalesce(factors).log().abs() <= SMALLEST_SPLIT
    return (
        pl.when(is_unrestated).then(1.0).otherwise(pl.coalesce(*fits, pl.when(jump.is_not_null()).then(1.0)))
    )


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
