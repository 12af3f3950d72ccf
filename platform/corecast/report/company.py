"""All that some companies' pages are made from, read together."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from corecast.core_earnings.methods import RANK_SQL
from corecast.report.wording import Row
from corecast.screen.figures import ASKED, LINKS, URL, read_figures
from corecast.screen.latest import latest
from corecast.store.warehouse import Warehouse

QUARTERS, YEARS = 8, 10  # that a page's tables hold
ITEM = "description, category, basis, amount, tax_effect, tax_rate, tax_reason, evidence"
REJECTED = "description, basis, printed, reason"
BRIDGES = f"""
    WITH items AS (
        SELECT cik, accession, method,
            list(struct_pack({ITEM}) ORDER BY position) FILTER (reason IS NULL) AS items,
            list(struct_pack({REJECTED}) ORDER BY position) FILTER (reason IS NOT NULL) AS rejected
        FROM (
            FROM core_adjustments UNION ALL BY NAME FROM core_rejections
            UNION ALL BY NAME FROM core_items WHERE span = 'quarter'
        ) WHERE {ASKED} AND fiscal_year >= $2 GROUP BY ALL
    ), cores AS (
        FROM core_earnings UNION ALL BY NAME
        FROM core_by_period ANTI JOIN fundamentals USING (cik, accession) WHERE span = 'quarter'
    )
    SELECT cik, accession, method, net_income, core_earnings, core_eps, items, rejected, adjusted,
        coalesce(reading.model, finding.model) AS model, known_at, path, {URL}
    FROM cores JOIN companies USING (cik) {LINKS} LEFT JOIN items USING (cik, accession, method)
    LEFT JOIN (SELECT cik, accession, method, model FROM core_readings) reading USING (cik, accession, method)
    LEFT JOIN (SELECT cik, accession, method, model FROM core_findings) finding USING (cik, accession, method)
    LEFT JOIN (
        SELECT cik, accession, struct_pack(*COLUMNS('^adjusted_')) AS adjusted FROM core_findings
        WHERE method = 'filing' AND adjusted_evidence IS NOT NULL
    ) USING (cik, accession)
    WHERE {ASKED} AND fiscal_year >= $2 AND core_earnings IS NOT NULL
    ORDER BY cik, {RANK_SQL}, method, accession"""
PROBLEMS = f"""
    SELECT cik, accession, fiscal_year, asset, method, code, reason FROM problems
    WHERE {ASKED} AND (
        asset IN ('core_readings', 'core_findings', 'core_earnings')
        OR asset IN ('fundamentals', 'fact_files', 'forecasts')
        OR code IN ('other_registrant', 'no_predecessor', 'no_market_value')
        OR asset = 'xbrl_facts' AND fiscal_year IS NULL AND accession IS NULL
    ) ORDER BY ALL"""
# The newest pool of each 10-K that has analysts among its members
POOLS = f"""
    SELECT cik, accession, known_at, target_period_end, estimate, lo80, hi80 FROM pooled_forecasts
    WHERE {ASKED} AND target = 'eps' AND (method = 'corecast_updated' OR method = 'corecast'
        AND (cik, accession) IN (SELECT (cik, accession) FROM direction_predictions WHERE model = 'analysts'))
    ORDER BY cik, known_at, method"""


@dataclass(frozen=True, eq=False)
class Company:
    """One company's rows. Figures per share are on one basis, but those of `bridges` and `pools`."""

    row: Row  # of `latest`, with those of `companies`
    periods: list[Row]
    outcomes: list[Row]
    bridges: list[Row]  # the best method first
    problems: list[Row]
    pools: list[Row]
    forecasts: list[Row]  # from one report, as are the notes
    notes: list[Row]

    def spans(self, span: str) -> list[Row]:
        return [period for period in self.periods if period["span"] == span]

    @cached_property
    def reports(self) -> dict[str, Row]:
        """Each 10-K's year and 10-Q's quarter by accession, in order."""
        own = (p for p in self.periods if p["span"] == ("year" if p["fiscal_quarter"] == 4 else "quarter"))
        return {period["accession"]: period for period in own}

    @cached_property
    def bridges_of(self) -> dict[str, list[Row]]:
        """Each report's bridges, by accession."""
        found = defaultdict(list)
        for bridge in self.bridges:
            found[bridge["accession"]].append(bridge)
        return found


def read_bridges(warehouse: Warehouse, ciks: Sequence[int], first_year: int = 0) -> pl.DataFrame:
    """A row a report and method, the best first, with its `items` and `rejected` ones."""
    return warehouse.query(BRIDGES, [list(ciks), first_year])


def read_companies(warehouse: Warehouse, ciks: Sequence[int], year: int | None = None) -> Iterator[Company]:
    """These companies in this order, with the forecasts from their newest reports or a `year`'s 10-Ks."""
    asked = [list(ciks)]
    with warehouse.reading():
        figures = read_figures(warehouse, ciks)
        rows = latest(figures).join(
            figures.companies.select("cik", "named", "simulated", "is_comparable"), on="cik"
        )
        made_from = (figures.periods.filter(span="year", fiscal_year=year) if year else rows).select(
            "cik", "accession"
        )
        notes = warehouse.query(
            f"FROM forecast_notes WHERE {ASKED} ORDER BY cik, accession, kind, position", asked
        )
        frames = (
            figures.periods,
            figures.outcomes,
            read_bridges(warehouse, ciks),
            *(warehouse.query(sql, asked) for sql in (PROBLEMS, POOLS)),
            *(
                each.join(made_from, on=made_from.columns, how="semi", maintain_order="left")
                for each in (figures.forecasts, notes)
            ),
        )
    parts = [frame.partition_by("cik", as_dict=True) for frame in frames]
    by_cik, none = rows.rows_by_key("cik", named=True, include_key=True, unique=True), pl.DataFrame()
    for cik in filter(by_cik.__contains__, ciks):
        periods, outcomes, bridges, problems, pools, forecasts, said = (
            p.get((cik,), none).to_dicts() for p in parts
        )
        yield Company(by_cik[cik], periods, outcomes, bridges, problems, pools, forecasts, said)
