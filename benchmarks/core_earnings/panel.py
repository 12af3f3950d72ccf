"""How well `xbrl` core earnings predict next year's net income, from a home's `core_earnings`.

uv run python benchmarks/core_earnings/panel.py HOME
"""

import sys

import corecast

SQL = """
WITH years AS (
    SELECT f.*, core_earnings, sic, coalesce(inferred, 0) AS inferred
    FROM fundamentals f JOIN companies USING (cik)
    JOIN (FROM core_earnings WHERE method = 'xbrl') USING (cik, fiscal_year)
    LEFT JOIN (
        SELECT cik, fiscal_year, sum(amount - tax_effect) AS inferred FROM core_adjustments
        WHERE method = 'xbrl' AND basis = 'inferred' AND category <> 'minority_interest' GROUP BY ALL
    ) USING (cik, fiscal_year)
    WHERE f.fiscal_year >= panel_from AND source = 'companyfacts' AND form NOT LIKE '%/A'
), errors AS (
    SELECT now.cik,
        CASE WHEN now.fiscal_year < 2015 THEN '2009-2014' ELSE '2015 on' END AS years,
        if(now.sic // 100 = 49, 'utility', if(now.sic // 1000 = 6, 'financial', 'industrial')) AS sector,
        least(abs(next.net_income - now.net_income) / now.total_assets, 1) AS income,
        least(abs(next.net_income - now.core_earnings) / now.total_assets, 1) AS core,
        least(abs(next.net_income - now.core_earnings + now.inferred) / now.total_assets, 1) AS disclosed
    FROM years now JOIN years next ON next.cik = now.cik
    WHERE next.period_end - now.period_end BETWEEN 350 AND 380
        AND now.total_assets > 0 AND now.fiscal_year <= 2024
), companies AS (
    SELECT years, coalesce(sector, 'all') AS sector, cik, count(*) AS n,
        sum(income) AS income, sum(core) AS core, sum(disclosed) AS disclosed
    FROM errors GROUP BY GROUPING SETS ((years, cik), (years, sector, cik))
), gains AS (
    SELECT *, 1 - sum(core) OVER sample / sum(income) OVER sample AS gain
    FROM companies WINDOW sample AS (PARTITION BY years, sector)
)
SELECT years, sector, sum(n)::INTEGER, sum(income) / sum(n), sum(core) / sum(n), any_value(gain),
    sqrt(sum((income - core - gain * income) ** 2)) / sum(income), 1 - sum(disclosed) / sum(income)
FROM gains GROUP BY ALL ORDER BY years, sector
"""

print("| Fiscal years | Companies | n | Net income | `xbrl` | Lower by | Standard error | Disclosed only |")
for row in corecast.open(sys.argv[1]).query(SQL).rows():
    print("| {} | {} | {:,} | {:.4f} | {:.4f} | {:.1%} | {:.1%} | {:.1%} |".format(*row))
