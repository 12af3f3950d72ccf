"""Every method's bridge for some companies' reports, and the tables that hold them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import polars as pl

from corecast.base.forms import is_10q
from corecast.base.keys import FILING, Filed
from corecast.base.periods import WEEK
from corecast.core_earnings.bridge import ITEM_COLUMNS, Bridge, bridge
from corecast.core_earnings.methods import XBRL, best, is_best
from corecast.core_earnings.overrides import Override, overridden
from corecast.core_earnings.spans import by_period
from corecast.core_earnings.statement import Statement, statements_of
from corecast.core_earnings.stored import findings_of
from corecast.core_earnings.tables import (
    CORE_ADJUSTMENTS,
    CORE_BY_PERIOD,
    CORE_EARNINGS,
    CORE_ITEMS,
    CORE_REJECTIONS,
)
from corecast.core_earnings.xbrl.accounts import gross_tax_assets, read_accounts
from corecast.core_earnings.xbrl.items import find_items
from corecast.store.codes import Code
from corecast.store.problems import gather, problem
from corecast.xbrl.panel import with_document_lines, without_document_lines

TABLES = [CORE_EARNINGS, CORE_ADJUSTMENTS, CORE_REJECTIONS, CORE_BY_PERIOD, CORE_ITEMS]
is_own_period = (pl.col("span") == "year") | ((pl.col("span") == "quarter") & is_10q)


def core_earnings(
    statements: pl.DataFrame,
    facts: pl.DataFrame,
    findings: pl.DataFrame,
    candidates: pl.DataFrame,
    overrides: pl.DataFrame,
) -> tuple[pl.DataFrame, ...]:
    """The rows of each of the `TABLES`, and their problems."""
    statements = statements.join(gross_tax_assets(facts), on=[*FILING, "period_end"], how="left")
    # `xbrl` trains models, so a report that has a net income without its document is assessed without it.
    plain, tagged = _by_xbrl(without_document_lines(statements), facts)
    periods = by_period(plain, tagged.values())

    ciks = {*statements.drop_nulls("from_document")["cik"], *findings["cik"], *overrides["cik"]}
    full, with_documents = _by_xbrl(statements.filter(pl.col("cik").is_in(ciks)), facts)
    bridges = [
        Bridge(each.statement, XBRL, tagged.get(report, each).findings)
        for report, each in with_documents.items()
    ]
    bridges += _by_documents(findings, candidates, [each.statement for each in bridges], statements.clear())
    by_user, problems = _by_user(bridges, overrides)
    bridges += by_user

    others = by_period(full, bridges)
    key, is_xbrl = CORE_BY_PERIOD.key, pl.col("method") == XBRL
    filled = with_document_lines(periods, others.filter(is_xbrl), key, ["core_earnings", "core_eps"])
    periods = pl.concat([filled, others.filter(~is_xbrl)]).with_columns(
        is_best=is_best("cik", "fiscal_year", "period_end", "span"),
        reason=pl.when(pl.col("core_earnings").is_null()).then("reason"),
    )
    unique = {(b.statement.cik, b.statement.accession, b.method): b for b in (*bridges, *tagged.values())}
    schema = {name: CORE_ITEMS.schema[name] for name in ITEM_COLUMNS}
    items = pl.DataFrame([row for each in unique.values() for row in each.items()], schema, orient="row")
    annual, is_rejected = items.filter(span="year"), pl.col("reason").is_not_null()
    rejected = annual.filter(is_rejected).with_columns(pl.col("position").rank().over(*FILING, "method"))
    return periods.filter(span="year"), annual.filter(~is_rejected), rejected, periods, items, problems


def _by_xbrl(rows: pl.DataFrame, facts: pl.DataFrame) -> tuple[list[Statement], dict[Filed, Bridge]]:
    """The statements of every span, and each report's bridge by the `xbrl` method."""
    statements, own = list(statements_of(rows)), rows.filter(is_own_period)
    wanted = set(own.select(*FILING, "span").iter_rows())
    reports = [each for each in statements if (each.cik, each.accession, each.span) in wanted]
    found = find_items(reports, read_accounts(own, facts)) if reports else ()
    return statements, {(of.cik, of.accession): bridge(of, XBRL, findings) for of, findings in found}


def _by_documents(
    reports: pl.DataFrame, candidates: pl.DataFrame, tagged: Sequence[Statement], no_rows: pl.DataFrame
) -> Iterator[Bridge]:
    """The bridges of the methods that read documents, on XBRL's statement where there is one."""
    by_year = defaultdict(list)
    for each in tagged:
        by_year[each.cik, each.fiscal_year, each.span].append(each)
    for report, findings in findings_of(reports, candidates):
        end, filed = report["period_end"], report["known_at"]
        near = by_year[report["cik"], report["fiscal_year"], report["span"]]
        of = next((s for s in near if not (end and s.period_end) or abs(s.period_end - end) <= WEEK), None)
        if of is None:
            printed = pl.DataFrame([{**report, "total_assets": report["size"]}], no_rows.schema)
            if not (of := next(statements_of(printed), None)):  # It has no net income.
                continue
        gaps = {
            name: value for name, value in findings.reported._asdict().items() if getattr(of, name) is None
        }
        # The bridge is known once both the document and the XBRL figures are.
        of = of._replace(
            **gaps, accession=report["accession"], known_at=filed and max(filed, of.known_at or filed)
        )
        yield bridge(of, report["method"], findings)


def _by_user(bridges: Sequence[Bridge], rows: pl.DataFrame) -> tuple[list[Bridge], pl.DataFrame]:
    """Each overridden report's best bridge with its overrides, and a problem for each unused one."""
    reports: dict[tuple[object, ...], dict[str, Bridge]] = defaultdict(dict)
    for each in bridges:
        reports[each.statement.cik, each.statement.fiscal_year, each.statement.period_end][each.method] = each
    overrides = list(map(Override._make, rows.sort("position").select(Override._fields).iter_rows()))
    unused = dict.fromkeys(overrides, "the company has no core earnings for that period")
    found = []
    for base in (held[method] for held in reports.values() if (method := best(held))):
        if own := [
            each for each in overrides if each.cik == base.statement.cik and each.is_of(base.statement)
        ]:
            result, faults = overridden(base, own)
            found += [result] if result else []
            unused = {each: reason for each, reason in unused.items() if each not in own} | faults
    problems = (
        problem(
            Code.UNUSED_OVERRIDE,
            f"override {each.position} ({each.action} “{each.item}”) is not used: {reason}",
            cik=each.cik,
            fiscal_year=each.fiscal_year,
        )
        for each, reason in unused.items()
    )
    return found, gather(*problems)
