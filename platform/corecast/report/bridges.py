"""From net income to core earnings, line by line, with the evidence."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from corecast.core_earnings.findings import money
from corecast.core_earnings.methods import RANK_SQL
from corecast.report.wording import Row, figure
from corecast.report.years import LINKS, URL
from corecast.store.warehouse import Warehouse

ABOUT = {
    "user": "The best of the other bridges, with your overrides. They reach no forecast.",
    "filing": "Rules read the items in the document's own statements, tables and sentences.",
    "grounded": "{model} found the items, and code checked each quote against the filing and did the sums.",
    "sequential": "{model}'s own figure, after three calls. Nothing is checked, and no tax is applied.",
    "lazy": "{model}'s own figure, after one call. Nothing is checked.",
    "xbrl": "It sees only standard tags, and can miss an item told in words or under the filer's own tag.",
}
BASES = {"inferred": " (inferred)", "user": " (your override)"}
ITEM, REJECTED = "amount, tax_effect, tax_rate, tax_reason, evidence, basis", "printed, reason, basis"
NO_CORE = "If it files 10-Ks, name it in `corecast run`, with --llm if they have no XBRL."


class BridgeLine(NamedTuple):
    """One line of a bridge: a total, or an item after tax."""

    label: str
    amount: str
    is_total: bool = False
    details: Sequence[str] = ()
    span: tuple[float, float] | None = None  # where its bar starts and ends, in the bridge's unit


def read_bridges(warehouse: Warehouse, cik: int | None = None) -> pl.DataFrame:
    """Rows of `core_earnings` with their `items` and `rejected` ones, the newest year first.

    Without a `cik`, these are all years of the named companies, and the last year of the others.
    """

    def listed(table: str, name: str, fields: str) -> str:
        return f"""LEFT JOIN (
            SELECT cik, fiscal_year, method,
                list(struct_pack(description, {fields}) ORDER BY position) AS {name}
            FROM {table} GROUP BY ALL
        ) USING (cik, fiscal_year, method)"""

    return warehouse.query(
        f"""
        SELECT e.*, model, adjusted, items, rejected, path, {URL}
        FROM core_earnings e JOIN companies USING (cik) {LINKS}
        LEFT JOIN (SELECT cik, fiscal_year, method, model FROM core_readings) USING (cik, fiscal_year, method)
        LEFT JOIN (
            SELECT cik, accession, struct_pack(*COLUMNS('^adjusted_')) AS adjusted FROM core_findings
            WHERE method = 'filing' AND adjusted_evidence IS NOT NULL
        ) USING (cik, accession)
        {listed("core_adjustments", "items", ITEM)}
        {listed("core_rejections", "rejected", REJECTED)}
        WHERE cik = coalesce($1, cik)
        QUALIFY named OR $1 IS NOT NULL OR fiscal_year = max(fiscal_year) OVER (PARTITION BY cik)
        ORDER BY cik, fiscal_year DESC, {RANK_SQL}, method
        """,
        [cik],
    )


def read_latest_quarter(warehouse: Warehouse, cik: int) -> Row | None:
    """The best bridge of a company's newest report if that is a 10-Q, with its trailing twelve months."""
    rows = warehouse.query(
        f"""
        WITH newest AS (
            FROM core_by_period WHERE cik = ? AND is_best QUALIFY period_end = max(period_end) OVER ()
        ), listed AS (
            SELECT cik, accession, method,
                list(struct_pack(description, {ITEM}) ORDER BY position) FILTER (reason IS NULL) AS items,
                list(struct_pack(description, {REJECTED}) ORDER BY position)
                    FILTER (reason IS NOT NULL) AS rejected
            FROM core_items SEMI JOIN newest USING (cik, accession) GROUP BY ALL
        )
        SELECT e.*, model, NULL AS adjusted, items, rejected,
            (FROM newest t SELECT t WHERE span = 'ttm') AS ttm
        FROM newest e LEFT JOIN listed USING (cik, accession, method)
        LEFT JOIN (SELECT cik, accession, method, model FROM core_findings) USING (cik, accession, method)
        WHERE span = 'quarter' AND 'year' NOT IN (SELECT span FROM newest)
        """,
        [cik],
    )
    return rows.row(0, named=True) if rows.height else None


def read_problems(warehouse: Warehouse, cik: int | None = None) -> pl.DataFrame:
    """What bears on a company's figures, each also as a `note`."""
    return warehouse.query(
        """
        SELECT cik, fiscal_year, method, reason, concat(
            'Note', ' on fiscal ' || fiscal_year || ', ' || coalesce(method, 'XBRL'), ': ',
            rtrim(reason, '.'), '.'
        ) AS note FROM problems
        WHERE cik = coalesce(?, cik) AND (
            asset IN ('core_readings', 'core_findings', 'core_earnings', 'fundamentals', 'fact_files')
            OR code IN ('other_registrant', 'no_predecessor')
            OR asset = 'xbrl_facts' AND fiscal_year IS NULL AND accession IS NULL
        ) ORDER BY ALL
        """,
        [cik],
    )


def _marked(item: Row) -> str:
    """An item's description, with its basis unless the filing discloses it."""
    return f"{item['description']}{BASES.get(item['basis'], '')}"


def _above(difference: float, spell: Callable[[float], str]) -> str:
    return f"{spell(abs(difference))} {'below' if difference < 0 else 'above'}"


@dataclass(frozen=True)
class Bridge:
    """The reconciliation of one period's net income to core earnings by one method, in words."""

    core: Row  # of `read_bridges`

    @property
    def kind(self) -> str:
        """The method, without any `_masked`."""
        return str(self.core["method"].partition("_")[0])

    @property
    def year(self) -> str:
        ended = self.core["period_end"]
        if self.core.get("span") == "quarter":
            return f"The quarter ended {ended:%d %b %Y}" if ended else "The latest quarter"
        return f"Fiscal {self.core['fiscal_year']}" + (f", the year ended {ended:%d %b %Y}" if ended else "")

    @property
    def title(self) -> str:
        return f"{self.year}, by the {self.core['method']} method"

    @property
    def about(self) -> str:
        return ABOUT[self.kind].format(model=self.core["model"])

    @property
    def rejections(self) -> list[str]:
        rejected = self.core["rejected"] or []
        return [f"Rejected: {_marked(item)}, {item['printed']}: {item['reason']}." for item in rejected]

    @property
    def trailing(self) -> str | None:
        """For a quarter, the twelve months that it ends."""
        if not (ttm := self.core.get("ttm")):
            return None
        core, income = money(ttm["core_earnings"]), money(ttm["net_income"])
        return (
            f"Trailing twelve months: core earnings of {core} by {ttm['method']}, and net income of {income}."
        )

    @property
    def beside_adjusted(self) -> str | None:
        """How the company's own adjusted earnings differ from these, where its document states them."""
        if not (own := self.core["adjusted"]):
            return None
        earnings, eps, core_eps = own["adjusted_earnings"], own["adjusted_eps"], self.core["core_eps"]
        stated = [f"earnings of {money(earnings)}"] if earnings is not None else []
        stated += [f"EPS of {eps:,.2f}"] if eps is not None else []
        words = f"The company reports adjusted {' and '.join(stated)}"
        if earnings is not None:
            words += f", {_above(earnings - self.core['core_earnings'], money)} core earnings"
        elif core_eps is not None:
            words += f", {_above(eps - core_eps, '{:,.2f}'.format)} core EPS"
        kinds = {"amortisation": own["adjusted_amortization"], "stock pay": own["adjusted_stock_pay"]}
        added = " and ".join(f"{money(amount)} of {name}" for name, amount in kinds.items() if amount)
        return f"{words}." + (f" It adds back {added}, which core earnings bear." if added else "")

    def lines(self) -> Iterator[BridgeLine]:
        core, items = self.core, self.core["items"] or []
        size = max(abs(each) for each in (core["net_income"], *(item["amount"] for item in items)))
        unit, scale = ("millions", 1e6) if size >= 1e7 else ("thousands", 1e3)

        def total(label: str, dollars: float) -> BridgeLine:
            return BridgeLine(label, f"{dollars / scale:,.1f}", True, span=(0, dollars / scale))

        yield total(f"Net income, in {unit} of dollars", core["net_income"])
        level = core["net_income"] / scale
        for item in items:
            step = (item["amount"] - item["tax_effect"]) / scale
            tax = (
                f"{item['amount'] / scale:+,.1f}, taxed at {abs(item['tax_rate']):.1%}: {item['tax_reason']}"
            )
            evidence = f"“{item['evidence']}”" if self.kind in ("grounded", "filing") else item["evidence"]
            yield BridgeLine(_marked(item), f"{step:+,.1f}", False, (tax, evidence), (level, level + step))
            level += step
        if not items:
            none = "tagged" if self.kind == "xbrl" else "accepted" if core["rejected"] else "found"
            yield BridgeLine("Non-recurring items", f"none {none}")
        yield total("Core earnings", core["core_earnings"])
        yield BridgeLine("Core EPS, in dollars", figure(core["core_eps"], ",.2f"), True)
