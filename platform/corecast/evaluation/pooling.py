"""How far the pooled forecasts missed, and how often their intervals held the outcome."""

import polars as pl

from corecast.base.keys import COMPANY_YEAR
from corecast.base.periods import FIRST_TEST_YEAR
from corecast.evaluation.scores import SPAN, error_scores, rounded, with_outcomes
from corecast.market import estimates
from corecast.pooling.model import intervals
from corecast.pooling.panel.members import RETURN


def scored(years: pl.DataFrame, pooled: pl.DataFrame, returns: pl.DataFrame) -> pl.DataFrame:
    """The panel's pooled forecasts whose `outcome` is known, with their `scale` and `crps`."""
    in_panel = pooled.filter(target=RETURN).join(years.filter("in_panel"), on=COMPANY_YEAR, how="semi")
    realised = estimates.with_returns(in_panel, returns, pl.col("known_at")).with_columns(scale=1.0)
    rows = pl.concat([with_outcomes(years, pooled), realised.drop_nulls("outcome")], how="diagonal")
    return intervals.with_crps(rows.sort(*COMPANY_YEAR, "target", "method"))


def scores(rows: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each method's errors, CRPS and coverage: by year, and over the test years."""
    each = error_scores() | intervals.scores(cap=1)  # or a shell company with no assets would decide the mean
    by_year = rows.group_by("fiscal_year", "target", "method").agg(n=pl.len(), **rounded(each))
    plain = rows.filter(method="mean").select(
        *COMPANY_YEAR, "target", plain=(pl.col("crps") / pl.col("scale")).clip(upper_bound=1)
    )
    tested = rows.filter(pl.col("fiscal_year") >= FIRST_TEST_YEAR).join(plain, on=[*COMPANY_YEAR, "target"])
    gain = pl.when(pl.mean("plain") > 0).then(1 - each["crps"] / pl.mean("plain"))
    overall = (
        tested.drop_nulls(["crps", "plain"])
        .group_by("target", "method")
        .agg(**SPAN, **rounded(each | {"gain": gain}))
    )
    return by_year, overall
