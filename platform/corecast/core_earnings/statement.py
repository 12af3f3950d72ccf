"""The statement that holds a report's items: its figures, its kind of business and its tax."""

from collections.abc import Iterator
from datetime import date
from enum import StrEnum
from typing import NamedTuple

import polars as pl

from corecast.base.periods import WEEK
from corecast.base.tax_rates import statutory_rate

NEGLIGIBLE_TAX, REIT_TAX = 0.03, 0.1  # of net income
NEARLY_ALL = 0.8  # of deferred tax assets; liabilities back the rest
IS_REIT = "the company is a REIT, or is taxed like one"
BOOKS_NO_TAX = "the company books next to no tax"
FULL_ALLOWANCE = "the company has a full valuation allowance"

_RUNNING = ("cost_of_revenue", "selling_and_admin", "research")
_WITH_PRIOR = ("net_income", "income_tax", "revenue", "pretax_income", "depreciation", *_RUNNING)
COLUMNS = [
    *("cik", "accession", "fiscal_year", "fiscal_quarter", "span", "form", "source", "from_document"),
    *("period_start", "period_end", "known_at", "eps_diluted", "diluted_shares", "operating_income"),
    *("discontinued_income", "minority_income"),
    *("operating_cash_flow", "stock_compensation", "deferred_tax", "valuation_allowance"),
    *("total_assets", "current_assets", "inventory", "investments", "real_estate", "deposits"),
    *("net_interest_income", "premiums_earned", "insurance_reserves", "rental_revenue", "dividends_paid"),
    *("minority_interest", "temporary_equity", "total_liabilities", "equity"),
    *("regulatory_assets", "regulatory_liabilities"),
    *_WITH_PRIOR,
    *(f"{name}_prior" for name in _WITH_PRIOR),
]


class Business(StrEnum):
    """A kind of company with accounts of its own. The statements show it; no industry code is used."""

    BANK = "a bank"
    INSURER = "an insurer"
    LANDLORD = "a landlord"
    UTILITY = "a utility"
    INVESTOR = "a company that lives on its investments"


class Statement(NamedTuple):
    """A report's own period: a 10-K's year or a 10-Q's quarter. Money is in dollars."""

    cik: int
    accession: str
    fiscal_year: int
    span: str
    period_start: date | None
    period_end: date | None
    known_at: date | None
    from_document: str | None
    net_income: float
    eps_diluted: float | None
    diluted_shares: float | None
    revenue: float | None
    pretax_income: float | None
    income_tax: float | None
    minority_income: float | None
    discontinued_income: float | None
    running_costs: float  # cost of revenue, selling and research, each as far as last year had it too
    turnover: float  # the larger of revenue and this period's sum of those three
    non_cash: float | None  # the charges that the cash flows add back, beyond the usual ones
    size: float | None  # the larger of assets and revenue
    business: str | None
    tax_rate: float
    untaxed: str | None  # why the company's items bear no tax

    @property
    def share_of_year(self) -> float:
        return 1 if self.span == "year" else 0.25

    def is_known_by(self, other: "Statement") -> bool:
        """Whether this was public when the other was filed. An undated report may use any."""
        return not other.known_at or bool(self.known_at and self.known_at <= other.known_at)

    def follows(self, other: "Statement") -> bool:
        """Whether this period starts as the other ends."""
        start, end = self.period_start, other.period_end
        return bool(start and end and abs(start - end) <= WEEK)


def statements_of(rows: pl.DataFrame) -> Iterator[Statement]:
    """A `Statement` for each row that has the `COLUMNS`, `gross_tax_assets` and a net income, as filed.

    A quarter takes its kind of business and its tax from the last 10-K, which says more.
    """
    is_year = pl.col("span") == "year"

    def of_last_year(value: pl.Expr) -> pl.Expr:
        last = pl.when(is_year).then(value.fill_null("")).forward_fill().over("cik")
        return pl.coalesce(last, value).replace("", None)

    usual = (pl.min_horizontal(name, f"{name}_prior") * (pl.col(name) > 0) for name in _RUNNING)
    profit = pl.sum_horizontal("net_income", "minority_income")
    depreciation = pl.min_horizontal("depreciation", "depreciation_prior")  # A rise may be a write-down.
    end = pl.coalesce("period_end", pl.date("fiscal_year", 12, 31))
    described = (
        rows.lazy()
        .drop_nulls("net_income")
        .sort("cik", "known_at", end, ~is_year, "accession", "span", nulls_last=True)
        .with_columns(business=of_last_year(_business()), minority_income=_minority_income())
        .with_columns(
            untaxed=of_last_year(_untaxed()),
            running_costs=pl.sum_horizontal(usual).clip(0),
            turnover=pl.max_horizontal(pl.col("revenue").abs(), pl.sum_horizontal(_RUNNING)),
            non_cash=pl.col("operating_cash_flow")
            - pl.sum_horizontal(profit, depreciation, "stock_compensation", "deferred_tax"),
            size=pl.max_horizontal("total_assets", "revenue"),
            tax_rate=statutory_rate(pl.coalesce("period_start", end.dt.offset_by("-1y")), end),
        )
    )
    return map(Statement._make, described.select(Statement._fields).collect().iter_rows())


def _minority_income() -> pl.Expr:
    """As tagged, unless a minority has a stake and profit after tax leaves it far more."""
    profit = pl.col("pretax_income") - pl.col("income_tax") + pl.col("discontinued_income").fill_null(0)
    left, tagged = profit - pl.col("net_income"), pl.col("minority_income")
    stake = pl.sum_horizontal("minority_interest", "temporary_equity")
    is_missed = (stake > 0.1 * pl.col("total_assets")) & (left.abs() > 2 * tagged.fill_null(0).abs())
    return pl.when(is_missed).then(left).otherwise(tagged)


def _business() -> pl.Expr:
    def of_assets(*lines: str) -> pl.Expr:
        return pl.sum_horizontal(lines) / pl.col("total_assets")

    def of_revenue(line: str) -> pl.Expr:
        return pl.col(line) / pl.col("revenue")

    # A financial firm prints no current assets, and seldom an operating income.
    has_balances = pl.coalesce("total_liabilities", "equity").is_not_null()
    has_no_trade = pl.coalesce("current_assets", "inventory").is_null() & has_balances
    lives_on_investments = (
        pl.col("operating_income").is_null()
        | (of_revenue("net_interest_income") > 0.25)
        | (of_assets("investments") > 0)
        | (of_assets("insurance_reserves") > 0.15)
    )
    signs = {
        Business.BANK: of_assets("deposits") > 0.2,
        Business.INSURER: of_revenue("premiums_earned") > 0.5,
        Business.LANDLORD: (of_assets("real_estate") > 0.4)
        | ((of_revenue("rental_revenue") > 0.5) & (of_assets("real_estate") > 0)),
        Business.UTILITY: of_assets("regulatory_assets", "regulatory_liabilities") > 0.02,
        Business.INVESTOR: has_no_trade & lives_on_investments,
    }
    return pl.coalesce(pl.when(sign).then(pl.lit(kind.value)) for kind, sign in signs.items())


def _untaxed() -> pl.Expr:
    """Why a company's items bear no tax. A missing tag alone does not show that."""
    tax, income = pl.col("income_tax"), pl.col("net_income")

    def is_under(share: float | pl.Expr, year: str = "") -> pl.Expr:
        return pl.col(f"income_tax{year}").abs() <= share * pl.col(f"net_income{year}").abs()

    is_tagged_loss = (income < 0) & pl.col("source").is_not_null()  # Many such filers print no line for tax.
    untagged = pl.coalesce(pl.col("pretax_income") - income, pl.when(is_tagged_loss).then(0)).abs()
    books_none = (
        pl.when(tax.is_null())
        .then((untagged <= NEGLIGIBLE_TAX * income.abs()) | (pl.col("business") == Business.INVESTOR.value))
        .otherwise(is_under(NEGLIGIBLE_TAX) & is_under(NEGLIGIBLE_TAX, "_prior").fill_null(True))
    )
    # A REIT must pay its income out, and only its taxable subsidiaries book tax.
    pays_out = pl.col("dividends_paid") > 0.5 * income.abs()
    little = pl.when(pays_out).then(2 * REIT_TAX).otherwise(REIT_TAX)
    pays_little = tax.is_null() | is_under(little) | is_under(little, "_prior")
    passes_through = pays_out & is_under(little) & is_under(little, "_prior")
    kind = pl.col("business")
    return (
        pl.when(
            (kind == Business.LANDLORD.value) & pays_little
            | (kind == Business.INVESTOR.value) & passes_through
        )
        .then(pl.lit(IS_REIT))
        .when(pl.col("valuation_allowance") > NEARLY_ALL * pl.col("gross_tax_assets"))
        .then(pl.lit(FULL_ALLOWANCE))
        .when(books_none)
        .then(pl.lit(BOOKS_NO_TAX))
    )
