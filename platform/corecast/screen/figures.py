"""Some companies' periods, prices and forecasts as they were known on a day, all on one share basis."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import polars as pl

from corecast.core_earnings.methods import RANK_SQL
from corecast.screen.finding import COMPANIES
from corecast.screen.industries import industry
from corecast.screen.splits import last_quotes, with_basis
from corecast.store.warehouse import Warehouse
from corecast.xbrl.tables import HAS_STATED_COSTS

TABLES = (
    *("companies", "documents", "filings", "fundamentals", "statements", "prices"),
    *("core_earnings", "core_by_period", "core_findings", "forecasts", "forecast_outcomes"),
)
LINES = f"""if({HAS_STATED_COSTS}, gross_profit, NULL) AS gross_profit,
    revenue, revenue_prior, operating_income, net_income, net_interest_income, ffo,
    eps_diluted, eps_diluted_prior, diluted_shares, diluted_shares_prior, basic_shares, basic_shares_prior,
    operating_cash_flow, free_cash_flow, total_assets, equity,
    dividends_per_share, dividends_paid, dividends_paid_concept"""
PER_SHARE = ("eps_diluted", "eps_diluted_prior", "core_eps", "adjusted_eps")
AMOUNTS = ("estimate", "lo80", "hi80", "lo95", "hi95", "reported", "year_before", "actual", "surprise")
BATCH = 500
REPORT = ["cik", "accession"]

ASKED = "cik IN (SELECT unnest($1::BIGINT[]))"
KNOWN = f"{ASKED} AND ($2::DATE IS NULL OR known_at <= $2::DATE)"
RECENT = "($3::INTEGER IS NULL OR fiscal_year > max(fiscal_year) OVER (PARTITION BY cik) - $3::INTEGER)"
# A document's link is to the report itself, and so is better than the filing's.
LINKS = """LEFT JOIN (SELECT cik, accession, url AS document_url, path FROM documents) USING (cik, accession)
    LEFT JOIN (SELECT cik, accession, url AS filing_url FROM filings) USING (cik, accession)"""
# Only a web address is linked. For a whole submission's raw text, EDGAR has an index page.
URL = r"""regexp_replace(
        CASE WHEN NOT simulated AND regexp_matches(coalesce(document_url, filing_url), '^https?://')
        THEN coalesce(document_url, filing_url) END, '(/\d{10}-\d\d-\d{6})\.txt$', '\1-index.htm'
    ) AS url"""
PERIODS = f"""
    WITH stated AS (
        SELECT cik, accession, span, fiscal_year, fiscal_quarter, filer_year, period_end, known_at, {LINES}
        FROM statements WHERE span = 'quarter' OR span = 'ttm' AND fiscal_quarter < 4
        UNION ALL
        SELECT cik, accession, 'year', fiscal_year, 4, filer_year, period_end, known_at, {LINES}
        FROM fundamentals
    ), cores AS (
        FROM (
            FROM core_by_period WHERE span <> 'year'
            UNION ALL BY NAME SELECT *, 'year' AS span FROM core_earnings
        )
        WHERE {KNOWN} AND core_earnings IS NOT NULL AND {RANK_SQL} IS NOT NULL
        QUALIFY row_number() OVER (PARTITION BY cik, fiscal_year, span, if(span = 'year', NULL, period_end)
            ORDER BY {RANK_SQL}) = 1
    ), periods AS (
        SELECT s.*, method, core_earnings, core_eps, if(method IS NULL, reason_why, NULL) AS why_no_core
        FROM (FROM stated WHERE {KNOWN}) s LEFT JOIN cores USING (cik, span, period_end)
        LEFT JOIN (
            SELECT cik, span, period_end, arg_min(reason, {RANK_SQL}) AS reason_why FROM core_by_period
            WHERE {ASKED} AND reason IS NOT NULL GROUP BY ALL
        ) USING (cik, span, period_end)
        UNION ALL BY NAME  -- the years before XBRL
        SELECT cik, accession, span, fiscal_year, 4 AS fiscal_quarter, period_end, known_at, net_income,
            method, core_earnings, core_eps
        FROM cores ANTI JOIN fundamentals USING (cik, fiscal_year) WHERE span = 'year'
    )
    SELECT periods.*, adjusted_eps, path, {URL}
    FROM periods JOIN companies USING (cik) {LINKS}
    LEFT JOIN (SELECT cik, accession, span, adjusted_eps FROM core_findings WHERE method = 'filing')
        USING (cik, accession, span)
    WHERE period_end IS NOT NULL QUALIFY {RECENT} ORDER BY cik, period_end, accession, span"""


@dataclass(frozen=True, eq=False)
class Figures:
    """Figures per share are in the shares of the last price or, with none, of the newest report."""

    companies: (
        pl.DataFrame
    )  # with `industry`, and any `price`, `price_date`, `market_value` and `is_comparable`
    periods: pl.DataFrame  # each `quarter`, `year` and 10-Q's `ttm` in order, with its best core earnings
    forecasts: pl.DataFrame  # those of the `corecast` model
    outcomes: pl.DataFrame
    newest_filing: date | None


def read_figures(
    warehouse: Warehouse,
    ciks: Sequence[int],
    as_of: date | None = None,
    years: int | None = None,
) -> Figures:
    """The figures of these companies, from what was public by `as_of`, for their last `years`."""
    asked = [list(ciks), as_of, years]
    with warehouse.reading():
        periods = warehouse.query(PERIODS, asked)
        companies = warehouse.query(f"FROM ({COMPANIES}) WHERE {ASKED} ORDER BY cik", asked[:1])
        prices = warehouse.query(
            f"""SELECT cik, month, ret, close, market_value
            FROM (SELECT *, month AS known_at, year(month) AS fiscal_year FROM prices)
            WHERE {KNOWN} AND close IS NOT NULL QUALIFY {RECENT}""",
            [*asked[:2], 4],
        )
        forecasts, outcomes = (
            warehouse.query(
                f"FROM {rows} AND {KNOWN} QUALIFY {RECENT} ORDER BY cik, period_end, horizon, target", asked
            )
            for rows in ("forecasts WHERE model = 'corecast'", "forecast_outcomes WHERE true")
        )
        newest = newest_filing(warehouse, as_of)

    reports = with_basis(own_spans(periods))
    quotes = last_quotes(prices, reports)
    now = pl.coalesce("now", pl.col("basis").last().over("cik"))
    splits = reports.join(
        quotes.select("cik", now="basis"), on="cik", how="left", maintain_order="left"
    ).select(*REPORT, split=(now / pl.col("basis")).round(9))

    def moved(rows: pl.DataFrame, columns: Sequence[str], where: pl.Expr | bool = True) -> pl.DataFrame:
        rows = rows.join(splits, on=REPORT, how="left", maintain_order="left").with_columns(
            pl.col("split").fill_null(1)
        )
        return rows.with_columns(
            pl.col(name) / pl.when(where).then("split").otherwise(1) for name in columns if name in rows
        )

    forecasts, outcomes = (moved(rows, AMOUNTS, pl.col("target") == "eps") for rows in (forecasts, outcomes))
    quotes = quotes.with_columns(is_comparable=pl.col("basis").is_not_null()).drop("basis")
    return Figures(
        companies.filter(pl.col("successor").is_null() | pl.col("cik").is_in(periods["cik"].implode()))
        .with_columns(industry=industry(pl.col("sic")))
        .join(quotes, on="cik", how="left", maintain_order="left"),
        _with_ratios(moved(periods, PER_SHARE)),
        forecasts,
        outcomes,
        newest,
    )


def newest_filing(warehouse: Warehouse, as_of: date | None = None) -> date | None:
    sql = "SELECT max(filed) FROM filings WHERE filed <= ?"
    day: date | None = warehouse.query(sql, [as_of or date.max]).item()
    return day


def in_batches(ciks: Sequence[int]) -> list[Sequence[int]]:
    """As many companies at a time as fit in little memory. There is always one batch."""
    return [ciks[start : start + BATCH] for start in range(0, max(len(ciks), 1), BATCH)]


def own_spans(periods: pl.DataFrame) -> pl.DataFrame:
    """One row a report: a 10-K's year, or a 10-Q's quarter."""
    own = pl.when(fiscal_quarter=4).then(pl.lit("year")).otherwise(pl.lit("quarter"))
    return periods.filter(pl.col("span") == own).unique(REPORT, keep="last", maintain_order=True)


def over(top: str | pl.Expr, bottom: str | pl.Expr) -> pl.Expr:
    """A ratio, which is null unless its denominator is positive."""
    top, bottom = (pl.col(each) if isinstance(each, str) else each for each in (top, bottom))
    return pl.when(bottom > 0).then(top / bottom)


def _with_ratios(periods: pl.DataFrame) -> pl.DataFrame:
    """Add the ratios, and the company's own name for the year.

    That is the year in which it ends, unless it ends by May and the last 10-Ks mostly give the year before.
    One report's own tag is often wrong.
    """
    income, year = pl.col("net_income"), pl.col("fiscal_year")
    year_end = pl.col("period_end") + pl.duration(days=91 * (4 - pl.col("fiscal_quarter")) - 7)
    is_early = year_end.dt.year() > year
    votes = (pl.col("filer_year") <= year).filter(is_early, span="year").drop_nulls().tail(7)
    return periods.with_columns(
        own_year=year + (is_early & (votes.mean().over("cik") <= 0.5).fill_null(True)),
        revenue_growth=over("revenue", "revenue_prior") - 1,
        gross_margin=over("gross_profit", "revenue"),
        operating_margin=over("operating_income", "revenue"),
        net_margin=over(income, "revenue"),
        cash_conversion=over("operating_cash_flow", income),
        accruals=over(income - pl.col("operating_cash_flow"), "total_assets"),
    )
