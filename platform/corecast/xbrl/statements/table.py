"""The `statements` table: each report's quarter, trailing twelve months and year, as first reported."""

import numpy as np
import polars as pl

from corecast.base.forms import is_10k, is_amendment
from corecast.base.keys import FILING
from corecast.base.periods import DAY
from corecast.store.codes import Code
from corecast.store.problems import gather, problems_of
from corecast.xbrl.figures import is_year
from corecast.xbrl.lines import LINES
from corecast.xbrl.statements.columns import line_columns, problems_from
from corecast.xbrl.statements.documents import with_documents
from corecast.xbrl.statements.earlier import History, link
from corecast.xbrl.statements.identities import QUARTERS
from corecast.xbrl.statements.reports import FIRST, Period, Reports, first_of_each_year, read_reports
from corecast.xbrl.statements.spans import Span, quarters, trailing_years

KEY = ["cik", "period_end", "span"]
NAMES = pl.Series(list(LINES))
SPAN_NAMES = {"quarter": "quarter", "ttm": "trailing twelve months"}


def statements(facts: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """The rows of `statements` and of `statement_checks`, and their problems."""
    return with_documents(_statements, facts, KEY)


def _statements(facts: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    reports = read_reports(facts)
    to_date = reports.tagged[Period.TO_DATE]
    rows = reports.rows.with_columns(usable=pl.col("unusable").is_null())
    years = first_of_each_year(rows)
    others = rows.filter("usable", ~(is_10k & is_year)).sort(FIRST, nulls_last=True)
    firsts = pl.concat([years, others]).unique(["cik", "period_end"], keep="first").sort("report")

    links = link(rows)
    history = History.of(rows, to_date, links)
    is_whole = rows.select(is_year.fill_null(False)).to_series().to_numpy()
    with np.errstate(all="ignore"):  # Unknown figures are NaN, and a zero may be divided by.
        quarter, trailing = (
            quarters(reports, history, links),
            trailing_years(reports, history, links, is_whole),
        )

    def of_report(name: str, numbers: np.ndarray) -> pl.Expr:
        return pl.lit(rows[name].gather(pl.Series(numbers[firsts["report"]]).replace(-1, None)))

    starts = {
        "quarter": pl.when(fiscal_quarter=1)
        .then("period_start")
        .otherwise(
            pl.coalesce(
                "quarter_start",
                of_report("period_end", links.previous) + DAY,
                (pl.col("period_end") + DAY).dt.offset_by("-3mo"),
            )
        ),
        "ttm": pl.when(is_year)
        .then("period_start")
        .otherwise(
            pl.coalesce(of_report("period_end", links.year_ago), pl.col("period_end").dt.offset_by("-1y"))
            + DAY
        ),
    }
    chosen = firsts["report"].to_numpy().astype(int)
    found = [
        years.with_columns(span=pl.lit("year")).hstack(
            line_columns(to_date.at(years["report"].to_numpy().astype(int)))
        )
    ]
    problems = [
        problems_from(reports.remarks, firsts.filter(~is_10k)),
        problems_from(reports.quarter_remarks, firsts),
        _left_out(rows, firsts),
    ]
    for name, span in {"quarter": quarter, "ttm": trailing}.items():
        derived = _names(span.is_derived[:, chosen])
        head = firsts.with_columns(
            span=pl.lit(name),
            period_start=starts[name],
            derived=derived,
            earlier_accession=pl.when(derived.is_not_null()).then(of_report("accession", span.earlier)),
        )
        found.append(head.hstack(line_columns(span.figures.at(chosen))))
        problems += _gaps(span, name, firsts)
    return (
        pl.concat(found, how="diagonal"),
        _checks(reports, quarter, history, links.previous, firsts),
        gather(*problems),
    )


def _names(lines: np.ndarray) -> pl.Series:
    """For each column of flags, the lines that are flagged, as a list in words. Null if none is."""
    line, column = np.nonzero(lines[: len(NAMES)])
    flagged = pl.DataFrame({"column": column, "name": NAMES.gather(line)})
    joined = flagged.group_by("column").agg(pl.col("name").str.join(", "))
    return pl.repeat(None, lines.shape[1], dtype=pl.String, eager=True).scatter(
        joined["column"], joined["name"]
    )


def _gaps(span: Span, name: str, firsts: pl.DataFrame) -> list[pl.DataFrame]:
    subjects, chosen = firsts.select(*FILING, "fiscal_year"), firsts["report"].to_numpy()
    return [
        problems_of(
            subjects.with_columns(lines=_names(gap.where[:, chosen])).drop_nulls("lines"),
            gap.code,
            pl.format(f"null for the {SPAN_NAMES[name]}, as {gap.reason}: {{}}", "lines"),
        )
        for gap in span.gaps
    ]


def _left_out(rows: pl.DataFrame, firsts: pl.DataFrame) -> pl.DataFrame:
    """The problems of the 10-Qs that give no row. `fundamentals` has those of the 10-Ks."""
    left_out = rows.filter(~is_10k, ~is_amendment).join(firsts, on=FILING, how="anti")
    return gather(
        problems_of(left_out.filter(~pl.col("usable")), Code.NO_QUARTERLY_FIGURES, pl.col("unusable")),
        problems_of(
            left_out.filter("usable"), Code.REPEATED_PERIOD, "another filing already reports this period"
        ),
    )


def _checks(
    reports: Reports, quarter: Span, history: History, previous: np.ndarray, firsts: pl.DataFrame
) -> pl.DataFrame:
    """Whether each identity holds in each report, on tagged figures alone."""
    income = history.to_date.now["net_income"]
    gap = (
        income
        - history.to_date.now.at(previous)["net_income"]
        - reports.tagged[Period.QUARTER].now["net_income"]
    )
    size = np.fmax(np.abs(income), np.abs(quarter.figures.now["net_income"]))
    verdicts = reports.verdicts | {QUARTERS: np.where(np.isnan(gap), np.nan, np.abs(gap) <= 0.01 * size)}
    chosen = firsts["report"].to_numpy()
    return (
        firsts.select(*FILING, "fiscal_year")
        .with_columns(
            pl.Series(name, verdict[chosen], nan_to_null=True) for name, verdict in verdicts.items()
        )
        .unpivot(index=[*FILING, "fiscal_year"], variable_name="identity", value_name="holds")
        .drop_nulls("holds")
        .cast({"holds": pl.Boolean})
    )
