"""edgartools 6.6.0, from one company's companyfacts JSON to statements, with no request.

It imports nothing of corecast, so it also runs in an environment that has only edgartools.
"""

import logging
import warnings
from collections import Counter, defaultdict
from datetime import date

import orjson
from edgar.entity.entity_facts import EntityFacts
from edgar.entity.models import FinancialFact
from edgar.entity.parser import EntityFactsParser
from edgar.ttm.calculator import MAX_TTM_PERIODS

# The vendor's lines that have a method of their own, with fallbacks that `get_concept` lacks.
METHODS = {
    "revenue": EntityFacts.get_revenue,
    "gross_profit": EntityFacts.get_gross_profit,
    "net_income": EntityFacts.get_net_income,
    "total_assets": EntityFacts.get_total_assets,
    "total_liabilities": EntityFacts.get_total_liabilities,
}
# The others, by their standard concepts. It has none for `abnormal_charges`.
CONCEPTS = {
    "cost_of_revenue": "cost_of_revenue",
    "income_tax": "income_tax_expense",
    "receivables": "accounts_receivable",
    "inventory": "inventory",
    "short_term_debt": "short_term_debt",
    "long_term_debt": "long_term_debt",
    "depreciation": "depreciation_and_amortization",
    "operating_cash_flow": "operating_cash_flow",
    "capital_expenditure": "capex",
    "dividends_paid": "dividends_paid",
}

logging.getLogger("edgar").setLevel(logging.ERROR)
warnings.filterwarnings("ignore", module="edgar")


def quarterly_and_trailing(body: bytes) -> dict[str, object]:
    """Its statements for every quarter and trailing year. They stay objects, since frames cost it more."""
    facts = _parse(body)
    return {
        "income, quarterly": facts.income_statement(MAX_TTM_PERIODS, period="quarterly"),
        "income, trailing": facts.income_statement(MAX_TTM_PERIODS, period="ttm"),
        "cash flow, quarterly": facts.cash_flow_statement(MAX_TTM_PERIODS, period="quarterly"),
        "cash flow, trailing": facts.cash_flow_statement(MAX_TTM_PERIODS, period="ttm"),
        "balance sheet": facts.balance_sheet(MAX_TTM_PERIODS, period="quarterly"),
    }


def annual_lines(cik: int, body: bytes) -> list[dict[str, int | date | float | None]]:
    """A row for each 10-K: `cik`, `period_end` and the vendor's lines, as that 10-K reported them.

    edgartools picks a year by the filer's label, which two 10-Ks can share. So that this costs it nothing,
    it is given one 10-K at a time, with only the facts that end on the 10-K's last day.
    """
    company, rows = _parse(body), []
    filings = defaultdict(list)
    for fact in company:
        if fact.form_type == "10-K" and fact.taxonomy != "dei":
            filings[fact.accession].append(fact)
    for filed in filings.values():
        years = [f.period_end for f in filed if f.period_start and _whole(f) and f.period_end < f.filing_date]
        if not years:
            continue
        counts = Counter(years)
        end = max(day for day, count in counts.items() if 4 * count >= max(counts.values()))
        facts = EntityFacts(cik, company.name, [f for f in filed if f.period_end == end and _whole(f)])
        rows.append(
            {"cik": cik, "period_end": end}
            | {line: method(facts) for line, method in METHODS.items()}
            | {line: facts.get_concept(concept) for line, concept in CONCEPTS.items()}
        )
    return rows


def _whole(fact: FinancialFact) -> bool:
    """Whether the fact is a balance or covers a full year."""
    return not fact.period_start or 350 <= (fact.period_end - fact.period_start).days <= 380


def _parse(body: bytes) -> EntityFacts:
    """What `Company.get_facts` does after its download, with a faster JSON decoder."""
    return EntityFactsParser.parse_company_facts(orjson.loads(body))
