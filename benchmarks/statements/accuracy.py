"""How complete and how right a home's statements are.

uv run python benchmarks/statements/accuracy.py HOME simfin_annual.csv
"""

import sys
from pathlib import Path

import polars as pl
from vendor import compare, summary

import corecast

# The 10-Qs that follow a 10-K of the year before can have a trailing year.
COVERAGE = """
SELECT count(*) AS "10-Qs", avg((quarter.net_income IS NOT NULL)::INT) AS quarter,
    avg((ttm.net_income IS NOT NULL)::INT) AS ttm, count(last.cik) AS "after a 10-K",
    avg((quarter.net_income + ttm.net_income IS NOT NULL)::INT) FILTER (last.cik IS NOT NULL) AS "both, there"
FROM (SELECT DISTINCT cik, fiscal_year, period_end FROM filings WHERE form = '10-Q') report
LEFT JOIN (FROM statements WHERE span = 'quarter') quarter USING (cik, period_end)
LEFT JOIN (FROM statements WHERE span = 'ttm') ttm USING (cik, period_end)
LEFT JOIN fundamentals last ON last.cik = report.cik AND last.fiscal_year = report.fiscal_year - 1
"""
# A quarter counts as restated if a later filing changes any other figure of that concept in its year.
AGREEMENT = """
WITH derived AS (
    SELECT cik, fiscal_year, known_at, period_start, period_end, {line} AS ours, {line}_concept AS concept
    FROM statements WHERE span = 'quarter' AND list_contains(string_split(derived, ', '), '{line}')
), facts AS (
    FROM xbrl_facts WHERE dimensions IS NULL AND concept IN (SELECT concept FROM derived)
), changed AS (
    SELECT cik, concept, period_end FROM facts GROUP BY cik, concept, period_start, period_end
    HAVING max(value) - min(value) > 0.001 * max(abs(value))
), later AS (
    SELECT d.*, arg_min(value, filed) AS tagged FROM derived d JOIN facts f USING (cik, concept, period_end)
    WHERE filed > known_at AND abs(f.period_start - d.period_start) < 8 GROUP BY ALL
)
SELECT '{line}' AS line, abs(ours - tagged) <= 0.01 * abs(tagged) AS agrees, EXISTS (
    FROM changed c WHERE c.cik = later.cik AND c.concept = later.concept
    AND c.period_end BETWEEN later.period_end - 300 AND later.period_end
) AS restated, cik, period_end, ours, tagged FROM later
"""
LINES = ("net_income", "revenue", "operating_income", "income_tax", "operating_cash_flow", "depreciation")

if __name__ == "__main__":
    pl.Config.set_tbl_rows(30)
    home = corecast.open(sys.argv[1])
    rows = compare(home["fundamentals"], Path(sys.argv[2]))
    print(rows.group_by("line").agg(pl.len(), pl.mean("bad"), pl.mean("near")).sort("line"))
    print("All:", summary(rows))
    print(home.query(COVERAGE))
    quarters = pl.concat(home.query(AGREEMENT.format(line=line)) for line in LINES)
    print(quarters.group_by("line", "restated").agg(pl.len(), pl.mean("agrees")).sort("restated", "line"))
    print(
        home.query("SELECT identity, count(*), avg(holds::INT) FROM statement_checks GROUP BY 1 ORDER BY 1")
    )
