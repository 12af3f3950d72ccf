"""What a run prints at its end."""

import shlex
from collections.abc import Iterable, Iterator, Sequence

from rich.console import Console

from corecast.base.forms import ORIGINAL_10K
from corecast.base.simulated import SIMULATED
from corecast.report import scores
from corecast.report.attention import attention
from corecast.report.company import read_companies
from corecast.report.company_page import company_page
from corecast.report.model import Grid, Line, Section
from corecast.report.valuation import name_of
from corecast.report.wording import REPORT, Row, between, cell, cents, millions, month
from corecast.screen.latest import read_latest
from corecast.settings import find_home, load
from corecast.sources.succession import how_to_name
from corecast.sources.tables import without_absorbed
from corecast.store.codes import Code
from corecast.store.warehouse import Warehouse
from corecast_app.layout import print_blocks, print_page
from corecast_app.terminal import printable

SHORT_HISTORY = 10  # years
MAX_COMPANIES, MAX_PAGES = 25, 5


def print_summary(
    console: Console,
    warehouse: Warehouse,
    ciks: Sequence[int],
    started: float = 0,
    settled: Iterable[int] = (),
    just_named: Sequence[int] = (),
) -> None:
    """Print the companies, the scores, any notices, and the pages of those `just_named`, if they are few.

    A report from before the run `started` may be out of date, so its path is not given.
    The user has said whether the `settled` companies have a predecessor, so they get no advice on it.
    """
    mark = f"{SIMULATED}. " * warehouse.is_simulated()
    today = load(warehouse.home).today
    with warehouse.reading():
        grids = [_companies(warehouse, ciks), *_scores(warehouse)]
        paged = just_named if len(just_named) <= MAX_PAGES else []
        pages = (
            [company_page(each, today=today) for each in read_companies(warehouse, paged)] if paged else []
        )
    if len(pages) == len(ciks) == 1 and not any(grid.lines for _, grid in grids[1:]):
        grids = []  # The page comes next, and says it all.
    print_blocks(console, (Section(mark + title, [grid]) for title, grid in grids if grid.lines))
    _print_lines(console, _notices(warehouse, ciks, settled))
    for page in pages:
        console.line()
        print_page(console, page)
    _print_lines(console, _next_steps(warehouse, ciks, started))


def _print_lines(console: Console, lines: Iterable[str]) -> None:
    for line in ("", *lines):
        console.print(printable(line), soft_wrap=True)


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
    elif not warehouse["companies"]["panel_from"].count():
        yield f"For peers, scores and a model of your own: corecast run --panel 500{home}"


def _scores(warehouse: Warehouse) -> Iterator[tuple[str, Grid]]:
    for table in (scores.forecasts(warehouse), scores.direction(warehouse), scores.returns(warehouse)):
        yield table.title, table.grid


def _companies(warehouse: Warehouse, ciks: Sequence[int]) -> tuple[str, Grid]:
    rows = read_latest(warehouse, ciks).drop_nulls("period_end").sort("ticker", "cik", nulls_last=True)

    def line(row: Row) -> Line:
        forecast = {end: row[f"eps_next_12_months_{end}"] for end in ("lo80", "hi80")}
        cells = (
            name_of(row),
            f"{millions(row['revenue_ttm'])}\n{month(row['period_end'])}{' (stale)' * row['stale']}",
            f"{cents(row['eps_ttm'])}\ncore {cents(row['core_eps_ttm'])}",
            f"{cell(row['pe'], ',.1f')}\ncore {cell(row['core_pe'], ',.1f')}",
            f"{cents(row['eps_next_12_months'])}\n{between(forecast, cents)}",
        )
        return Line(cells)

    headers = ("", "Revenue, $m\n12 months to", "EPS", "P/E", "Next 12 months\nEPS, 80% range")
    more = f" (the first {MAX_COMPANIES} of {rows.height})" * (rows.height > MAX_COMPANIES)
    return f"Your companies{more}", Grid(headers, list(map(line, rows.head(MAX_COMPANIES).to_dicts())))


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
