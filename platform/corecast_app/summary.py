"""What a run prints at its end."""

from collections.abc import Iterable, Sequence

import polars as pl
from rich.console import Console
from rich.table import Table

from corecast.forms import ORIGINAL_10K
from corecast.periods import FIRST_TEST_YEAR
from corecast.warehouse import Warehouse
from corecast_app.terminal import printable
from corecast_app.terminal import table as _table

SHOWN = (
    "corecast",
    "random_forest",
    "boosting",
    "ou_penman",
    "best_feature",
    "last_change",
    "drift",
    "base_rate",
)
SHORT_HISTORY = 10  # years
MAX_COMPANIES = 25


def print_summary(console: Console, warehouse: Warehouse, ciks: Sequence[int]) -> None:
    label = "SIMULATED DATA. " if warehouse.is_simulated() else ""
    for title, table in (
        _direction(warehouse),
        _levels(warehouse),
        _returns(warehouse),
        _forecasts(warehouse, ciks),
    ):
        if table.row_count:
            console.print(f"\n{label}{title}", style="bold")
            console.print(table)
    console.print()
    for notice in _notices(warehouse, ciks):
        console.print(printable(notice), soft_wrap=True)


def _format(value: float | None, spec: str) -> str:
    return "-" if value is None else format(value, spec)


def _direction(warehouse: Warehouse) -> tuple[str, Table]:
    scores = warehouse["eval_direction"].filter(pl.col("model").is_in(SHOWN), target="eps_up")
    shown = [model for model in SHOWN if model in scores["model"]]
    wide = scores.pivot("model", on_columns=shown, index="fiscal_year", values="auc")
    counts = dict(scores.group_by("fiscal_year").agg(pl.max("n")).rows())
    rows = [
        (
            f"{year}{'*' * (year < FIRST_TEST_YEAR)}",
            str(counts[year]),
            *(_format(auc, ".3f") for auc in aucs),
        )
        for year, *aucs in wide.sort("fiscal_year").rows()
    ]
    overall = warehouse["eval_direction_overall"].filter(segment="all")
    for label, target in (("mean", "eps_up"), ("vs drift", "eps_up_vs_drift")):
        if means := dict(overall.filter(target=target).select("model", "mean_auc").rows()):
            rows.append((label, "", *(_format(means.get(model), ".3f") for model in shown)))
    table = _table(["year", "n", *(model.replace("_", "\n") for model in shown)], rows if shown else [])
    table.caption = (
        "* Validation years, left out of the mean. `vs drift` is the mean AUC on beating the trend."
    )
    return "Will EPS rise next year? Out-of-sample AUC", table


def _levels(warehouse: Warehouse) -> tuple[str, Table]:
    levels = (
        warehouse["eval_levels_overall"]
        .filter(target="net_income", segment="all")
        .sort(-pl.col("gain"), "model")
    )
    rows = [
        (model, f"{first}-{last}", f"{mae:.4f}", _format(gain, "+.1%"), _format(held, ".1%"))
        for model, first, last, mae, gain, held in levels.select(
            "model", "first_year", "last_year", "mae", "gain", "coverage80"
        ).rows()
    ]
    pooled = warehouse.query(
        """
        SELECT min(fiscal_year), max(fiscal_year), weighted_avg(mae, n), weighted_avg(coverage80, n)
        FROM eval_pooling
        WHERE target = 'net_income' AND method = 'corecast' AND coverage80 IS NOT NULL AND fiscal_year >= ?
        """,
        [FIRST_TEST_YEAR],
    )
    rows += [
        ("pooled", f"{a}-{b}", f"{mae:.4f}", "", f"{held:.1%}")
        for a, b, mae, held in pooled.drop_nulls().rows()
    ]
    headers = ["model", "years", "error /\nassets", "gain on\nrandom walk", "80% range\nholds"]
    return "Next year's net income, out of sample", _table(headers, rows)


def _returns(warehouse: Warehouse) -> tuple[str, Table]:
    scores = warehouse.query(
        """
        SELECT model, r2, rank_ic, net_sharpe FROM eval_returns
        LEFT JOIN (FROM eval_return_portfolios WHERE portfolio = 'long_short' AND weighting = 'equal')
             USING (model)
        WHERE fiscal_year IS NULL AND horizon = 1 AND eval_returns.stocks = 'all' ORDER BY r2 DESC, model
        """
    )
    rows = [(model, *map(_format, values, (".2%", ".3f", ".2f"))) for model, *values in scores.rows()]
    headers = ["model", "R² vs zero", "rank IC", "decile 10 - 1, net Sharpe"]
    return "Next month's stock return, out of sample", _table(headers, rows)


def _forecasts(warehouse: Warehouse, ciks: Sequence[int]) -> tuple[str, Table]:
    latest = warehouse.query(
        """
        SELECT coalesce(ticker, cik::VARCHAR), coalesce(name, ''), p.period_end, e.net_income,
               e.core_earnings, p.target_period_end, p.estimate, p.lo80, p.hi80, d.probability
        FROM pooled_forecasts p JOIN companies USING (cik) JOIN core_earnings e USING (cik, fiscal_year)
        LEFT JOIN (FROM direction_predictions WHERE model = 'corecast' AND target = 'eps_up') d
             USING (cik, fiscal_year)
        WHERE cik IN ? AND p.method = 'corecast' AND p.target = 'net_income' AND e.method = 'xbrl'
        QUALIFY fiscal_year = max(fiscal_year) OVER (PARTITION BY cik) ORDER BY 1
        """,
        [list(ciks)],
    )

    def millions(dollars: float) -> str:
        return format(dollars / 1e6, ",.0f" if abs(dollars) >= 1e8 else ",.1f")

    rows = [
        (
            f"{ticker}\n{name[:18]}",
            f"{millions(income)}\n{end:%b %Y}",
            millions(core),
            f"{millions(estimate)}\nyear ending {target:%b %Y}",
            "-" if low is None else f"{millions(low)} to\n{millions(high)}",
            _format(chance, ".0%"),
        )
        for ticker, name, end, income, core, target, estimate, low, high, chance in latest.head(
            MAX_COMPANIES
        ).rows()
    ]
    headers = ["company", "net income", "core", "forecast", "80% range", "EPS up"]
    more = f" (the first {MAX_COMPANIES} of {latest.height})" if latest.height > MAX_COMPANIES else ""
    return f"Latest forecasts, in millions of dollars{more}", _table(headers, rows)


def _notices(warehouse: Warehouse, ciks: Sequence[int]) -> Iterable[str]:
    histories = warehouse.query(
        """
        SELECT coalesce(ticker, name, 'The company'), cik, min(fiscal_year)
        FROM filings JOIN companies USING (cik)
        WHERE cik IN ? AND form IN ? GROUP BY ALL
        HAVING max(fiscal_year) - min(fiscal_year) + 1 < ? AND min(fiscal_year) > 2011 ORDER BY 1
        """,
        [list(ciks), list(ORIGINAL_10K), SHORT_HISTORY],
    )
    for name, cik, first in histories.head(MAX_COMPANIES).rows():
        yield (
            f"{name} has a short history: its 10-Ks under CIK {cik} start in fiscal {first}. "
            "Earlier years may be under a predecessor's CIK."
        )
    unread = warehouse.query(
        """
        SELECT DISTINCT coalesce(ticker, 'CIK ' || cik), fiscal_year, method, reason
        FROM problems LEFT JOIN companies USING (cik) ANTI JOIN core_earnings USING (cik, fiscal_year, method)
        WHERE asset = 'core_readings' AND cik IN ? ORDER BY ALL
        """,
        [list(ciks) or warehouse.query("SELECT cik FROM companies WHERE named")["cik"].to_list()],
    )
    for name, year, method, reason in unread.head(MAX_COMPANIES).rows():
        yield f"{name} has no {method} core earnings for fiscal {year}: {reason.rstrip('.')}."
    about_companies = warehouse.query(
        """
        SELECT coalesce(ticker, 'CIK ' || cik), reason FROM problems JOIN companies USING (cik)
        WHERE accession IS NULL AND fiscal_year IS NULL AND (cik IN ? OR reason LIKE 'the companyfacts file%')
        ORDER BY ALL
        """,
        [list(ciks)],
    )
    for name, reason in about_companies.head(MAX_COMPANIES).rows():
        yield f"{name}: {reason.rstrip('.')}."
    untrained = warehouse.query(
        """
        SELECT fiscal_year, reason FROM problems
        WHERE asset = 'earnings_forecasts' AND model = 'corecast' AND reason LIKE 'too few%'
        AND fiscal_year = (SELECT max(fiscal_year) FROM earnings_forecasts)
        """
    )
    for year, reason in untrained.rows():
        yield f"Fiscal {year} has only baseline forecasts: {reason}. Give a larger --panel or --facts."
    companies, years, problems = warehouse.query(
        "SELECT "
        + ", ".join(f"(SELECT count(*) FROM {t})" for t in ("companies", "fundamentals", "problems"))
    ).row(0)
    yield f"{warehouse.path} holds {companies:,} companies and {years:,} company-years."
    yield f"Its `problems` table lists {problems:,} things skipped or repaired, each with its reason."
