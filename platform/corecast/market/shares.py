"""What the 10-Ks' share counts say: how many shares the earnings belong to, and whether they split."""

import polars as pl

COUNTS = ["diluted_shares", "basic_shares", "eps_diluted", "net_income"]
PRIOR = ["diluted_shares_prior", "eps_diluted_prior"]
TIE = 0.1  # Shares times EPS are this near the net income that belongs to them.
ONE_CLASS = 2 / 3  # of the last count that EPS confirmed

diluted, basic, eps, income = map(pl.col, COUNTS)


def owning_shares(reports: pl.DataFrame) -> pl.DataFrame:
    """The reports that count `shares`: those to which the parent's net income belongs.

    They are the diluted shares, unless those take in a subsidiary's exchangeable units, whose earnings are
    not the parent's. A company with several classes may tag no EPS and only one class's count, so a count
    with no EPS that is far below the last one with EPS `is_one_class`.
    """
    diluted_ties, basic_ties = ((eps * count / income - 1).abs() < TIE for count in (diluted, basic))
    has_units = (diluted > (1 + TIE) * basic) & ~diluted_ties
    shares, counted = pl.col("shares"), pl.coalesce(diluted, pl.when(basic_ties).then(basic))
    confirmed = pl.when(eps.is_not_null()).then(shares).forward_fill().over("cik")
    return (
        reports.with_columns(shares=pl.when(has_units).then(basic).otherwise(counted))
        .drop_nulls("shares")
        .sort("cik", "known_at", "fiscal_year")
        .with_columns(is_one_class=(shares < ONE_CLASS * confirmed).fill_null(False))
    )


def restatements(reports: pl.DataFrame) -> pl.DataFrame:
    """The `split` between the days `since` and `date`, on which two 10-Ks gave the same year's shares.

    It is 1 if the count stood. A change gives a row only if it is a usual ratio, and EPS moved against it.
    """
    last = {name: pl.col(name).shift().over("cik") for name in ("fiscal_year", "known_at", *COUNTS)}
    shares_now, eps_now = map(pl.col, PRIOR)
    ratio = usual_ratio(shares_now / last["diluted_shares"])
    is_split = (ratio == 1) | (eps_now * ratio / last["eps_diluted"]).is_between(0.75, 1.33)
    return (
        reports.sort("cik", "fiscal_year")
        .select(
            "cik",
            since=last["known_at"],
            date=pl.when(pl.col("fiscal_year") == last["fiscal_year"] + 1).then("known_at"),
            split=pl.when(is_split).then(ratio),
        )
        .drop_nulls()
        .filter(pl.col("since") < pl.col("date"))
    )


def usual_ratio(factor: pl.Expr) -> pl.Expr:
    """The ratio within 2% of a factor, such as 3-for-2, 4-for-1 or 1-for-10, or else null."""
    size = pl.max_horizontal(factor, 1 / factor)
    usual = pl.when(size < 3).then((2 * size).round() / 2).otherwise(size.round())
    is_near = (factor > 0) & ((size / usual - 1).abs() < 0.02) & (size < 500)  # 1,000 is a slip of scale
    return pl.when(is_near).then(pl.when(factor > 1).then(usual).otherwise(1 / usual))
