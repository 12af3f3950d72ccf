"""A company's reports in a row: each with the ones before it, and the ones that came after."""

from collections.abc import Callable

import polars as pl

from corecast.base.keys import FILING
from corecast.base.periods import QUARTER_DAYS, days

BACK = 27  # quarters
STEPS = (1, 2, 3, 4)  # a forecast is of the sum of the next so many quarters
FLOWS = (
    *("revenue", "gross_profit", "research", "selling_and_admin", "operating_income", "interest_expense"),
    *("pretax_income", "income_tax", "deferred_tax", "discontinued_income", "net_income"),
    *("comprehensive_income", "operating_cash_flow", "depreciation", "stock_compensation"),
    *("capital_expenditure", "acquisitions", "dividends_paid", "buybacks", "stock_issued"),
    *("eps_diluted", "diluted_shares", "dividends_per_share"),
)
BALANCES = (
    *("total_assets", "cash", "receivables", "inventory", "current_assets", "property", "goodwill"),
    *("intangibles", "payables", "deferred_revenue", "current_liabilities", "total_debt"),
    *("retained_earnings", "equity"),
)
REPORT = [*FILING, "fiscal_year", "fiscal_quarter", "form", "source", "period_end", "known_at"]
COMPARED = [name + part for name in FLOWS for part in ("", "_prior")]
CONCEPTS = ("gross_profit_concept", "cost_of_revenue_concept")
NEEDS = [*REPORT, "span", "period_start", "from_document", *COMPARED, *BALANCES, *CONCEPTS]  # of `statements`

quarters_left = 4 - pl.col("fiscal_quarter") % 4  # in the first fiscal year with no 10-K yet


def reports(statements: pl.DataFrame) -> pl.DataFrame:
    """One row a report. A flow is the quarter's, and `revenue_ttm` and the like are the trailing year's.

    `earlier` and `later` read these rows by their numbers, so none may go or move until they are done.
    """
    flows = statements.drop(*REPORT[len(FILING) :], *BALANCES, "from_document")
    rows = (
        statements.drop_nulls(["known_at", "fiscal_quarter"])
        .sort("span")
        .unique(FILING, keep="first")
        .select(*REPORT, *BALANCES)
        .join(flows.filter(span="quarter").drop("span"), on=FILING, how="left")
        .join(flows.filter(span="ttm").drop("span"), on=FILING, how="left", suffix="_ttm")
        .sort("cik", "period_end", "known_at", "accession")
    )
    return rows.hstack(_neighbours(rows))


def earlier(figure: str | pl.Expr, quarters: int) -> pl.Expr:
    """A figure of the report that ended so many quarters sooner, if that was public by this one's day."""
    figure = pl.col(figure) if isinstance(figure, str) else figure
    return figure.gather(pl.col(f"row_{-quarters}")) if quarters else figure


def later(figure: str | pl.Expr, quarters: int) -> pl.Expr:
    """A figure of the report that ended so many quarters later. It is an outcome, and never an input."""
    return earlier(figure, -quarters)


def quarter(name: str, back: int = 0) -> pl.Expr:
    """The flow of so many quarters ago. From a year back, it is as the report of a year later compares it."""
    own = earlier(name, back)
    return pl.coalesce(earlier(f"{name}_prior", back - 4), own) if back >= 4 else own


def total(name: str, backs: range) -> pl.Expr:
    """The sum of these past quarters, if all are known."""
    return pl.sum_horizontal(0.0, *(quarter(name, back) for back in backs), ignore_nulls=False)


def year(name: str, back: int = 0) -> pl.Expr:
    """The flow of the twelve months that ended so many quarters ago."""
    own, summed = earlier(f"{name}_ttm", back), total(name, range(back, back + 4))
    if back < 4:
        return pl.coalesce(own, summed)
    return pl.coalesce(earlier(f"{name}_prior_ttm", back - 4), summed, own)


def year_before(name: str, steps: int) -> pl.Expr:
    """The flow of the next so many quarters, a year before."""
    return year(name) if steps == 4 else total(name, range(4 - steps, 4))


def to_year_end(figure: Callable[[int], pl.Expr]) -> pl.Expr:
    """A figure that depends on the number of `quarters_left`."""
    return pl.coalesce(pl.when(quarters_left == steps).then(figure(steps)) for steps in STEPS)


def _neighbours(rows: pl.DataFrame) -> pl.DataFrame:
    """The number of the row that lies so many quarters from each, by date. Of two, the first filed counts."""
    dated = rows.lazy().select("cik", "period_end", "known_at").with_row_index("row")
    apart, step = days("period_end", "period_end_other") / QUARTER_DAYS, pl.col("step")
    steps = [*range(-BACK, 0), *STEPS]
    pairs = (
        dated.join(dated, on="cik", suffix="_other")
        .with_columns(step=apart.round().cast(pl.Int32))
        .filter(step.is_in(steps), (apart - step).abs() < 0.3)
        .filter((step > 0) == (pl.col("known_at_other") > pl.col("known_at")))
        .group_by("row", "step")
        .agg(
            pl.col("row_other").min_by(pl.col("known_at_other").cast(pl.Int64) * 2**32 + pl.col("row_other"))
        )
        .collect()
    )
    wide = pairs.pivot("step", on_columns=steps, index="row", values="row_other")
    found = dated.select("row").collect().join(wide, on="row", how="left", maintain_order="left")
    return found.drop("row").select(pl.all().name.prefix("row_"))
