"""The `xbrl_facts` and `filings` tables, from companyfacts files and the named companies' documents."""

from collections.abc import Collection, Mapping, Sequence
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
from corecast.sources.succession import Predecessor, spans
from corecast.sources.tables import is_co_registrant, predecessors_of
from corecast.store.codes import Code
from corecast.store.columns import FACT_KEY
from corecast.store.problems import gather, problem, problems_of
from corecast.xbrl.tables import FILINGS, XBRL_FACTS


def read_files(
    files: Mapping[int, FactFile], today: date, histories: Mapping[int, Sequence[Predecessor]] | None = None
) -> tuple[pl.DataFrame, pl.DataFrame, list[int]]:
    """The facts that were public on a day, their problems, and the companies whose files are unreadable.

    `histories` gives the companies to read, each with its predecessors. By default each file is one company.
    The facts' text is categorical, until they are conformed to their table.
    """
    frames, problems, failed = [], [], []
    for cik, lineage in (dict.fromkeys(files, ()) if histories is None else histories).items():
        parts = []
        for filer, since, until in spans(cik, lineage):
            if filer not in files:
                continue
            try:
                facts = companyfacts.parse(filer, files[filer].read())
            except CorecastError as error:
                code = Code.UNREADABLE_FACTS if files[filer].path.exists() else Code.MISSING_FILE
                whose = f"of its predecessor, CIK {filer}, " * (filer != cik)
                problems.append(problem(code, f"{whose}{error}; replace it and run again", cik=cik))
                failed.append(cik)
                continue
            facts = facts.filter(pl.col("filed") <= today, pl.col("filed").is_between(since, until, "left"))
            parts.append(facts.with_columns(cik=pl.lit(cik, pl.Int64)))
        if cik in failed or not parts:
            continue
        if not (forms := {form for part in parts for form in part["form"].unique()}) & set(ANY_10K):
            problems.append(
                problem(Code.NO_10K, f"no 10-K facts: by its XBRL, the company {why_no_10k(forms)}", cik=cik)
            )
        frames += parts
    if not frames:
        return XBRL_FACTS.conform(pl.DataFrame()), gather(*problems), failed
    facts, conflicts = _one_per_key(companyfacts.in_reports(pl.concat(frames, rechunk=True)))
    facts = facts.with_columns(source=pl.lit("companyfacts", pl.Categorical), dimensions=None)
    too_old = pl.col("fiscal_year") < FIRST_XBRL_YEAR
    old = problems_of(
        facts.filter(too_old).select(FILING).unique(),
        Code.BEFORE_XBRL,
        f"its period is before fiscal {FIRST_XBRL_YEAR}",
    )
    return facts.filter(~too_old), gather(*problems, conflicts, old), failed


def histories_of(files: Collection[int], companies: pl.DataFrame) -> dict[int, list[Predecessor]]:
    """The companies whose facts these CIKs' files hold, each with its predecessors."""
    earlier = predecessors_of(companies).sort("cik")
    absorbed = set(earlier.filter("is_absorbed")["cik"])
    found: dict[int, list[Predecessor]] = {cik: [] for cik in files if cik not in absorbed}
    for cik, successor, until, _ in earlier.rows():
        found.setdefault(successor, []).append(Predecessor(cik, until))
    return found


def _one_per_key(facts: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Drop repeated facts, and report and drop those with two values.

    companyfacts has no `decimals`, so neither value can be called the more precise.
    """
    key = [name for name in FACT_KEY if name != "dimensions"]
    if facts.select(key).hash_rows().n_unique() == facts.height:
        return facts, gather()
    facts = facts.unique([*key, "value"], keep="first", maintain_order=True)
    conflict = pl.struct(key).is_duplicated()
    reason = pl.format("{} has two values for the period to {}; both are left out", "concept", "period_end")
    return facts.filter(~conflict), problems_of(facts.filter(conflict), Code.CONFLICTING_FACTS, reason)


def with_documents(facts: pl.DataFrame, tagged: pl.DataFrame, documents: pl.DataFrame) -> pl.DataFrame:
    """Add what only the documents have: dimensions, extensions, and filings that companyfacts lacks.

    companyfacts knows only a filing's facts without dimensions. Where the document shows those to be another
    registrant's, they are dropped.
    """
    if tagged.is_empty() and documents.is_empty():
        return facts
    others = documents.filter(is_co_registrant)
    facts = XBRL_FACTS.conform(facts).join(others, on=FILING, how="anti", maintain_order="left")
    # Where both know a filing's period, companyfacts dates it, so naming a company moves none of its rows.
    described = ["fiscal_year", "form", "filed", "report_end", "filer_year"]
    reports = (
        pl.concat([facts.unique(FILING), documents.rename({"period_end": "report_end"})], how="diagonal")
        .sort(pl.col("report_end").is_null(), maintain_order=True)
        .unique(FILING, keep="first")
        .select(*FILING, *described)
    )
    extra = (
        tagged.drop("fiscal_year")
        .join(facts, on=FACT_KEY, how="anti", nulls_equal=True)
        .join(reports, on=FILING)
        .with_columns(source=pl.lit("document"))
    )
    is_undated = pl.col("report_end").is_null()
    covers = facts.filter(is_undated).drop(described).join(reports, on=FILING)
    return pl.concat([facts.filter(~is_undated), *map(XBRL_FACTS.conform, (covers, extra))])


def filings(reports: pl.DataFrame, documents: pl.DataFrame, predecessors: pl.DataFrame) -> pl.DataFrame:
    """The filings that have facts, and the named companies' documents.

    Each address is in the folder of the CIK that filed it.
    """
    earlier = predecessors.select(
        cik="successor", filer="cik", until=pl.col("succeeded_on").fill_null(date.max)
    )
    filers = (
        reports.join(earlier, on="cik")
        .filter(pl.col("filed") < pl.col("until"))
        .sort("until")
        .unique(FILING, keep="first")
    )
    filer, accession = pl.coalesce("filer", "cik"), pl.col("accession")
    with_facts = (
        reports.unique(FILING)
        .join(filers.select(*FILING, "filer"), on=FILING, how="left")
        .with_columns(
            url=pl.format(
                f"{ARCHIVES}/data/{{}}/{{}}/{{}}.txt", filer, accession.str.replace_all("-", ""), accession
            )
        )
    )
    listed = documents.join(with_facts, on=FILING, how="left", suffix="_of_facts").with_columns(
        period_end=pl.coalesce("period_end", "report_end"),
    )
    unlisted = with_facts.join(documents, on=FILING, how="anti").rename({"report_end": "period_end"})
    return pl.concat(map(FILINGS.conform, [unlisted, listed]))
