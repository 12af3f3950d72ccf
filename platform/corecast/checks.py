"""What must be true of the tables beyond their keys. Each check is SQL that says if a row holds."""

from typing import NamedTuple

from corecast.warehouse import Warehouse

FRESH_DAYS = 120  # a quarter, and the time allowed for its report


class Check(NamedTuple):
    name: str
    description: str
    sql: str  # gives `fiscal_year` and `holds`; a null `holds` is not counted
    tolerance: float = 0  # the share of rows that may fail, as filers make mistakes
    blocking: bool = False
    yearly: bool = True  # False if it is about the whole table, whichever years a run covers

    def failures(self, warehouse: Warehouse, years: range | None) -> tuple[int, int]:
        """The rows that fail, and the rows checked."""
        within = f"WHERE fiscal_year BETWEEN {years[0]} AND {years[-1]}" if years and self.yearly else ""
        failed, checked = warehouse.query(
            f"SELECT count(*) FILTER (NOT holds), count(holds) FROM ({self.sql}) {within}"
        ).row(0)
        return failed, checked


def _no_look_ahead(table: str) -> Check:
    return Check(
        "no_look_ahead",
        "No forecast is dated before its 10-K, or before its model's training ends.",
        f"""SELECT fiscal_year, f.known_at >= greatest(y.known_at, make_date(fiscal_year, 6, 30)) AS holds
        FROM {table} f JOIN fundamentals y USING (cik, fiscal_year, accession)""",
        blocking=True,
    )


CHECKS = {
    "filings": [
        Check(
            "freshness",
            f"The newest real filing is under {FRESH_DAYS} days old.",
            f"""SELECT today() - max(filed) < {FRESH_DAYS} AS holds
            FROM filings JOIN companies USING (cik) WHERE NOT simulated""",
            yearly=False,
        )
    ],
    "fundamentals": [
        Check(
            "coverage",
            "98% of company-years have net income and total assets.",
            """SELECT fiscal_year, net_income + total_assets IS NOT NULL AS holds FROM fundamentals
            FULL JOIN (SELECT DISTINCT cik, fiscal_year FROM problems WHERE asset = 'fundamentals')
            USING (cik, fiscal_year)""",
            tolerance=0.02,
        ),
        Check(
            "balance_sheet",
            "Assets are liabilities plus equity, within 5%, in 95% of rows.",
            """SELECT fiscal_year, abs(total_liabilities + equity + coalesce(minority_interest, 0)
            - total_assets) <= 0.05 * total_assets AS holds FROM fundamentals""",
            tolerance=0.05,
        ),
    ],
    "core_earnings": [
        Check(
            "bridge",
            "Net income plus the items after tax is core earnings, for the methods that do their own sums.",
            """SELECT fiscal_year, abs(net_income + coalesce(items, 0) - core_earnings) < 1 AS holds
            FROM core_earnings LEFT JOIN (
                SELECT cik, accession, method, sum(amount - tax_effect) AS items
                FROM core_adjustments GROUP BY ALL
            ) USING (cik, accession, method) WHERE method IN ('xbrl', 'grounded')""",
            blocking=True,
        )
    ],
    **{
        name: [_no_look_ahead(name)]
        for name in ("direction_predictions", "earnings_forecasts", "pooled_forecasts")
    },
}
