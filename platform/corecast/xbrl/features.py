"""Model inputs for each company and year, from what was public on the day of its 10-K."""

import polars as pl

from corecast.xbrl.figures import FILING, annual_figures, year_to_date_figures
from corecast.xbrl.formulas import resolve, terms, widen
from corecast.xbrl.history import chain, lag
from corecast.xbrl.lines import LINES

ROW = [*FILING, "fiscal_year", "known_at"]
QUARTERLY = {
    name: LINES[name]
    for name in (
        "net_income",
        "revenue",
        "operating_income",
        "gross_profit",
        "income_tax",
        "operating_cash_flow",
    )
}

assets = pl.when(pl.col("total_assets") > 0).then("total_assets")


def features(fundamentals: pl.DataFrame, facts: pl.DataFrame) -> pl.DataFrame:
    """Long rows of `feature` and `value`. A feature that is unknown has no row."""
    years = chain(fundamentals)
    named = _with_quarters(years, facts).select(*ROW, **RATIOS)
    long = pl.concat([named.unpivot(index=ROW, variable_name="feature"), _tags(years, facts)])
    return long.filter(pl.col("value").is_finite())


def _prior(name: str) -> pl.Expr:
    return pl.col(f"{name}_prior")


def _growth(now: pl.Expr, before: pl.Expr) -> pl.Expr:
    return (now - before) / before.abs()


def _statements() -> dict[str, pl.Expr]:
    money = [name for name, line in LINES.items() if line.unit == "USD"]
    levels = {f"{name}_to_assets": pl.col(name) / assets for name in money if name != "total_assets"}
    return levels | {f"{name}_change": (pl.col(name) - _prior(name)) / assets for name in money}


def _ratios() -> dict[str, pl.Expr]:
    def ratios(part: str) -> dict[str, pl.Expr]:
        def of(name: str) -> pl.Expr:
            return pl.col(name + part)

        revenue = pl.when(of("revenue") > 0).then(of("revenue"))
        return {
            "gross_margin": pl.coalesce(of("gross_profit"), revenue - of("cost_of_revenue")) / revenue,
            "operating_margin": of("operating_income") / revenue,
            "net_margin": of("net_income") / revenue,
            "overhead_ratio": of("selling_and_admin") / revenue,
            "receivables_ratio": of("receivables") / revenue,
            "inventory_ratio": of("inventory") / revenue,
            "tax_rate": of("income_tax") / of("pretax_income"),
            "accruals": (of("net_income") - of("operating_cash_flow")) / of("total_assets"),
            "below_operating": (of("net_income") - of("operating_income")) / of("total_assets"),
            "current_ratio": of("current_assets") / of("current_liabilities"),
            "return_on_equity": of("net_income") / pl.when(of("equity") > 0).then(of("equity")),
        }

    now, before = ratios(""), ratios("_prior")
    return now | {f"{name}_change": now[name] - before[name] for name in now}


def _trends() -> dict[str, pl.Expr]:
    income, eps = pl.col("net_income"), pl.col("eps_diluted")
    change = (income - _prior("net_income")) / assets
    eps_size = (eps.abs() + _prior("eps_diluted").abs()) / 2
    grown = ("revenue", "net_income", "operating_income", "diluted_shares", "dividends_per_share")
    return {f"{name}_growth": _growth(pl.col(name), _prior(name)) for name in grown} | {
        "log_assets": assets.log(),
        "eps_change": pl.col("eps_change") / eps_size,
        "eps_drift": pl.col("eps_drift") / eps_size,
        "net_income_change_lag": lag(change, 1),
        "revenue_growth_lag": lag(_growth(pl.col("revenue"), _prior("revenue")), 1),
        "income_above_normal": (income - pl.mean_horizontal(lag(_prior("net_income"), n) for n in range(3)))
        / assets,
        "earnings_volatility": pl.mean_horizontal(lag(change, n).abs() for n in range(4)),
    }


def _with_quarters(years: pl.DataFrame, facts: pl.DataFrame) -> pl.DataFrame:
    """Add `revenue_3q`, `revenue_3q_prior` and the like: the year to date after each quarter."""
    concepts = {t.concept for line in QUARTERLY.values() for formula in line.formulas for t in terms(formula)}
    figures = year_to_date_figures(facts.filter(pl.col("concept").is_in(concepts)), years)
    resolved = resolve(figures, QUARTERLY, [*FILING, "quarters"]).with_columns(
        line=pl.format("{}_{}q", "line", "quarters")
    )
    columns = [f"{name}_{quarters}q" for name in QUARTERLY for quarters in (1, 2, 3)]
    return years.join(widen(resolved, columns, FILING), on=FILING, how="left", maintain_order="left")


def _run_rates() -> dict[str, pl.Expr]:
    """How the year ended, against the whole year and a year before. Q4 is the year less nine months."""
    rates: dict[str, pl.Expr] = {}
    for name in QUARTERLY:
        now, before = (
            [pl.col(f"{name}{span}{part}") for span in ("_1q", "_2q", "_3q", "")] for part in ("", "_prior")
        )
        changes = [a - b for a, b in zip(now, before, strict=True)]
        amounts = {
            "q4_run_rate": 4 * (now[3] - now[2]) - now[3],
            "h2_run_rate": 2 * (now[3] - now[1]) - now[3],
            "q1_shortfall": now[3] - 4 * now[0],
            "q4_change": changes[3] - changes[2],
            "q3_change": changes[2] - changes[1],
            "h1_change": changes[1],
        }
        rates |= {f"{name}_{label}": amount / assets for label, amount in amounts.items()}
        size = (now[3].abs() + before[3].abs()) / 2
        rates |= {
            f"{name}_{label}_relative": amounts[label] / size
            for label in ("q4_run_rate", "h2_run_rate", "q4_change")
        }
    return rates


def _tags(years: pl.DataFrame, facts: pl.DataFrame) -> pl.DataFrame:
    """Every standard tag: its value, `.lag` and `.change`. Dollar amounts are over this year's assets."""
    figures = (
        annual_figures(facts, years)
        .filter(pl.col("unit").is_in(["USD", "USD/shares"]))
        .sort("unit")
        .unique([*FILING, "concept"], keep="first")
        .join(years.select(*ROW, "total_assets"), on=FILING)
    )
    scale = pl.when(pl.col("unit") == "USD").then(assets).otherwise(1)
    value, prior = pl.col("value"), pl.col("prior")
    kinds = {"": value / scale, ".lag": prior / scale, ".change": _growth(value, prior)}
    return pl.concat(
        figures.select(*ROW, feature=pl.col("concept") + end, value=kind) for end, kind in kinds.items()
    )


RATIOS = _statements() | _ratios() | _trends() | _run_rates()  # the features built on `fundamentals`
