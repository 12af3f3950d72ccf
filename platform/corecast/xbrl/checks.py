"""What must be true of the filings and the standard lines."""

from corecast.store.checks import Check
from corecast.xbrl.statements.identities import BOUNDS, IDENTITIES
from corecast.xbrl.tables import FILINGS, FUNDAMENTALS, STATEMENT_CHECKS, STATEMENTS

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
        STATEMENTS,
        "coverage",
        "98% of quarters have net income.",
        "SELECT fiscal_year, net_income IS NOT NULL AS holds FROM statements WHERE span = 'quarter'",
        tolerance=0.02,
    ),
    *(
        Check(
            STATEMENT_CHECKS,
            identity.name,
            f"{identity.description} It holds on the tagged figures of {identity.floor:.0%} of reports.",
            f"SELECT fiscal_year, holds FROM statement_checks WHERE identity = '{identity.name}'",
            tolerance=1 - identity.floor,
        )
        for identity in (*IDENTITIES, *BOUNDS)
    ),
]
