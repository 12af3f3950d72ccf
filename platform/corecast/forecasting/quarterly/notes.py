"""Explain each forecast in sentences, with the company's own figures."""

from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import NamedTuple

import polars as pl

from corecast.base.keys import FILING
from corecast.forecasting.quarterly import features
from corecast.forecasting.quarterly.anchors import sales_growth
from corecast.forecasting.quarterly.history import earlier, quarter, year
from corecast.forecasting.quarterly.horizons import THIS_YEAR
from corecast.forecasting.quarterly.model import QuarterlyFit
from corecast.xbrl.ratios import positive
from corecast.xbrl.tables import HAS_STATED_COSTS

REASONS, DRIVERS = 3, 4
SLIGHT = 0.01  # swings; a smaller effect is no reason
MONTH = timedelta(days=31)
NOTE = [*FILING, "fiscal_year", "period_end", "known_at"]


def figures() -> dict[str, pl.Expr]:
    """What the sentences quote, from the `reports`."""
    rate, usual = year("income_tax") / positive(year("pretax_income")), pl.col("usual_rate")
    is_stated = pl.sql_expr(HAS_STATED_COSTS).fill_null(False)
    was_stated = is_stated & earlier(is_stated, 4).fill_null(True)
    found = {
        "quarter_income": quarter("net_income"),
        "year_income": year("net_income"),
        "year_core": pl.col("core_year"),
        "quarter_core": quarter("core"),
        "quarter_core_before": quarter("core", 4),
        "sales_growth": sales_growth(),
        "gross_margin": pl.when(is_stated).then(features.margin("gross_profit")),
        "gross_margin_before": pl.when(was_stated).then(features.margin("gross_profit", 4)),
        # The model's rates are of net income plus tax. They are quoted only where the statement's agrees.
        "tax_rate": pl.when((rate - year("income_tax") / year("before_tax")).abs() < 0.02).then(rate),
        "usual_tax_rate": pl.when(usual.is_between(0.02, 0.44)).then(usual),
        "year_core_before": (year("core", 4) + year("core", 8)) / 2,
        "cash_flow": year("operating_cash_flow"),
        "debt": pl.col("total_debt"),
        "debt_before": earlier("total_debt", 4),
        "previous_accession": earlier("accession", 1),
    }
    found |= {
        f"{name}_growth": pl.when(pl.col(name) > 0.01 * pl.col("assets")).then(features.grown(name))
        for name in ("inventory", "receivables", "deferred_revenue")
    }
    return {f"note_{name}": figure for name, figure in found.items()}


def _of(name: str) -> pl.Expr:
    return pl.col(f"note_{name}")


def _dollars(amount: pl.Expr) -> pl.Expr:
    size, sign = amount.abs(), pl.when(amount < 0).then(pl.lit("-")).otherwise(pl.lit(""))
    units = (("billion", 10**9, 2), ("million", 10**6, 1), ("thousand", 10**3, 1))

    def rounded(unit: int, digits: int) -> pl.Expr:
        """In whole numbers, as the last bit of polars' division depends on how many rows it has."""
        step = unit // 10**digits
        return (((size.cast(pl.Int64, strict=False) + step // 2) // step) / 10**digits).round(digits)

    cases = (
        pl.when(size >= 0.99995 * unit).then(pl.format(f"{{}}${{}} {word}", sign, rounded(unit, digits)))
        for word, unit, digits in units
    )
    return pl.coalesce(*cases, pl.format("{}${}", sign, size.round().cast(pl.Int64, strict=False)))


def _percent(share: pl.Expr) -> pl.Expr:
    return pl.format("{}%", (100 * share).round(1) + 0.0).str.replace(".0%", "%", literal=True)


def _moved(growth: pl.Expr) -> pl.Expr:
    moved = pl.format("{} {}", _either(growth >= 0, "grew", "fell"), _percent(growth.abs()))
    return pl.when(growth.abs() < 0.0005).then(pl.lit("held steady")).otherwise(moved)


def _either(condition: pl.Expr, if_so: str, if_not: str) -> pl.Expr:
    return pl.when(condition).then(pl.lit(if_so)).when(~condition).then(pl.lit(if_not))


class Reason(NamedTuple):
    """A theme's facts. They are given as a reason only where the model moves the way that they point."""

    facts: pl.Expr
    points: pl.Expr  # up if positive


def _reasons() -> dict[str, Reason]:
    sales, gap = _of("sales_growth"), _of("year_core") - _of("year_income")

    def against(
        words: str, now: str, before: str, shown: Callable[[pl.Expr], pl.Expr] = _dollars, sign: int = 1
    ) -> Reason:
        apart = _of(now) - _of(before)
        return Reason(
            pl.format(words, shown(_of(now)), shown(_of(before))),
            sign * pl.when(apart.abs() > 0.02 * _of(before).abs()).then(apart),
        )

    def beside_sales(words: str, name: str, sign: int) -> Reason:
        apart = _of(f"{name}_growth") - sales
        return Reason(
            pl.format(
                f"{words} {{}} on the year while sales {{}}", _moved(_of(f"{name}_growth")), _moved(sales)
            ),
            sign * pl.when(apart.abs() > 0.05).then(apart),
        )

    return {
        "one_offs": Reason(
            pl.format(
                "The last twelve months hold one-off {} of {} after tax, and core earnings were {}",
                *(_either(gap > 0, "charges", "gains"), _dollars(gap.abs()), _dollars(_of("year_core"))),
            ),
            pl.when(gap.abs() > 0.02 * _of("year_income").abs()).then(gap),
        ),
        "trend": against(
            "Core earnings were {} in the quarter, against {} a year before",
            "quarter_core",
            "quarter_core_before",
        ),
        "reversion": against(
            "Core earnings were {} in the last twelve months, against a mean of {} in the two years before",
            "year_core",
            "year_core_before",
            sign=-1,
        ),
        "sales": Reason(
            pl.format("Sales {} on the year in the quarter", _moved(sales)),
            pl.when(sales.abs() > 0.005).then(sales),
        ),
        "margins": against(
            "The quarter's gross margin was {}, against {} a year before",
            "gross_margin",
            "gross_margin_before",
            _percent,
        ),
        "tax": against(
            "Tax took {} of the last twelve months' profit, against a usual {}",
            "tax_rate",
            "usual_tax_rate",
            _percent,
        ),
        "inventory": beside_sales("Inventory", "inventory", -1),
        "receivables": beside_sales("Receivables", "receivables", -1),
        "deferred_revenue": beside_sales("Deferred revenue", "deferred_revenue", 1),
        "cash": against(
            "Twelve months of operations brought in {} of cash, beside core earnings of {}",
            "cash_flow",
            "year_core",
        ),
        "expansion": against("Debt is {}, against {} a year before", "debt", "debt_before", sign=-1),
        "peers": Reason(
            pl.format(
                "Sales grew at {} of the {} peers that reported in the last two months",
                "peers_growing",
                "peers",
            ),
            pl.when(pl.col("peers") >= 3).then(pl.col("peers_growing") / pl.col("peers") - 0.65),
        ),
    }


def reasons(rows: pl.DataFrame, effects: pl.DataFrame) -> pl.DataFrame:
    """The themes that move the next twelve months' net income the most from the last twelve's."""
    members = {theme: list(names) for theme, names in features.themes().items()}
    members["peers"] = [name for name in effects.columns if name.startswith("peers_")]
    swing = pl.col("swing_net_income")
    in_anchor = {
        "one_offs": (_of("year_core") - _of("year_income")) / swing,
        "trend": (pl.col("anchor_net_income_4") - _of("year_core")) / swing,
    }
    found = []
    for name, (facts, points) in _reasons().items():
        theme = "trend" if name == "reversion" else name  # which is told where the trend points the other way
        effect = in_anchor.get(theme, pl.lit(0.0)) + effects.select(members[theme]).sum_horizontal()
        sentence = pl.format(
            "{}. That {} the forecast.", facts, _either(pl.col("effect") > 0, "raises", "lowers")
        )
        told = rows.lazy().with_columns(effect=effect).filter(pl.col("effect") * points.sign() > SLIGHT)
        found.append(told.select(*NOTE, "effect", sentence=sentence, theme=pl.lit(theme)))
    return (
        pl.concat(pl.collect_all(found))
        .drop_nulls("sentence")
        .unique([*FILING, "theme"], keep="first", maintain_order=True)
        .with_columns(
            kind=pl.lit("reason"),
            position=pl.col("effect").abs().rank("ordinal", descending=True).over(FILING),
        )
        .filter(pl.col("position") <= REASONS)
        .drop("effect", "theme")
    )


def drivers(effects: pl.DataFrame) -> pl.Series:
    """The features with the largest effects, such as `+core_level, -accruals`."""
    values, names = effects.to_numpy(), effects.columns
    strongest = (-abs(values)).argsort(axis=1, kind="stable")[:, :DRIVERS]
    return pl.Series(
        [
            ", ".join(f"{'+' if row[n] > 0 else '-'}{names[n]}" for n in top if row[n])
            for row, top in zip(values, strongest.tolist(), strict=True)
        ],
        dtype=pl.String,
    )


def training(rows: pl.DataFrame, fit: QuarterlyFit, is_shipped: bool) -> pl.DataFrame:
    whose = "The model ships with corecast, and was" if is_shipped else "The model was"
    sentence = (
        f"{whose} trained on {fit.reports:,} reports of {fit.companies:,} companies, "
        f"with outcomes public by {fit.cutoff.day} {fit.cutoff:%B %Y}."
    )
    return rows.select(*NOTE, sentence=pl.lit(sentence), kind=pl.lit("training"), position=1)


def changes(rows: pl.DataFrame, made: pl.DataFrame) -> pl.DataFrame:
    """How the quarter came in against the last report's forecast, and how the year's forecast has moved."""
    income = made.filter(target="net_income").select(*FILING, "horizon", "estimate", "target_period_end")

    def with_forecast(rows: pl.DataFrame, report: str, horizon: str, name: str) -> pl.DataFrame:
        own = income.filter(horizon=horizon).select(
            "cik",
            pl.col("accession").alias(report),
            pl.col("estimate").alias(name),
            pl.col("target_period_end").alias(f"{name}_end"),
        )
        return rows.join(own, on=["cik", report], how="left")

    rows = with_forecast(rows.select(*NOTE, "fiscal_quarter", "^note_.*$"), "accession", THIS_YEAR, "now")
    rows = with_forecast(rows, "note_previous_accession", "next_quarter", "expected")
    rows = with_forecast(rows, "note_previous_accession", THIS_YEAR, "before").drop_nulls("now")
    now, before, year_end = pl.col("now"), pl.col("before"), pl.col("now_end").dt.strftime("%B %Y")
    sentences: Mapping[int, pl.Expr] = {
        1: pl.format(
            "The quarter's net income was {}, against a forecast of {}.",
            _dollars(_of("quarter_income")),
            _dollars(pl.col("expected")),
        ),
        2: pl.when(
            (pl.col("fiscal_quarter") == 4) | ((pl.col("now_end") - pl.col("before_end")).abs() > MONTH)
        )
        .then(pl.format("The year to {} is new to the forecast, at {}.", year_end, _dollars(now)))
        .when(_dollars(now) == _dollars(before))
        .then(
            pl.format("The forecast of net income for the year to {} stays at {}.", year_end, _dollars(now))
        )
        .otherwise(
            pl.format(
                "The forecast of net income for the year to {} {} from {} to {}.",
                *(year_end, _either(now >= before, "rose", "fell"), _dollars(before), _dollars(now)),
            )
        ),
    }
    return pl.concat(
        rows.select(*NOTE, sentence=sentence, kind=pl.lit("change"), position=position).drop_nulls("sentence")
        for position, sentence in sentences.items()
    )
