"""The `xbrl_facts` and `filings` tables, from companyfacts files and the named companies' documents."""

from collections.abc import Mapping
from datetime import date

import polars as pl

from corecast.base.errors import CorecastError
from corecast.base.forms import ANY_10K
from corecast.base.keys import FILING
from corecast.base.periods import FIRST_XBRL_YEAR
from corecast.sources import companyfacts
from corecast.sources.archive import FactFile
from corecast.sources.catalog import why_no_10k
from corecast.sources.edgar import ARCHIVES
from corecast.store.codes import Code
from corecast.store.columns import FACT_KEY
from corecast.store.problems import gather, problem, problems_of
from corecast.xbrl.tables import FILINGS, XBRL_FACTS


def read_files(files: Mapping[int, FactFile], today: date) -> tuple[pl.DataFrame, pl.DataFrame, list[int]]:
    """The facts that were public on a day, their problems, and the companies whose files are unreadable."""
    frames, problems, failed = [], [], []
    for cik, file in files.items():
        try:
            facts = companyfacts.parse(cik, file.read()).filter(pl.col("filed") <= today)
        except CorecastError as error:
            code = Code.UNREADABLE_FACTS if file.path.exists() else Code.MISSING_FILE
            problems.append(problem(code, f"{error}; replace it and run again", cik=cik))
            failed.append(cik)
            continue
        if not (forms := set(facts["form"].unique())) & set(ANY_10K):
            problems.append(
                problem(Code.NO_10K, f"no 10-K facts: by its XBRL, the company {why_no_10k(forms)}", cik=cik)
            )
        frames.append(facts)
    if not frames:
        return XBRL_FACTS.conform(pl.DataFrame()), gather(*problems), failed
    facts = companyfacts.in_reports(pl.concat(frames)).with_columns(
        source=pl.lit("companyfacts"), dimensions=None
    )
    facts, conflicts = _one_per_key(XBRL_FACTS.conform(facts))
    too_old = pl.col("fiscal_year") < FIRST_XBRL_YEAR
    old = problems_of(
        facts.filter(too_old).select(FILING).unique(),
        Code.BEFORE_XBRL,
        f"its period is before fiscal {FIRST_XBRL_YEAR}",
    )
    return facts.filter(~too_old), gather(*problems, conflicts, old), failed


def _one_per_key(facts: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Drop repeated facts, and report and drop those with two values.

    companyfacts has no `decimals`, so neither value can be called the more precise.
    """
    key = [name for name in FACT_KEY if name != "dimensions"]
    if facts.select(key).hash_rows().is_unique().all():
        return facts, gather()
    facts = facts.unique([*key, "value"], keep="first", maintain_order=True)
    conflict = pl.struct(key).is_duplicated()
    reason = pl.format("{} has two values for the period to {}; both are left out", "concept", "period_end")
    return facts.filter(~conflict), problems_of(facts.filter(conflict), Code.CONFLICTING_FACTS, reason)


def with_documents(facts: pl.DataFrame, tagged: pl.DataFrame, documents: pl.DataFrame) -> pl.DataFrame:
    """Add what only the documents have: dimensions, extensions, and filings that companyfacts lacks."""
    if tagged.is_empty():
        return facts
    # Where both know a filing, companyfacts dates it, so that its facts all lie in one partition.
    described = ["fiscal_year", "form", "filed", "report_end", "filer_year"]
    reports = pl.concat(
        [facts.unique(FILING), documents.rename({"period_end": "report_end"})], how="diagonal"
    )
    reports = reports.select(*FILING, *described).unique(FILING, keep="first", maintain_order=True)
    extra = (
        tagged.drop("fiscal_year")
        .join(facts, on=FACT_KEY, how="anti", nulls_equal=True)
        .join(reports, on=FILING)
        .with_columns(source=pl.lit("document"))
    )
    return pl.concat([facts, XBRL_FACTS.conform(extra)])


def filings(reports: pl.DataFrame, documents: pl.DataFrame) -> pl.DataFrame:
    """The filings that have facts, and the named companies' 10-Ks as EDGAR lists them."""
    folder = pl.format(f"{ARCHIVES}/data/{{}}/{{}}", "cik", pl.col("accession").str.replace_all("-", ""))
    with_facts = reports.unique(FILING).with_columns(
        period_end="report_end", url=pl.format("{}/{}.txt", folder, "accession")
    )
    return pl.concat(map(FILINGS.conform, [with_facts.join(documents, on=FILING, how="anti"), documents]))
