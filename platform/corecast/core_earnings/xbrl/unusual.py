"""Items that have no standard tag, found by comparing a line with the two earlier years of the same 10-K.

A frame here has one row a 10-K, and three columns for each figure: `pretax_income_0` is this year's, and
`pretax_income_2` that of two years before. Only the part beyond the earlier years' range counts.
"""

import polars as pl

from corecast.base.tax_rates import TAX_ACT_SIGNED, statutory_rate

YEARS = range(3)
MATERIAL = 0.1  # of net income
MARGIN = 0.05  # how far a tax rate may drift from its usual range
PLAUSIBLE_RATES = (0.0, 0.45)


def figure(name: str, back: int = 0) -> pl.Expr:
    """A figure's column for the year that is `back` years before the 10-K's own."""
    return pl.col(f"{name}_{back}")


def common_part(*amounts: pl.Expr) -> pl.Expr:
    """The amount nearest zero if all have one sign, and otherwise zero."""
    filled = [amount.fill_null(0) for amount in amounts]
    return pl.min_horizontal(filled).clip(lower_bound=0) + pl.max_horizontal(filled).clip(upper_bound=0)


def non_operating() -> pl.Expr:
    """What lies between operating and pre-tax income, other than interest and the tagged items."""

    def beyond_range(charges: list[pl.Expr]) -> pl.Expr:
        now, *earlier = charges
        usual = now.clip(pl.min_horizontal(*earlier, 0), pl.max_horizontal(*earlier, 0))
        return pl.when(earlier[0].is_not_null()).then(now - usual)

    charges = [
        figure("operating_income", back)
        - figure("pretax_income", back)
        - figure("interest_expense", back).fill_null(0)
        for back in YEARS
    ]
    untagged = [charge - figure("non_operating_items", back) for back, charge in enumerate(charges)]
    # A tag does not say which side of operating income its item is on, so both readings must agree.
    amount = common_part(beyond_range(charges), beyond_range(untagged))
    return pl.when(amount.abs() > MATERIAL * pl.col("net_income").abs()).then(amount).otherwise(0.0)


def _has_wrong_sign() -> pl.Expr:
    """Whether the tax expense is tagged with the wrong sign: net income then ties only with it reversed."""
    gap, booked = figure("pretax_income") - pl.col("net_income"), figure("income_tax")
    return (gap + booked).abs() < booked.abs() / 2


def tax() -> dict[str, pl.Expr]:
    """The unusual part of the tax that remains once the items and their tax are out, by category.

    A reconciliation's tags only name the cause, and cap it. They cannot give the amount: a loss-maker tags
    a large effect of a new rate and an equal change in its allowance, and books no tax at all.
    """
    income = [figure("pretax_income", back) + figure("items", back) for back in YEARS]
    booked = [figure("income_tax", back) + figure("items_tax", back) for back in YEARS]
    # The statutory rate, and each earlier year's distance from its own statutory rate.
    usual = [statutory_rate()] + [
        (booked[back] / income[back]).fill_nan(None).clip(*PLAUSIBLE_RATES)
        + (statutory_rate() - statutory_rate(back))
        for back in YEARS[1:]
    ]
    usual = [rate.clip(lower_bound=0) for rate in usual]
    excess = booked[0] - pl.concat_list(usual).list.median() * income[0]

    def tagged(name: str) -> pl.Expr:
        return pl.coalesce(figure(name), figure(f"{name}_share") * figure("pretax_income"))

    # Nearly every filer remeasured its deferred taxes in the year of the 2017 act, most under its own tag.
    in_act_year = pl.lit(TAX_ACT_SIGNED).is_between(pl.col("period_start"), pl.col("period_end"))
    law = (
        pl.when(in_act_year & (excess.abs() > MARGIN * income[0].abs()))
        .then(excess)
        .otherwise(common_part(tagged("tax_law"), excess))
    )
    lowest = pl.when(income[0] > 0).then(pl.min_horizontal(usual)).otherwise(0)  # A loss may earn no credit.
    bounds = [(lowest - MARGIN) * income[0], (pl.max_horizontal(usual) + MARGIN) * income[0]]
    left = booked[0] - law
    beyond = left - left.clip(pl.min_horizontal(bounds), pl.max_horizontal(bounds))
    allowance = common_part(tagged("valuation_allowance"), beyond)
    amounts = {"tax_law": law, "valuation_allowance": allowance, "unusual_tax": beyond - allowance}
    # With no earlier year nothing is known to be usual, and a company that books no tax has none to spare.
    can_tell = (booked[1] + income[1]).is_not_null() & pl.col("books_tax") & ~_has_wrong_sign()
    return {name: pl.when(can_tell).then(amount) for name, amount in amounts.items()}
