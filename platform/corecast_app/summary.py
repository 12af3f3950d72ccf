"""What a run prints at its end."""

import shlex
from collections.abc import Iterable, Sequence

import polars as pl
from rich.console import Console

from corecast.base.forms import ORIGINAL_10K
from corecast.base.periods import FIRST_TEST_YEAR
from corecast.base.simulated import SIMULATED
from corecast.report import scores
from corecast.report.attention import attention
from corecast.report.wording import REPORT, Row, TextTable, cell, millions, year_ending
from corecast.report.years import read_years
from corecast.settings import find_home
from corecast.sources.succession import how_to_name
from corecast.sources.tables import without_absorbed
from corecast.store.codes import Code
from corecast.store.warehouse import Warehouse
from corecast_app.terminal import printable, table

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
AUC_CAPTION = "* Validation years, left out of the mean.\n`vs drift` is the mean AUC on beating the trend."
SHORT_HISTORY = 10  # years
MAX_COMPANIES = 25


def print_summary(
    console: Console,
    warehouse: Warehouse,
    ciks: Sequence[int],
    started: float = 0,
    settled: Iterable[int] = (),
) -> None:
    """A report from before the run `started` may be out of date, so its path is not given.

    The user has said whether the `settled` companies have a predecessor, so they get no advice on it.
    """
    is_simulated = warehouse.is_simulated()
    for grid, caption in (
        (_direction(warehouse), AUC_CAPTION),
        (scores.levels(warehouse), None),
        (scores.returns(warehouse), None),
        (_forecasts(warehouse, ciks), None),
    ):
        if grid.rows:
            console.print(f"\n{f'{SIMULATED}. ' * is_simulated}{grid.title}", style="bold")
            console.print(table(grid.headers, grid.rows), *filter(None, [caption]))
    console.print()
    for notice in (*_notices(warehouse, ciks, settled), "", *_next_steps(warehouse, ciks, started)):
        console.print(printable(notice), soft_wrap=True)


def _next_steps(warehouse: Warehouse, ciks: Sequence[int], started: float) -> Iterable[str]:
    report = warehouse.home / REPORT
    home = "" if warehouse.home == find_home() else f" --home {shlex.quote(str(warehouse.home))}"
    is_new = report.is_file() and report.stat().st_mtime >= started
    yield f"The report: {report}" if is_new else f"For the report: corecast report{home}"
    names = warehouse.query(
        """SELECT coalesce(ticker, cik::VARCHAR) FROM companies SEMI JOIN core_earnings USING (cik)
        WHERE cik IN ? ORDER BY cik LIMIT 1""",
        [list(ciks)],
    )
    for name in names.to_series():
        yield f"For one company: corecast show {shlex.quote(name)}{home}"
    if warehouse.is_simulated():
        yield f"All of this is simulated. To browse it: corecast ui{home}"


def _direction(warehouse: Warehouse) -> TextTable:
    yearly = warehouse["eval_direction"].filter(pl.col("model").is_in(SHOWN), target="eps_up")
    shown = [model for model in SHOWN if model in yearly["model"]]
    wide = yearly.pivot("model", on_columns=shown, index="fiscal_year", values="auc")
    counts = dict(yearly.group_by("fiscal_year").agg(pl.max("n")).rows())
    rows = [
        (
            f"{year}{'*' * (year < FIRST_TEST_YEAR)}",
            str(counts[year]),
            *(cell(auc, ".3f") for auc in aucs),
        )
        for year, *aucs in wide.sort("fiscal_year").rows()
    ]
    overall = warehouse["eval_direction_overall"].filter(segment="all")
    for label, target in (("mean", "eps_up"), ("vs drift", "eps_up_vs_drift")):
        if means := dict(overall.filter(target=target).select("model", "mean_auc").rows()):
            rows.append((label, "", *(cell(means.get(model), ".3f") for model in shown)))
    headers = ["year", "n", *(model.replace("_", "\n") for model in shown)]
    return TextTable("Will EPS rise next year? Out-of-sample AUC", headers, rows if shown else [])


def _forecasts(warehouse: Warehouse, ciks: Sequence[int]) -> TextTable:
    latest = (
        read_years(warehouse, ciks)
        .drop_nulls("next_net_income")
        .unique("cik", keep="last")
        .with_columns(ticker=pl.coalesce("ticker", pl.col("cik").cast(pl.String)))
        .sort("ticker", "cik")
    )

    def cells(year: Row) -> Sequence[str]:
        estimate, low, high = (year["next_net_income"][name] for name in ("estimate", "lo80", "hi80"))
        return (
            f"{year['ticker']}{' (stale)' * year['stale']}\n{(year['name'] or '')[:18]}",
            f"{millions(year['net_income'])}\n{cell(year['period_end'], '%b %Y')}",
            millions(year["core_earnings"]),
            f"{millions(estimate)}\n{year_ending(year)}",
            "-" if low is None else f"{millions(low)} to\n{millions(high)}",
            cell(year["chance"], ".0%"),
        )

    headers = ["company", "net income", "core", "forecast", "80% range", "EPS up"]
    more = f" (the first {MAX_COMPANIES} of {latest.height})" if latest.height > MAX_COMPANIES else ""
    rows = [cells(year) for year in latest.head(MAX_COMPANIES).to_dicts()]
    return TextTable(f"Latest forecasts, in millions of dollars{more}", headers, rows)


def _notices(warehouse: Warehouse, ciks: Sequence[int], settled: Iterable[int]) -> Iterable[str]:
    histories = warehouse.query(
        """
        SELECT coalesce(ticker, name, 'The company'), cik, min(fiscal_year)
        FROM filings JOIN companies USING (cik)
        WHERE cik IN ? AND form IN ? AND cik NOT IN (SELECT successor FROM companies WHERE successor NOTNULL)
        AND NOT EXISTS (FROM problems WHERE problems.cik = filings.cik AND code = ?)
        GROUP BY ALL
        HAVING max(fiscal_year) - min(fiscal_year) + 1 < ? AND min(fiscal_year) > 2011 ORDER BY 1
        """,
        [sorted({*ciks} - {*settled}), list(ORIGINAL_10K), Code.NO_PREDECESSOR.value, SHORT_HISTORY],
    )
    for name, cik, first in histories.head(MAX_COMPANIES).rows():
        yield (
            f"{name} has a short history: its 10-Ks under CIK {cik} start in fiscal {first}. "
            f"If it was reorganised under a new CIK, {how_to_name(cik)}."
        )
    joined = warehouse.query(
        """SELECT coalesce(later.ticker, later.name, 'The company'), later.cik, earlier.cik
        FROM companies earlier JOIN companies later ON later.cik = earlier.successor
        WHERE later.cik IN ? ORDER BY ALL""",
        [list(ciks)],
    )
    for name, cik, earlier in joined.head(MAX_COMPANIES).rows():
        yield f"The history of {name} (CIK {cik}) goes on from that of its predecessor, CIK {earlier}."
    yield from attention(warehouse, ciks)
    companies = without_absorbed(warehouse["companies"]).height
    years = warehouse.query("SELECT count(*) FROM fundamentals").item()
    yield f"{warehouse.path} holds {companies:,} companies and {years:,} company-years."
