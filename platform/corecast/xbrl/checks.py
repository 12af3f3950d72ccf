"""What must be true of the filings and the standard lines."""

from corecast.store.checks import Check
from corecast.xbrl.tables import FILINGS, FUNDAMENTALS

FRESH_DAYS = 120  # a quarter, and the time allowed for its report

CHECKS = [
    Check(
        FILINGS,
        "freshness",
        f"The newest real filing is under {FRESH_DAYS} days old.",
        f"""SELECT max(fiscal_year) AS fiscal_year, today() - max(filed) < {FRESH_DAYS} AS holds
        FROM filings JOIN companies USING (cik) WHERE NOT simulated""",
    ),
    Check(
        FUNDAMENTALS,
        "coverage",
        "98% of company-years have net income and total assets.",
        """SELECT fiscal_year, net_income + total_assets IS NOT NULL AS holds FROM fundamentals
        FULL JOIN (SELECT DISTINCT cik, fiscal_year FROM problems WHERE asset = 'fundamentals')
        USING (cik, fiscal_year)""",
        tolerance=0.02,
    ),
    Check(
        FUNDAMENTALS,
        "balance_sheet",
        "Assets are liabilities plus equity, within 5%, in 95% of rows.",
        """SELECT fiscal_year, abs(total_liabilities + equity + coalesce(minority_interest, 0)
        - total_assets) <= 0.05 * total_assets AS holds FROM fundamentals""",
        tolerance=0.05,
    ),
]
