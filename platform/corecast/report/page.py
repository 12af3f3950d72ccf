"""The report: one HTML file that holds its data, its styles and its scripts."""

import re
import zlib
from base64 import b64encode
from collections import defaultdict
from pathlib import Path

import jinja2
import msgspec
import polars as pl
import vl_convert
from markupsafe import Markup, escape
from platformdirs import user_cache_path

from corecast.base.errors import CorecastError
from corecast.base.files import make_once
from corecast.base.outputs import Output
from corecast.base.simulated import SIMULATED
from corecast.report import charts, wording, years
from corecast.report.bridges import NO_CORE, Bridge, BridgeLine, read_bridges, read_problems
from corecast.report.evaluation import ShownSection, shown_sections
from corecast.report.wording import Row
from corecast.store.warehouse import Warehouse

MARK = b"corecast report</title>"
BLOCK = 100  # company pages are compressed together, and the browser unpacks a block when it needs one


def write(
    warehouse: Warehouse, to: str | Path | None = None, evaluation: list[ShownSection] | None = None
) -> Path:
    """Write the report, whole or not at all, and give its path."""
    path = Path(to or warehouse.home / wording.REPORT).expanduser().resolve()
    if path.suffix.lower() not in (".html", ".htm") or path.is_dir():
        raise CorecastError(f"Cannot write the report as {path}. Give a file whose name ends in .html.")
    page = _render(warehouse, evaluation or shown_sections(warehouse)).encode()
    path.parent.mkdir(parents=True, exist_ok=True)
    with Output("report", lambda old: MARK in old.read_bytes()).writing(path) as draft:
        draft.write_bytes(page)
    return path


def _render(warehouse: Warehouse, evaluation: list[ShownSection]) -> str:
    rows, templates = years.read_years(warehouse), _templates()
    ticker = pl.col("ticker").str.to_uppercase()
    is_linkable = ticker.is_unique() & ticker.str.contains(r"^[A-Z][A-Z0-9.-]{0,8}$")
    screen = (
        rows.unique("cik", keep="last")
        .join(_fans(rows), on="cik", how="left")
        .with_columns(anchor=pl.when(is_linkable).then(ticker).otherwise(pl.col("cik").cast(pl.String)))
        .sort(
            pl.col("stale") | pl.col("fiscal_year").is_null(),
            ~pl.col("named"),
            ticker,
            "cik",
            nulls_last=True,
        )
        .to_dicts()
    )
    cores, problems = _by_company(read_bridges(warehouse)), _by_company(read_problems(warehouse))
    template = templates.get_template("company.html")

    def page(company: Row) -> str:
        bridges = [Bridge(core) for core in cores[company["cik"]]]
        return template.render(company=company, bridges=bridges, problems=problems[company["cik"]])

    blocks = (list(map(page, screen[start : start + BLOCK])) for start in range(0, len(screen), BLOCK))
    is_simulated = bool(rows["simulated"].any())
    shared = {"waterfall": charts.waterfall(), "fan": charts.fan()}
    specifications = {name: charts.specification(chart, is_simulated) for name, chart in shared.items()}
    return templates.get_template("report.html").render(
        screen=screen,
        evaluation=evaluation,
        is_simulated=is_simulated,
        newest=warehouse.query(f"SELECT {years.NEWEST_FILING}").item(),
        vega=Markup(_vega()),
        data={
            "charts": specifications | {str(n): panel.chart for n, panel in enumerate(evaluation)},
            "block": BLOCK,
            "pages": [b64encode(zlib.compress(msgspec.json.encode(block))).decode() for block in blocks],
        },
    )


def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_function"] = lambda value, **_: msgspec.json.encode(value).decode()
    templates.globals.update(
        wording=wording, years=years, waterfall=_waterfall, NO_CORE=NO_CORE, SIMULATED=SIMULATED
    )
    templates.filters["code"] = lambda text: Markup(re.sub("`(.+?)`", r"<code>\1</code>", str(escape(text))))
    return templates


def _vega() -> str:
    """The chart library. Bundling it takes a second, so it is kept."""
    path = user_cache_path("corecast") / f"vega-{vl_convert.__version__}.js"  # type: ignore[attr-defined]
    make_once(path, lambda draft: draft.write_bytes(vl_convert.javascript_bundle().encode()))  # type: ignore[call-arg]
    return path.read_bytes().decode()


def _by_company(rows: pl.DataFrame) -> dict[int, list[Row]]:
    found = defaultdict(list)
    for row in rows.iter_rows(named=True):
        found[row["cik"]].append(row)
    return found


def _waterfall(lines: list[BridgeLine]) -> Row:
    bars = []
    for step, (label, amount, is_total, _, span) in enumerate(lines):
        if span:
            start, end = span
            kind = "total" if is_total else "added back" if end >= start else "taken out"
            place = {"step": step, "start": round(start, 3), "end": round(end, 3)}
            bars.append(place | {"label": label, "amount": amount, "kind": kind})
    return {"datasets": {"rows": bars}, "height": 46 * len(bars)}


def _fans(rows: pl.DataFrame) -> pl.DataFrame:
    """Each company's `fan` as JSON: its figures, each forecast's 80% range, and the last one's bands."""

    def points(rows: pl.DataFrame, end: str, **values: pl.Expr) -> pl.DataFrame:
        return rows.select("cik", end=pl.col(end).dt.epoch("ms"), **values).drop_nulls()

    def ends(level: int) -> dict[str, pl.Expr]:
        return {"low": pl.col(f"lo{level}"), "high": pl.col(f"hi{level}")}

    now, then, income = "period_end", "target_period_end", pl.col("net_income")
    rows = rows.select("cik", now, then, income, "core_earnings", pl.col("next_net_income").struct.unnest())
    rows = rows.with_columns((pl.col(pl.Float64) / 1e6).round(3))
    is_fanned = pl.col("cik").is_last_distinct() & pl.all_horizontal(
        pl.col(now, "net_income", "lo80").is_not_null()
    )
    last = rows.filter(is_fanned)
    datasets = {
        "rows": [
            points(rows, now, series=pl.lit("core earnings"), value=pl.col("core_earnings")),
            points(rows, now, series=pl.lit("net income"), value=income),
            points(rows, then, series=pl.lit("forecast"), value=pl.col("estimate")),
        ],
        "past": [points(rows.filter(~is_fanned), then, **ends(80))],
        "bands": [
            points(last, end, level=pl.lit(level), **values)
            for level in years.LEVELS
            for end, values in ((now, {"low": income, "high": income}), (then, ends(level)))
        ],
    }
    lists = [
        pl.concat(parts).group_by("cik").agg(pl.struct(pl.exclude("cik")).alias(name))
        for name, parts in datasets.items()
    ]
    return pl.concat(lists, how="align_left").select(
        "cik",
        fan=pl.struct(datasets=pl.struct(pl.col(*datasets).fill_null([]))).struct.json_encode(),
        has_bands=pl.col("bands").is_not_null(),
        has_past=pl.col("past").is_not_null(),
    )
