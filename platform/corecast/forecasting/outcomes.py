"""What came next. Outcomes are joined when fitting and scoring, and never stored with features."""

import polars as pl

from corecast.xbrl.history import SERIES, chain

NEEDS = [  # the columns of `fundamentals` that this package reads
    *(
        "cik",
        "accession",
        "fiscal_year",
        "form",
        "source",
        "from_document",
        "period_start",
        "period_end",
        "known_at",
        "total_assets",
    ),
    *(name + part for name in ("net_income", "eps_diluted", "diluted_shares") for part in ("", "_prior")),
]


def with_outcomes(fundamentals: pl.DataFrame) -> pl.DataFrame:
    """Add `next_<target>` for each target, and when it became known. EPS is in this year's shares."""

    def following(name: str) -> pl.Expr:
        return pl.when(pl.col("follows").shift(-1).over(SERIES)).then(pl.col(name).shift(-1).over(SERIES))

    change, rebase = following("eps_change"), following("rebase")
    return chain(fundamentals).with_columns(
        outcome_known_at=following("known_at"),
        outcome_year=following("fiscal_year"),
        next_net_income=following("net_income"),
        next_eps=following("eps_diluted") / rebase,
        next_eps_up=change > 0,
        next_eps_up_vs_drift=(change / rebase - pl.col("eps_drift")).round(8) > 0,
    )
