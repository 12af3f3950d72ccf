"""The `fundamentals` table: the annual rows of the statements, which the 10-Ks alone give."""

import polars as pl

from corecast.base.forms import is_10k, is_original_10k
from corecast.base.keys import COMPANY_YEAR, FILING
from corecast.store.codes import Code
from corecast.store.problems import gather, problems_of
from corecast.xbrl.figures import is_year, length
from corecast.xbrl.statements.columns import line_columns, problems_from
from corecast.xbrl.statements.documents import with_documents
from corecast.xbrl.statements.reports import Period, first_of_each_year, read_reports

NEEDED = {"net_income": "net income", "total_assets": "total assets", "eps_diluted": "earnings per share"}


def fundamentals(facts: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows and their problems."""
    return with_documents(_fundamentals, facts.filter(is_10k), COMPANY_YEAR)


def _fundamentals(facts: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    reports = read_reports(facts)
    years = first_of_each_year(reports.rows)
    rows = years.hstack(line_columns(reports.tagged[Period.TO_DATE].at(years["report"].to_numpy())))
    too_short = pl.format(
        "a transition or first period of {} days is neither an annual input nor an outcome", length
    )
    left_out = (
        reports.rows.filter(is_original_10k)
        .join(rows, on=FILING, how="anti")
        .with_columns(unusable=pl.when(~is_year).then(too_short).otherwise("unusable"))
    )
    return rows, gather(
        problems_of(left_out.drop_nulls("unusable"), Code.NO_ANNUAL_FIGURES, pl.col("unusable")),
        problems_of(
            left_out.filter(pl.col("unusable").is_null()),
            Code.REPEATED_YEAR,
            "another filing already reports this fiscal year",
        ),
        problems_of(
            years.filter(~is_original_10k),
            Code.FROM_AMENDMENT,
            "the figures come from an amendment, as the original 10-K has none; they feed no forecast",
        ),
        *(
            problems_of(
                years.filter(rows[name].is_null()),
                Code.MISSING_LINE,
                f"no standard tag gives {label} in US dollars",
            )
            for name, label in NEEDED.items()
        ),
        problems_from(reports.remarks, years),
    )
