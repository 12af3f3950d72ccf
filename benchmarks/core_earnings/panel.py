"""How well `xbrl` core earnings predict next year's net income, from a home's `eval_core_earnings`.

uv run python benchmarks/core_earnings/panel.py HOME
"""

import sys

import polars as pl

import corecast
from corecast.core_earnings.bridge import bridge
from corecast.evaluation.core_earnings import evaluate
from corecast.evaluation.core_samples import NEEDS, samples

SPANS = [(2009, 2014), (2015, 2024)]
INFERRED = ["tax_law", "valuation_allowance", "unusual_tax", "non_operating"]


def report(title, scores, sector="all"):
    yearly = scores.filter(sample="xbrl", sector=sector, scale="assets", test="mae")
    for span in SPANS:
        years = yearly.filter(pl.col("fiscal_year").is_between(*span))
        means = years.group_by("method").agg(pl.col("estimate").dot("n") / pl.sum("n"), pl.sum("n"))
        (income, n), (core, _) = (means.filter(method=each).row(0)[1:] for each in ("net_income", "xbrl"))
        print(
            f"| {title} | {span[0]}-{span[1]} | {n:,} | {income:.4f} | {core:.4f} | {1 - core / income:.2%} |"
        )


tables = corecast.open(sys.argv[1])
print("| Companies | Fiscal years | Company-years | Net income | Core earnings | Lower by |")
for sector in ("all", "industrial", "financial", "utility"):
    report(sector, tables["eval_core_earnings"], sector)
fundamentals = tables["fundamentals"]
tagged = bridge(fundamentals, tables["core_adjustments"].filter(~pl.col("category").is_in(INFERRED)), "xbrl")
inputs = fundamentals.select(NEEDS), tables["companies"], tagged, tables["core_readings"], tables["prices"]
scores, _ = evaluate(samples(*inputs))
report("all, without tax and untagged items", scores)
