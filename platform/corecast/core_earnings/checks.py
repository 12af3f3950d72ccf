"""What must be true of core earnings."""

from corecast.core_earnings.tables import CORE_EARNINGS
from corecast.store.checks import Check

CHECKS = [
    Check(
        CORE_EARNINGS,
        "bridge",
        "Net income plus the items after tax is core earnings.",
        """SELECT fiscal_year, abs(net_income + coalesce(items, 0) - core_earnings) < 1 AS holds
        FROM core_earnings LEFT JOIN (
            SELECT cik, accession, method, sum(amount - tax_effect) AS items
            FROM core_adjustments GROUP BY ALL
        ) USING (cik, accession, method)""",
        blocking=True,
    )
]
