"""Each company-year's headline figures, and the forecast that was made from it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import polars as pl

from corecast.core_earnings.methods import RANK_SQL
from corecast.report.wording import UNKNOWN, Row, money, per_share, year_ending
from corecast.store.codes import Code
from corecast.store.warehouse import Warehouse

LEVELS = (50, 80, 95)
NEWEST_FILING = "(SELECT max(filed) FROM filings)"
# A document's link is to the 10-K itself, and so is better than the filing's.
LINKS = """LEFT JOIN (SELECT cik, accession, url AS document_url, path FROM documents) USING (cik, accession)
    LEFT JOIN (SELECT cik, accession, url AS filing_url FROM filings) USING (cik, accession)"""
# Only a web address is linked. For a whole submission's raw text, EDGAR has an index page.
URL = r"""regexp_replace(
        CASE WHEN NOT simulated AND regexp_matches(coalesce(document_url, filing_url), '^https?://')
        THEN coalesce(document_url, filing_url) END, '(/\d{10}-\d\d-\d{6})\.txt$', '\1-index.htm'
    ) AS url"""
# The years in which the `corecast` model was tried, and had too little to learn from
UNTRAINED = """SELECT fiscal_year FROM problems
    WHERE asset = 'earnings_forecasts' AND model = 'corecast' AND cik IS NULL"""
NOT_RUN = "no run has made one, or none with this release has said why"
SHARES = "EPS is per share as of its 10-K, before any later split."


class Forecast(NamedTuple):
    """One line of a forecast, in words."""

    label: str
    estimate: str
    remark: str | None  # the interval, or why something is unknown
    drivers: str | None = None


def read_years(warehouse: Warehouse, ciks: Sequence[int] | None = None) -> pl.DataFrame:
    """A row for each company and year, in order, and one of nulls for a current company with none.

    The next 10-K is `due` 90 days after the next year's end, plus the 15 that a filer may ask for.
    A row is `stale` if that was before the warehouse's newest filing.
    """

    def why(name: str, *codes: Code, where: str = "true") -> str:
        """Join, as `name`, the meaning of the first of these codes that a company-year's problems have."""
        meanings = ", ".join(f"({rank}, '{code}', $${code.meaning}$$)" for rank, code in enumerate(codes))
        return f"""LEFT JOIN (
            SELECT cik, fiscal_year, arg_min(meaning, rank) AS {name}
            FROM problems JOIN (VALUES {meanings}) codes (rank, code, meaning) USING (code)
            WHERE {where} GROUP BY ALL
        ) USING (cik, fiscal_year)"""

    def pooled(target: str) -> str:
        ends = ", ".join(f"'{end}{level}': {end}{level}" for level in LEVELS for end in ("lo", "hi"))
        no_interval = why("why", Code.NO_TRACK_RECORD, Code.NO_ERROR_SCALE, where=f"target = '{target}'")
        return f"""SELECT cik, fiscal_year, {{'estimate': estimate, {ends}, 'why': why}} AS next_{target},
            target_period_end, known_at AS made_on
            FROM pooled_forecasts {no_interval}
            WHERE method = 'corecast' AND target = '{target}'"""

    return warehouse.query(
        f"""
        WITH cores AS (
            FROM core_earnings WHERE {RANK_SQL} IS NOT NULL
            QUALIFY row_number() OVER (PARTITION BY cik, fiscal_year ORDER BY {RANK_SQL}) = 1
        ), years AS (
            FROM cores UNION ALL BY NAME SELECT cik, fiscal_year, accession, period_end, net_income
            FROM fundamentals ANTI JOIN cores USING (cik, fiscal_year)
        )
        SELECT cik, ticker, name, named, simulated, fiscal_year, accession, {URL}, period_end, net_income,
            method, core_earnings, core_earnings - net_income AS gap,
            (core_earnings - net_income) / nullif(abs(net_income), 0) AS gap_share,
            income.target_period_end, income.made_on, next_net_income, next_eps,
            chance, chance_drivers, drivers, why, why_no_eps, fiscal_year IN ({UNTRAINED}) AS is_untrained,
            coalesce(period_end, make_date(fiscal_year + 1, 5, 31)) + 365 + 105 AS due,
            coalesce(due < {NEWEST_FILING}, false) AS stale
        FROM companies LEFT JOIN years USING (cik) {LINKS}
        LEFT JOIN ({pooled("net_income")}) income USING (cik, fiscal_year)
        LEFT JOIN ({pooled("eps")}) eps USING (cik, fiscal_year)
        LEFT JOIN (
            SELECT cik, fiscal_year, probability AS chance, drivers AS chance_drivers
            FROM direction_predictions WHERE model = 'corecast' AND target = 'eps_up'
        ) USING (cik, fiscal_year)
        LEFT JOIN (
            SELECT cik, fiscal_year, coalesce(drivers, '') AS drivers
            FROM earnings_forecasts WHERE model = 'corecast'
        ) USING (cik, fiscal_year)
        {why("why", Code.UNDATED_DOCUMENT, Code.FROM_AMENDMENT, Code.CANNOT_FORECAST)}
        {why("why_no_eps", Code.NO_PER_SHARE_FORECAST)}
        WHERE ($1::BIGINT[] IS NULL OR cik IN $1::BIGINT[]) AND (successor IS NULL OR fiscal_year IS NOT NULL)
        ORDER BY cik, fiscal_year
        """,
        [None if ciks is None else list(ciks)],
    )


def forecast_title(year: Row) -> str:
    if not year["next_net_income"]:
        return f"No forecast from this year: {year['why'] or NOT_RUN}."
    return f"Forecast for the {year_ending(year)}, made on {year['made_on']}"


def forecasts(year: Row) -> list[Forecast]:
    """The lines of the forecast made from a row of `read_years`: net income, EPS and its direction."""
    if not year["next_net_income"]:
        return []

    def level(label: str, pooled: Row, shown: Callable[[float], str], drivers: str | None) -> Forecast:
        low, high = pooled["lo80"], pooled["hi80"]
        no_interval = ": ".join(filter(None, ["no interval", pooled["why"]]))
        remark = no_interval if low is None else f"80% range {shown(low)} to {shown(high)}"
        return Forecast(label, shown(pooled["estimate"]), remark, drivers)

    eps, rise = "Diluted EPS", "Chance that EPS rises"
    return [
        level("Net income", year["next_net_income"], money, year["drivers"]),
        level(eps, year["next_eps"], per_share, None)
        if year["next_eps"]
        else Forecast(eps, UNKNOWN, year["why_no_eps"] or NOT_RUN),
        Forecast(rise, f"{year['chance']:.0%}", None, year["chance_drivers"])
        if year["chance"] is not None
        else Forecast(rise, UNKNOWN, "the corecast model gave none"),
    ]


def forecast_caveat(year: Row) -> str | None:
    """Why the forecast lacks the `corecast` model, if it does."""
    if year["drivers"] is not None:
        return None
    if year["is_untrained"]:
        return "From baselines alone: too few companies to train on."
    return "The models setting left out the corecast model."


def why_stale(year: Row) -> str:
    return f"A later 10-K was due by {year['due']}, and no figures from one are here."
