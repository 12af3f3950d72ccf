"""The company-years on which measures of earnings are compared, and how the others left."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import polars as pl

from corecast.base.keys import COMPANY_YEAR, STOCK_MONTH
from corecast.base.periods import YEAR_DAYS, days
from corecast.core_earnings.methods import MASKED, USER, XBRL, is_best
from corecast.market.months import first_close
from corecast.xbrl.panel import in_panel, without_document_lines, without_panel_documents

NEEDS = [
    *COMPANY_YEAR,
    "source",
    "from_document",
    "form",
    "known_at",
    "period_end",
    "net_income",
    "operating_income",
    "total_assets",
    "diluted_shares",
]
PRICE_NEEDS = [*STOCK_MONTH, "market_value", "from_document"]
INCOME, OPERATING = "net_income", "operating_income"
SCALES = {"assets": "total_assets", "per_share": "diluted_shares"}
PRICE_HORIZONS = (0, 1, 2)  # years from the measure's 10-K to the one after which the price is taken
INDUSTRY_YEAR = ("industry", "fiscal_year")

Steps = list[tuple[str, pl.DataFrame]]  # why rows leave at each step, and the rows that remain


class Sample(NamedTuple):
    """The company-years that have all these measures and net income, in one scale."""

    measures: tuple[str, ...]
    scale: str
    steps: Steps

    @property
    def name(self) -> str:
        return "+".join(self.measures)

    @property
    def rows(self) -> pl.DataFrame:
        return self.steps[-1][1]

    def priced(self, rows: pl.DataFrame, horizon: int) -> Steps:
        """The steps from some of its rows to those of a price regression, which all its measures share."""
        priced = rows.filter(pl.col(f"price_{horizon}") > 0)
        positive = priced.filter(pl.all_horizontal(pl.col(INCOME, *self.measures) > 0))
        with_peers = positive.drop_nulls("industry").filter(pl.len().over(INDUSTRY_YEAR) > 1)
        return [
            ("No market value after that year's 10-K", priced),
            ("Net income or another measure is not above zero", positive),
            ("No SIC code, or no other company in its industry and year", with_peers),
        ]


def samples(
    fundamentals: pl.DataFrame,
    companies: pl.DataFrame,
    core: pl.DataFrame,
    readings: pl.DataFrame,
    prices: pl.DataFrame,
) -> Iterator[Sample]:
    """Every sample. `readings` gives the share counts of filings that have no XBRL."""
    methods = sorted({*core["method"]} - {XBRL, USER})  # Overrides are made with hindsight.
    years = _company_years(fundamentals, companies, core, readings, prices, [XBRL, *methods])
    plain = without_document_lines(without_panel_documents(fundamentals, companies))
    panel = _company_years(plain, companies, core, readings.clear(), without_document_lines(prices), [XBRL])
    reported = pl.concat([rows.select(COMPANY_YEAR) for rows in (fundamentals, years)]).unique()
    for measures in _compared(methods):
        steps = [("All company-years with figures for a full year", reported), ("No net income", years)]
        if not set(measures) & set(methods):
            outside = "Not in that year's panel, or figures only from an amendment or a document"
            steps.append((outside, panel.filter("in_panel")))
        measured = steps[-1][1].drop_nulls(measures)
        steps.append(("A measure of the sample is missing", measured))
        for scale, size in SCALES.items():
            scaled = (f"No positive {size.replace('_', ' ')}", _scaled(measured, [INCOME, *measures], size))
            yield Sample(measures, scale, [*steps, scaled])


def attrition(sample: Sample) -> Iterator[tuple[object, ...]]:
    """A sample's rows of `eval_core_attrition`."""
    rows = sample.rows
    last_steps = {
        "persistence": [("The year before is not in the sample", rows.drop_nulls(f"{INCOME}_before"))],
        "mae": [("No net income for the following full year", rows.drop_nulls("income_1"))],
        "mae_2": [("No net income for the full year after next", rows.drop_nulls("income_2"))],
    }
    if sample.scale == "per_share":
        last_steps |= {f"price_r2_{horizon}": sample.priced(rows, horizon) for horizon in PRICE_HORIZONS}
    for test, last in last_steps.items():
        before = sample.steps[0][1].height
        for step, (reason, left) in enumerate([*sample.steps, *last]):
            counts = before - left.height, left.height, left["cik"].n_unique()
            yield sample.name, sample.scale, test, step, reason, *counts
            before = left.height


def _compared(methods: Sequence[str]) -> list[tuple[str, ...]]:
    """The sets of measures to compare on common rows.

    Each measure costs rows: banks have no operating income, old filings no XBRL, and few are read by LLM.
    """
    groups = [(method,) for method in methods] + [tuple(methods)]
    groups += [(m.removesuffix(MASKED), m) for m in methods if m.removesuffix(MASKED) in {*methods} - {m}]
    plain = [(XBRL,), (XBRL, OPERATING)]
    return plain + [(*group, *more) for group in dict.fromkeys(groups) if group for more in ((), plain[1])]


def _company_years(
    fundamentals: pl.DataFrame,
    companies: pl.DataFrame,
    core: pl.DataFrame,
    readings: pl.DataFrame,
    prices: pl.DataFrame,
    methods: list[str],
) -> pl.DataFrame:
    """A column a measure, with later net income and market values. A changed year end breaks the chain."""
    from_text = (
        core.join(readings.select(*COMPANY_YEAR, "method", "diluted_shares"), on=[*COMPANY_YEAR, "method"])
        .join(fundamentals.drop_nulls(INCOME), on=COMPANY_YEAR, how="anti")
        .sort(~is_best(*COMPANY_YEAR), "method")
        .unique(COMPANY_YEAR, keep="first")
        .select(*COMPANY_YEAR, "period_end", "known_at", INCOME, "diluted_shares")
    )
    years = pl.concat([fundamentals.drop_nulls(INCOME), from_text], how="diagonal")
    wide = core.pivot("method", on_columns=methods, index=COMPANY_YEAR, values="core_earnings")
    return (
        years.join(wide, on=COMPANY_YEAR, how="left")
        .join(companies.select("cik", "sic", industry=pl.col("sic") // 100), on="cik", how="left")
        .with_columns(month=first_close(pl.col("known_at")))
        .join(prices.select(*STOCK_MONTH, price_0="market_value"), on=STOCK_MONTH, how="left")
        .sort(COMPANY_YEAR)
        .with_columns(
            in_panel=in_panel(companies),
            income_1=_shifted(INCOME, 1),
            income_2=_shifted(INCOME, 2),
            price_1=_shifted("price_0", 1),
            price_2=_shifted("price_0", 2),
        )
    )


def _shifted(column: str, years: int) -> pl.Expr:
    """The company's figure that many years on, if the row that far away is of that year."""
    apart = days("period_end", pl.col("period_end").shift(-years)) / years
    is_that_year = apart.is_between(*YEAR_DAYS) & (pl.col("cik").shift(-years) == pl.col("cik"))
    return pl.when(is_that_year).then(pl.col(column).shift(-years))


def _scaled(sample: pl.DataFrame, measures: list[str], size: str) -> pl.DataFrame:
    """Every year's dollars over this year's size, so that all are on one share basis whatever the splits."""
    before = {f"{measure}_before": _shifted(measure, -1) for measure in measures}
    later = ["income_1", "income_2", *(f"price_{horizon}" for horizon in PRICE_HORIZONS)]
    return (
        sample.with_columns(**before)
        .filter(pl.col(size) > 0)
        .select(*COMPANY_YEAR, "sic", "industry", pl.col(*measures, *before, *later) / pl.col(size))
    )
