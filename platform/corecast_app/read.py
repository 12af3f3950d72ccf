"""`corecast read`: one filing, with no warehouse."""

from pathlib import Path

import polars as pl

from corecast import filings
from corecast.base.errors import CorecastError
from corecast.base.periods import fiscal_year
from corecast.core_earnings.readings.prompting import evidence_for
from corecast.export.csv import as_csv
from corecast.xbrl.tables import XBRL_FACTS


def render(path: Path, item: str | None, facts: bool, evidence: bool = False) -> str:
    """What the command prints: the filing's text, one Item, its facts as CSV, or what `grounded` sends."""
    if bool(item) + facts + evidence > 1:
        raise CorecastError("Give only one of --item, --facts and --evidence.")
    filing = filings.read_filing(path)
    if facts:
        return as_csv(_facts(filing))
    if not item:
        if not filing.text.strip():
            raise CorecastError(f"{path} has no text. If it is an XBRL instance, add --facts.")
        return (evidence_for(filing) if evidence else filing.text) + "\n"
    return filing.item(item) + "\n"


def _facts(filing: filings.Filing) -> pl.DataFrame:
    """The numeric facts, in the columns of `xbrl_facts`. What the file does not state is empty."""
    identity = filing.identity
    stated = {name: pl.lit(getattr(identity, name)) for name in ("cik", "accession", "form", "filed")}
    end = pl.lit(identity.period_end, pl.Date)
    return XBRL_FACTS.conform(
        filing.facts.drop_nulls("unit").with_columns(
            **stated, report_end=end, fiscal_year=fiscal_year(end), filer_year=None, source=pl.lit("document")
        )
    )
