"""The report: one HTML file that holds its data, its styles and its scripts."""

import re
import zlib
from base64 import b64encode
from calendar import timegm
from collections import defaultdict
from datetime import date
from pathlib import Path

import jinja2
import msgspec
import polars as pl
import vl_convert
from markupsafe import Markup, escape

from corecast.atomic import make_once, write_whole
from corecast.errors import CorecastError
from corecast.report import charts, wording, years
from corecast.report.bridges import NO_CORE, Bridge, Line, read_bridges, read_problems
from corecast.report.evaluation import Panel, panels
from corecast.report.wording import Row
from corecast.warehouse import Warehouse

BLOCK = 100  # company pages are compressed together, and the browser unpacks a block when it needs one


def write(warehouse: Warehouse, to: str | Path | None = None, evaluation: list[Panel] | None = None) -> Path:
    """Write the report, whole or not at all, and give its path."""
    path = Path(to or warehouse.home / wording.REPORT).expanduser().resolve()
    if path.suffix.lower() not in (".html", ".htm") or path.is_dir():
        raise CorecastError(f"Cannot write the report as {path}. Give a file whose name ends in .html.")
    write_whole(path, _render(warehouse, evaluation or panels(warehouse)).encode())
    return path


def _render(warehouse: Warehouse, evaluation: list[Panel]) -> str:
    rows, templates = years.read_years(warehouse), _templates()
    ticker = pl.col("ticker").str.to_uppercase()
    is_linkable = ticker.is_unique() & ticker.str.contains(r"^[A-Z][A-Z0-9.-]{0,8}$")
    screen = (
        rows.unique("cik", keep="last")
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
    history, cores, problems = map(_by_company, (rows, read_bridges(warehouse), read_problems(warehouse)))

    def page(company: Row) -> str:
        cik = company["cik"]
        bridges = [Bridge(core) for core in cores[cik]]
        return templates.get_template("company.html").render(
            company=company, bridges=bridges, problems=problems[cik], fan=_fan(history[cik])
        )

    blocks = (list(map(page, screen[start : start + BLOCK])) for start in range(0, len(screen), BLOCK))
    is_simulated = bool(rows["simulated"].any())
    shared = {"waterfall": charts.waterfall(), "fan": charts.fan()}
    specifications = {name: charts.specification(chart, is_simulated) for name, chart in shared.items()}
    return templates.get_template("report.html").render(
        screen=screen,
        evaluation=evaluation,
        is_simulated=is_simulated,
        newest=warehouse.query(f"SELECT {years.NEWEST_FILING}").item(),
        vega=Markup(_vega(warehouse.home)),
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
    templates.globals.update(wording=wording, years=years, link=_link, waterfall=_waterfall, NO_CORE=NO_CORE)
    templates.filters["code"] = lambda text: Markup(re.sub("`(.+?)`", r"<code>\1</code>", str(escape(text))))
    return templates


def _vega(home: Path) -> str:
    """The chart library. Bundling it takes a second, so a home keeps it."""
    path = home / "cache" / f"vega-{vl_convert.__version__}.js"  # type: ignore[attr-defined]
    make_once(path, lambda draft: draft.write_bytes(vl_convert.javascript_bundle().encode()))  # type: ignore[call-arg]
    return path.read_bytes().decode()


def _by_company(rows: pl.DataFrame) -> dict[int, list[Row]]:
    found = defaultdict(list)
    for row in rows.iter_rows(named=True):
        found[row["cik"]].append(row)
    return found


def _link(row: Row) -> str | None:
    """Only a web address is linked. For a whole submission's raw text, EDGAR has an index page."""
    url = row["url"] or ""
    return re.sub(r"(/\d{10}-\d\d-\d{6})\.txt$", r"\1-index.htm", url) if re.match("https?://", url) else None


def _waterfall(lines: list[Line]) -> Row:
    bars = []
    for step, (label, amount, is_total, _, span) in enumerate(lines):
        if span:
            start, end = span
            kind = "total" if is_total else "added back" if end >= start else "taken out"
            place = {"step": step, "start": round(start, 3), "end": round(end, 3)}
            bars.append(place | {"label": label, "amount": amount, "kind": kind})
    return {"datasets": {"rows": bars}, "height": 46 * len(bars)}


def _fan(history: list[Row]) -> dict[str, list[Row]]:
    """Each year's figures, each forecast's 80% range, and the last one's bands, in millions."""

    def point(end: date, labels: Row, **dollars: float) -> Row:
        place = {name: round(value / 1e6, 3) for name, value in dollars.items()}
        return {"end": 1000 * timegm(end.timetuple())} | labels | place

    found: dict[str, list[Row]] = {"rows": [], "past": [], "bands": []}
    for year in history:
        end, target, pooled = year["period_end"], year["target_period_end"], year["next_net_income"]
        for name in ("core_earnings", "net_income"):
            if end and year[name] is not None:
                found["rows"].append(point(end, {"series": name.replace("_", " ")}, value=year[name]))
        if not pooled:
            continue
        found["rows"].append(point(target, {"series": "forecast"}, value=pooled["estimate"]))
        if pooled["lo80"] is None:
            continue
        if year is not history[-1] or None in (end, year["net_income"]):
            found["past"].append(point(target, {}, low=pooled["lo80"], high=pooled["hi80"]))
            continue
        for level in years.LEVELS:
            found["bands"] += [
                point(end, {"level": level}, low=year["net_income"], high=year["net_income"]),
                point(target, {"level": level}, low=pooled[f"lo{level}"], high=pooled[f"hi{level}"]),
            ]
    return found
