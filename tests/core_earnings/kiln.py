"""An invented 10-K with no XBRL, and the claims that a model might make about it."""
# ruff: noqa: E501

import json
from dataclasses import replace
from datetime import date

import polars as pl

from corecast.filings import Filing, Identity
from corecast.filings.facts import FactTable
from corecast.filings.sections import Contents

TEXT = """Kiln Works Inc. (KILN)
Consolidated Statements of Operations
(In thousands, except per share data)
| 2004 | 2003 | 2002
Net sales | $910,000 | $880,000 | $870,000
Restructuring charges | 12,480 | 7,150 | —
Goodwill impairment | 30,000 | — | —
Gain on sale of plant | (4,200) | — | (900)
Loss from discontinued operations, net of tax | (2,500) | — | —
Net loss | $(20,000) | $31,000 | $28,000
Diluted loss per share | $(0.50) | $0.78 | $0.70
Diluted shares | 40,000 | 39,800 | 40,100
Notes to Consolidated Financial Statements
In 2004 Kiln recorded restructuring charges of $12.5 million ($8.1 million after tax), or $0.20 per share, to close two of its oldest plants in the north of the country.
The charges were as follows (in millions):
| 2003 | 2004
Severance | $5.00 | $9.00
Lease exits | 2.15 | 3.48
Total charges | $7.15 | $12.48
Legal settlements were $6.0 million and $1.9 million in 2004 and 2003, respectively. The tax benefit of the settlements was $1.5 million. Minority partners bore $0.9 million of them.
In 2003 a flood at our southern warehouse cost $3.3 million. A fire this year cost $750,000, and the plant was out of service for 12% of the year, which hurt our deliveries.
Under the 2001 restructuring plan we wrote off $1.1 million of tools. We maintain a full valuation allowance against our deferred tax assets. Our offices are leased."""
STATEMENT = TEXT.replace("\nRestructuring", "\nCost of sales | 889,220 | 842,000 | 843,000\nRestructuring", 1)


def filing(text=TEXT, sections=None, missing=None):
    identity = Identity(cik=123456, name="KILN WORKS INC", ticker="KILN", period_end=date(2004, 12, 31))
    return Filing(identity, FactTable().frame(), lambda: Contents(text, sections or {}, missing or {}, []))


def tagged(text, *facts):
    """A filing with dollar facts, each a concept, a value, a year and its dimensions."""
    rows = [
        {"concept": concept, "unit": "USD", "value": value, "dimensions": dimensions}
        | {"period_start": date(year, 1, 1), "period_end": date(year, 12, 31)}
        for concept, value, year, dimensions in facts
    ]
    return replace(filing(text), facts=pl.DataFrame(rows, FactTable().frame().schema))


def claim(quote, amount):
    return {"quote": quote, "amount": amount}


def item(quote, amount, category="other", effect="charge", **more):
    return claim(quote, amount) | {"description": quote[:20], "category": category, "effect": effect} | more


def answer(*items, **more):
    return json.dumps({"items": items} | more)
