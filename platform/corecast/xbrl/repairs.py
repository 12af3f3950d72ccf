"""Correct the tagging errors that a filing's own figures expose. Every repair is reported and traced."""

import polars as pl

from corecast.store.codes import Code
from corecast.store.problems import flag, flagged, gather, problems_of

EPS_TOLERANCE = 0.05  # how far income over shares may lie from reported EPS, beyond its rounding


def repair(wide: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows with net income, EPS and the share count corrected, and their problems."""
    wide, income_problems = _repair_net_income(_drop_partial_eps(wide))
    wide, _ = _tie_shares(wide, "_prior")
    wide, share_problems = _tie_shares(wide, "")
    return wide, gather(income_problems, share_problems)


def _near(a: pl.Expr, b: pl.Expr, share: float) -> pl.Expr:
    return (a - b).abs() <= share * b.abs()


def _drop_partial_eps(wide: pl.DataFrame) -> pl.DataFrame:
    """Null an EPS that covers only continuing operations, in a year that has discontinued ones."""
    continuing_only = pl.col("eps_diluted_concept").str.contains(r"^\S*ContinuingOperations\S*$")

    def partial(part: str) -> pl.Expr:
        discontinued = pl.col(f"discontinued_income{part}").abs() > 0.01 * pl.col(f"net_income{part}").abs()
        return (continuing_only & discontinued).fill_null(False)

    return wide.with_columns(
        pl.when(~partial("")).then(pl.col("eps_diluted", "eps_diluted_concept")).name.keep(),
        pl.when(~partial("") & ~partial("_prior")).then(pl.col("eps_diluted_prior")).name.keep(),
    )


def _repair_net_income(wide: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Replace a net income that two other figures agree against.

    Some filers put NetIncomeLoss on another line.
    """
    income, parent, common = pl.col("net_income"), pl.col("parent_income"), pl.col("common_income")
    after_preferred = income - pl.col("preferred_dividends").fill_null(0)
    outvoted = (
        _near(parent, common, 0.01) & ~_near(income, parent, 0.1) & ~_near(after_preferred, common, 0.1)
    )
    reason = "NetIncomeLoss contradicts both ProfitLoss and the income of common shareholders, which are used"
    return wide.with_columns(
        pl.when(outvoted)
        .then(f"parent_income{part}")
        .otherwise(f"net_income{part}")
        .alias(f"net_income{part}")
        for part in ("", "_prior", "_concept")
    ), problems_of(wide.filter(outvoted), Code.REPAIRED_FIGURE, reason)


def _tie_shares(wide: pl.DataFrame, part: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Check that income over shares gives EPS, and undo a scale error of thousands or millions in either."""
    eps, shares = pl.col(f"eps_diluted{part}"), pl.col(f"diluted_shares{part}")
    income, common = pl.col(f"net_income{part}"), pl.col(f"common_income{part}")
    after_preferred = income - pl.col(f"preferred_dividends{part}").fill_null(0)
    incomes = [common, after_preferred, income]

    def ties(eps: pl.Expr, shares: pl.Expr, share: float) -> pl.Expr:
        close = [(each / shares - eps).abs() <= 0.01 + share * eps.abs() for each in incomes]
        return pl.any_horizontal(close).fill_null(False)

    thousands = ((pl.coalesce(incomes) / (eps * shares)).abs().log10() / 3).round()
    scale_error = pl.when(thousands.abs().is_in([1.0, 2.0])).then(1000.0**thousands)
    implied = (pl.coalesce(incomes) / eps).round()
    verdict = (
        pl.when(eps.is_null() | income.is_null() | ties(eps, shares, EPS_TOLERANCE))
        .then(pl.lit("sound"))
        .when((eps.abs() >= 1000) & (scale_error < 1) & ties(eps * scale_error, shares, EPS_TOLERANCE))
        .then(pl.lit("eps slipped"))
        .when(ties(eps, shares * scale_error, 0.5))
        .then(pl.lit("shares slipped"))
        .when(ties(eps, shares, 0.5))
        .then(pl.lit("loose"))
        .when((shares.fill_null(0) == 0) & (eps.abs() >= 0.1) & (implied > 0))
        .then(pl.lit("implied"))
        .otherwise(pl.lit("untied"))
    )
    wide = wide.with_columns(verdict=verdict, slip=scale_error)
    is_ = pl.col("verdict").eq
    repaired = wide.with_columns(
        pl.when(is_("eps slipped"))
        .then((eps * pl.col("slip")).round(8))
        .otherwise(eps)
        .alias(f"eps_diluted{part}"),
        pl.when(is_("shares slipped"))
        .then((shares * pl.col("slip")).round())
        .when(is_("implied"))
        .then(implied)
        .when(~is_("untied") & (shares > 0))
        .then(shares)
        .alias(f"diluted_shares{part}"),
    )
    if not part:
        repaired = repaired.with_columns(
            pl.when(is_("eps slipped"))
            .then(pl.format("({}) * {}", "eps_diluted_concept", "slip"))
            .otherwise("eps_diluted_concept")
            .alias("eps_diluted_concept"),
            pl.when(is_("shares slipped"))
            .then(pl.format("{} * {}", "diluted_shares_concept", "slip"))
            .when(is_("implied"))
            .then(
                pl.format(
                    "({}) / ({})",
                    pl.coalesce("common_income_concept", "net_income_concept"),
                    "eps_diluted_concept",
                )
            )
            .when(shares.is_not_null())
            .then("diluted_shares_concept")
            .alias("diluted_shares_concept"),
        )
    reasons = {
        "eps slipped": "EPS is tagged at the wrong scale; it is rescaled to tie to income over shares",
        "shares slipped": "the share count is tagged at the wrong scale; it is rescaled to tie to EPS",
        "loose": "income over shares misses reported EPS by over 5%; the share count is kept as tagged",
        "implied": "no total share count is tagged; it is taken as income over EPS",
        "untied": "no share count ties to reported EPS, so it and the figures built on it are null",
    }
    codes = {"loose": Code.LOOSE_SHARE_COUNT, "untied": Code.NO_SHARE_COUNT}
    cases = ((is_(name), codes.get(name, Code.REPAIRED_FIGURE), reason) for name, reason in reasons.items())
    return repaired.drop("verdict", "slip"), flagged(wide.with_columns(flag(*cases)))
