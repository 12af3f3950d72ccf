"""Facts, the standard lines built on them, and the models' features."""

from collections.abc import Iterable, Iterator
from functools import partial
from operator import call

import polars as pl

from corecast.base.forms import ANY_10K
from corecast.base.progress import track
from corecast.slices import Slice
from corecast.sources.archive import FactFile, files_by_cik
from corecast.store.by_company import stale_company_years, update_of
from corecast.store.update import Update
from corecast.xbrl import facts, features
from corecast.xbrl import fundamentals as standard_lines
from corecast.xbrl.figures import FACT_COLUMNS
from corecast.xbrl.statements.table import statements as compute_statements
from corecast.xbrl.tables import FUNDAMENTALS, STATEMENT_CHECKS, STATEMENTS, XBRL_FACTS, XBRL_FEATURES
from corecast_assets.declare import table_assets
from corecast_assets.step import Step

GROUP = "xbrl"


@table_assets(XBRL_FACTS, group=GROUP)
def xbrl_facts(
    step: Step, companies: pl.DataFrame, fact_files: pl.DataFrame, documents: Slice, document_facts: Slice
) -> Iterator[Update]:
    """Parse each new or changed companyfacts file, and add what only the documents have."""
    files = files_by_cik(fact_files, step.settings.home)
    histories = facts.histories_of(files, companies)

    def files_of(ciks: Iterable[int]) -> dict[int, FactFile]:
        filers = (filer for cik in ciks for filer in (cik, *(each.cik for each in histories.get(cik, []))))
        return {filer: files[filer] for filer in filers if filer in files}

    stamps = pl.DataFrame(
        [
            (cik, f"{[file.stamp() for file in files_of([cik]).values()]} {earlier} {step.settings.as_of}")
            for cik, earlier in histories.items()
        ],
        {"cik": pl.Int64, "stamp": pl.String},
        orient="row",
    ).select("cik", digest=(pl.col("stamp").hash() % 2**48).cast(pl.Int64))
    digests = [stamps, document_facts.digests(), documents.across_years().digests()]
    batches = stale_company_years(
        step.ledger(), step.years, (facts.read_files, facts.with_documents), digests
    )

    ciks = [units["cik"].unique(maintain_order=True).to_list() for units in batches]
    reads = (
        partial(
            facts.read_files,
            files_of(batch),
            step.settings.today,
            {cik: histories[cik] for cik in batch if cik in histories},
        )
        for batch in ciks
    )
    parsed = step.workers.map(call, reads) if len(batches) > 1 else map(call, reads)
    for units, batch, (rows, problems, failed) in track(
        zip(batches, ciks, parsed, strict=True), XBRL_FACTS.name, len(batches)
    ):
        rows = facts.with_documents(
            rows, document_facts.where("cik", batch).read(), documents.where("cik", batch).read()
        )
        yield update_of(units, {XBRL_FACTS: rows.filter(~pl.col("cik").is_in(failed))}, problems, failed)


@table_assets(STATEMENTS, STATEMENT_CHECKS, group=GROUP, history=["xbrl_facts"])
def statements(step: Step, xbrl_facts: Slice) -> Iterable[Update]:
    return step.by_company(compute_statements, xbrl_facts, history=True)


@table_assets(FUNDAMENTALS, group=GROUP)
def fundamentals(step: Step, xbrl_facts: Slice) -> Iterable[Update]:
    return step.by_company(standard_lines.fundamentals, xbrl_facts.where("form", ANY_10K), batch=150)


@table_assets(XBRL_FEATURES, group=GROUP, history=["fundamentals", "statements", "xbrl_facts"])
def xbrl_features(step: Step, fundamentals: Slice, statements: Slice, xbrl_facts: Slice) -> Iterable[Update]:
    quarters = statements.where("span", ["quarter"]).select(features.QUARTER_COLUMNS)
    annual = xbrl_facts.where("form", ANY_10K).select(FACT_COLUMNS)
    return step.by_company(features.features, fundamentals, quarters, annual, history=True)
