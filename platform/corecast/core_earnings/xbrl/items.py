"""The `xbrl` method: the non-recurring items that a 10-K's standard tags reveal.

It reads one filing at a time, with the two earlier years that the filing itself shows, so it sees no future.
"""

import polars as pl

from corecast.base.keys import FILING
from corecast.core_earnings.bridge import bridge
from corecast.core_earnings.categories import CATEGORIES
from corecast.core_earnings.tax import FULL_ALLOWANCE, books_no_tax, minority_share, taxed
from corecast.core_earnings.xbrl import tags, unusual
from corecast.core_earnings.xbrl.unusual import YEARS, common_part, figure
from corecast.xbrl.figures import annual_figures
from corecast.xbrl.formulas import concepts, resolve
from corecast.xbrl.panel import is_filled, without_document_lines

METHOD = "xbrl"
CONCEPTS = concepts(tags.ALL)
NEARLY_ALL = 0.8  # of deferred tax assets; liabilities back the rest
BELOW_TAX = ["discontinued_operations", "accounting_change"]
# Revaluations and sales of businesses are no running cost, however many years in a row they come.
NEVER_RECURRING = [
    *BELOW_TAX,
    *("goodwill_impairment", "contingent_consideration", "business_sale", "bargain_purchase"),
    *("investment_gains", "derivatives", "warrants"),
]
DISPOSALS = ["goodwill_impairment", "asset_impairment", "business_sale", "asset_sale"]
LIKE_IN_SIZE = (0.5, 2.0)
NON_OPERATING = [
    "investment_impairment",
    "debt_extinguishment",
    "business_sale",
    "bargain_purchase",
    "investment_gains",
    "derivatives",
    "warrants",
    "reorganization",
]
TAX_EVIDENCE = "us-gaap:IncomeTaxExpenseBenefit, against the statutory rate and the two years before"
NON_OPERATING_EVIDENCE = (
    "us-gaap:OperatingIncomeLoss less interest and pre-tax income, against the two years before"
)

category, amount = pl.col("category"), pl.col("amount")
period = pl.col("period_start", "period_end")
order = category.replace_strict({name: rank for rank, name in enumerate(CATEGORIES)}, return_dtype=pl.Int32)


def core_earnings(fundamentals: pl.DataFrame, facts: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The method's rows of `core_adjustments` and of `core_earnings`."""
    # Items train models, so a year that has a net income without its document is assessed without it.
    plain = without_document_lines(fundamentals).drop_nulls("net_income")
    items = adjustments(pl.concat([plain, fundamentals.filter(is_filled("net_income"))]), facts)
    return items, bridge(fundamentals, items, METHOD)


def adjustments(fundamentals: pl.DataFrame, facts: pl.DataFrame) -> pl.DataFrame:
    """One row for each category of item in each company-year."""
    lines = _three_years(fundamentals, facts)
    gross = lines.filter(category="gross_tax_assets", back=0).select(*FILING, gross="amount")
    is_full = pl.col("valuation_allowance") > NEARLY_ALL * pl.col("gross")
    years = (
        fundamentals.drop_nulls("net_income")
        .join(gross, on=FILING, how="left")
        .select(
            *FILING,
            *("fiscal_year", "period_start", "period_end", "net_income", "minority_income"),
            exempt=pl.when(is_full).then(pl.lit(FULL_ALLOWANCE)).otherwise(books_no_tax()),
            books_tax=books_no_tax().is_null(),
            all_continuing=pl.col("continuing_income") == pl.col("net_income"),
        )
    )

    def with_tax(items: pl.DataFrame) -> pl.DataFrame:
        dated = items.filter(amount != 0).join(years, on=FILING)
        if "back" in dated:
            dated = dated.with_columns(period.dt.offset_by(pl.format("-{}y", "back")))
        return taxed(dated, pl.col("exempt"))

    booked = _without_double_counts(with_tax(_signed(lines)))
    accounts = _accounts(years, lines, booked)
    parts = [_non_recurring_part(booked), _untagged(accounts)]
    items = pl.concat(parts, how="diagonal_relaxed")
    items = pl.concat([items, minority_share(with_tax(items), years)], how="diagonal_relaxed")
    described = {name: each.description for name, each in CATEGORIES.items()}
    return (
        with_tax(items.with_columns(amount.round()))
        .sort(*FILING, order)
        .select(
            *FILING,
            *("fiscal_year", "category", "amount", "tax_effect", "tax_rate", "tax_reason", "evidence"),
            method=pl.lit(METHOD),
            position=pl.int_range(1, pl.len() + 1).over(FILING),
            description=category.replace_strict(described, return_dtype=pl.String),
        )
    )


def _three_years(years: pl.DataFrame, facts: pl.DataFrame) -> pl.DataFrame:
    """One row a filing, line and year `back`, with its `amount` and the concepts that gave it."""
    figures = pl.concat(
        annual_figures(facts, years.with_columns(period.dt.offset_by(f"-{back}y"))).with_columns(back=back)
        for back in YEARS
    )
    # A zero under an item's first concept must not hide an amount under its second.
    is_tax = pl.col("concept") == "us-gaap:IncomeTaxExpenseBenefit"
    found = resolve(figures.filter((pl.col("value") != 0) | is_tax), tags.ALL, [*FILING, "back"])
    return found.select(*FILING, "back", category="line", amount="value", evidence="concept")


def _signed(lines: pl.DataFrame) -> pl.DataFrame:
    """The items, without those whose sign is impossible, such as an impairment that is a gain."""
    signs = {name: CATEGORIES[name].sign for name in tags.ITEMS}
    return lines.filter(amount * category.replace_strict(signs, default=None, return_dtype=pl.Int32) >= 0)


def _without_double_counts(items: pl.DataFrame) -> pl.DataFrame:
    """Drop the items that would count twice.

    One figure under two categories is one item. A sale inside discontinued operations leaves with them.
    """
    year, is_discontinued = [*FILING, "back"], category == "discontinued_operations"
    # The cash flow statement tags a sale or write-down whether or not it lies in discontinued operations.
    share = amount / amount.filter(is_discontinued).first().over(year)
    in_discontinued = ((pl.col("evidence") == "- us-gaap:GainLossOnSaleOfBusiness") & share.is_not_null()) | (
        category.is_in(DISPOSALS) & share.is_between(*LIKE_IN_SIZE)
    ).fill_null(False)
    contradicted = is_discontinued & pl.col("all_continuing").fill_null(False)
    return (
        items.filter(~contradicted)
        .filter(~in_discontinued)
        .sort(order)
        .filter(amount.abs().is_first_distinct().over(year))
    )


def _non_recurring_part(booked: pl.DataFrame) -> pl.DataFrame:
    """This year's items. Of one booked in all three years, the least of the three is a running cost."""
    by_year = (amount.filter(pl.col("back") == back).first().over(*FILING, "category") for back in YEARS)
    usual = pl.when(category.is_in(NEVER_RECURRING)).then(0.0).otherwise(common_part(*by_year))
    yearly = pl.format(
        "{}, less the ${} million booked every year", "evidence", (pl.col("usual").abs() / 1e6).round(3)
    )
    return (
        booked.with_columns(usual=usual)
        .filter(back=0)
        .select(
            *FILING,
            "category",
            amount=amount - pl.col("usual"),
            evidence=pl.when(pl.col("usual") != 0).then(yearly).otherwise("evidence"),
        )
    )


def _accounts(years: pl.DataFrame, lines: pl.DataFrame, booked: pl.DataFrame) -> pl.DataFrame:
    """The frame that `unusual` reads: three years of the statement's lines and of the items' totals."""

    def each_year(name: str, values: pl.Expr, rows: pl.Expr, total: bool = False) -> list[pl.Expr]:
        chosen = (values.filter(rows, pl.col("back") == back) for back in YEARS)
        return [(v.sum() if total else v.first()).alias(f"{name}_{back}") for back, v in enumerate(chosen)]

    names = [*tags.ACCOUNTS, *tags.TAX_ITEMS]
    statement = lines.group_by(FILING).agg(
        column for name in names for column in each_year(name, amount, category == name)
    )
    totals = (
        booked.sort(order)
        .group_by(FILING)
        .agg(
            *each_year("items", amount, ~category.is_in(BELOW_TAX), total=True),
            *each_year("items_tax", pl.col("tax_effect"), ~category.is_in(BELOW_TAX), total=True),
            *each_year("non_operating_items", amount, category.is_in(NON_OPERATING), total=True),
        )
    )
    return (
        years.join(statement, on=FILING)
        .join(totals, on=FILING, how="left")
        .with_columns(pl.col(totals.drop(FILING).columns).fill_null(0))
    )


def _untagged(accounts: pl.DataFrame) -> pl.DataFrame:
    """The unusual non-operating and tax amounts, which no standard tag gives."""
    other = accounts.with_columns(category=pl.lit("non_operating"), amount=unusual.non_operating())
    taxes = (
        taxed(other, pl.col("exempt"))
        .with_columns(
            items_0=figure("items") + amount, items_tax_0=figure("items_tax") + pl.col("tax_effect")
        )
        .lazy()
        .select(*FILING, **unusual.tax())
        .collect()
        .unpivot(index=FILING, variable_name="category", value_name="amount")
    )
    return pl.concat(
        [
            other.select(*FILING, "category", "amount", evidence=pl.lit(NON_OPERATING_EVIDENCE)),
            taxes.with_columns(evidence=pl.lit(TAX_EVIDENCE)),
        ]
    )
