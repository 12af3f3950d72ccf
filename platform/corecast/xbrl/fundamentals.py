"""Standard statement lines for each company and fiscal year, as first reported."""

import polars as pl

from corecast.base.forms import is_original_10k
from corecast.base.keys import COMPANY_YEAR, FILING
from corecast.base.periods import YEAR_DAYS
from corecast.store.codes import Code
from corecast.store.problems import gather, problems_of
from corecast.xbrl.figures import annual_figures, annual_reports, length
from corecast.xbrl.formulas import concepts, resolve, widen
from corecast.xbrl.lines import LINES
from corecast.xbrl.panel import is_trainable
from corecast.xbrl.repairs import repair

NEEDED = {"net_income": "net income", "total_assets": "total assets", "eps_diluted": "earnings per share"}


def fundamentals(facts: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows and their problems. A year comes from one filing: the first that reports it in full."""
    reports = annual_reports(facts)
    figures = annual_figures(facts.filter(pl.col("concept").is_in(concepts(LINES))), reports)
    lines = widen(resolve(figures, LINES, FILING), LINES, FILING)
    reports = reports.join(lines, on=FILING, how="left").with_columns(unusable=_why_unusable())
    rows = (
        reports.filter(pl.col("unusable").is_null())
        .sort(~is_trainable, "known_at", ~is_original_10k, "accession", nulls_last=True)
        .unique(COMPANY_YEAR, keep="first")
    )
    left_out = reports.filter(is_original_10k).join(rows, on=FILING, how="anti")
    rows, repairs = repair(rows.drop("unusable"))
    return rows, gather(
        problems_of(left_out.drop_nulls("unusable"), Code.NO_ANNUAL_FIGURES, pl.col("unusable")),
        problems_of(
            left_out.filter(pl.col("unusable").is_null()),
            Code.REPEATED_YEAR,
            "another filing already reports this fiscal year",
        ),
        problems_of(
            rows.filter(~is_original_10k),
            Code.FROM_AMENDMENT,
            "the figures come from an amendment, as the original 10-K has none; they feed no forecast",
        ),
        *(
            problems_of(
                rows.filter(pl.col(name).is_null()),
                Code.MISSING_LINE,
                f"no standard tag gives {label} in US dollars",
            )
            for name, label in NEEDED.items()
        ),
        repairs,
    )


def _why_unusable() -> pl.Expr:
    """Why a report gives no row of `fundamentals`; null if it gives one."""
    found = [pl.col("net_income").is_not_null(), pl.col("total_assets").is_not_null()]
    return (
        pl.when(pl.col("period_start").is_null())
        .then(pl.lit("the filing has no standard facts for the period that it reports on"))
        .when(~length.is_between(*YEAR_DAYS))
        .then(
            pl.format(
                "a transition or first period of {} days is neither an annual input nor an outcome", length
            )
        )
        .when(~pl.when(is_original_10k).then(pl.any_horizontal(found)).otherwise(pl.all_horizontal(found)))
        .then(pl.lit("no standard tag gives net income or total assets in US dollars"))
    )
