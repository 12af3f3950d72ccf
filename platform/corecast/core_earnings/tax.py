"""The tax on a non-recurring item, and the minority's share of it. Every method that does its sums uses this.

The effective rate is never applied to an item: the very items in question distort it.
"""

import polars as pl

from corecast.base.keys import FILING
from corecast.base.tax_rates import statutory_rate
from corecast.core_earnings.categories import CATEGORIES

NEGLIGIBLE = 0.03  # tax, as a share of net income
LARGE_MINORITY = 0.2  # Below this, nothing suggests that an item arose where the minority has its stake.
BOOKS_NO_TAX = "the company books next to no tax: a REIT, a partnership or a full valuation allowance"
FULL_ALLOWANCE = "the company has a full valuation allowance"

after_tax = pl.col("amount") - pl.col("tax_effect")


def books_no_tax() -> pl.Expr:
    """For a row of `fundamentals`: why its items bear no tax, if its tax is negligible in both years."""
    books_tax = [
        pl.col(f"income_tax{part}").abs() > NEGLIGIBLE * pl.col(f"net_income{part}").abs()
        for part in ("", "_prior")
    ]
    return pl.when(~pl.any_horizontal(books_tax).fill_null(False)).then(pl.lit(BOOKS_NO_TAX))


def taxed(items: pl.DataFrame, exempt: pl.Expr, stated: pl.Expr | None = None) -> pl.DataFrame:
    """Add `tax_effect`, `tax_rate` and `tax_reason` to items that carry their period.

    `exempt` gives a reason for no tax beyond the category's own, and `stated` the filing's own figure.
    """
    stated = pl.lit(None, pl.Float64) if stated is None else stated
    by_category = {name: category.untaxed for name, category in CATEGORIES.items()}
    untaxed = pl.coalesce(pl.col("category").replace_strict(by_category, return_dtype=pl.String), exempt)
    rate = pl.when(untaxed.is_null()).then(statutory_rate()).otherwise(0.0)
    return items.with_columns(
        tax_effect=pl.coalesce(stated, (pl.col("amount") * rate).round()),
        tax_rate=pl.coalesce(stated / pl.col("amount"), rate),
        tax_reason=pl.when(stated.is_not_null())
        .then(pl.lit("as the filing states"))
        .otherwise(untaxed.fill_null("the federal statutory rate")),
    )


def minority_share(items: pl.DataFrame, years: pl.DataFrame) -> pl.DataFrame:
    """An item that takes a large minority's part back out of the others, in proportion to its profit."""
    share = pl.col("minority_income") / (pl.col("minority_income") + pl.col("net_income"))
    return (
        items.filter(pl.col("category") != "discontinued_operations")
        .group_by(FILING)
        .agg(total=after_tax.sum())
        .join(years, on=FILING)
        .filter(share.is_between(LARGE_MINORITY, 1, closed="left"), pl.col("total") != 0)
        .select(
            *FILING,
            category=pl.lit("minority_interest"),
            description=pl.lit(CATEGORIES["minority_interest"].description),
            amount=(-share * pl.col("total")).round(),
            evidence=pl.format("{}% of consolidated profit", (100 * share).round().cast(pl.Int32)),
        )
    )
