"""The report: one HTML file that holds its data, its styles and its scripts."""

import zlib
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import jinja2
import msgspec
import polars as pl
import vl_convert
from markupsafe import Markup
from platformdirs import user_cache_path

from corecast.base.errors import CorecastError
from corecast.base.files import make_once
from corecast.base.outputs import Output
from corecast.base.simulated import SIMULATED
from corecast.report import changes, charts, wording
from corecast.report.contents import Contents
from corecast.report.evaluation import Evaluation, evaluate
from corecast.report.screen import in_order, screen_data
from corecast.store.warehouse import Warehouse

MARK = b"corecast report</title>"
PACK = 25  # pages are compressed together, and the browser unpacks them when it needs one
CHANGES = timedelta(days=365)  # before the newest filing


def write(
    warehouse: Warehouse,
    to: str | Path | None = None,
    evaluation: Evaluation | None = None,
    filings: Path | None = None,
) -> Path:
    """Write the report, whole or not at all, and give its path. It keeps out of the `filings` folder."""
    path = Path(to or warehouse.home / wording.REPORT).expanduser().resolve()
    if path.suffix.lower() not in (".html", ".htm") or path.is_dir():
        raise CorecastError(f"Cannot write the report as {path}. Give a file whose name ends in .html.")
    page = _render(warehouse, evaluation or evaluate(warehouse)).encode()
    path.parent.mkdir(parents=True, exist_ok=True)
    output = Output("report", lambda old: MARK in old.read_bytes())
    with output.writing(path, {"filings": filings} if filings else {}) as draft:
        draft.write_bytes(page)
    return path


def _render(warehouse: Warehouse, evaluation: Evaluation) -> str:
    contents, is_simulated = Contents(warehouse), warehouse.is_simulated()
    rows, newest = in_order(contents.latest, warehouse["companies"]), contents.newest
    first = newest and newest - CHANGES
    reported = list(map(msgspec.Raw, contents.changes(first))) if first else []
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    templates.policies["json.dumps_function"] = lambda value, **_: msgspec.json.encode(value).decode()
    return templates.get_template("report.html").render(
        simulated=SIMULATED * is_simulated,
        is_empty=rows.is_empty(),
        first=first,
        newest=newest,
        day=wording.day,
        about_changes=changes.ABOUT,
        data={
            "screen": screen_data(rows),
            "evaluation": evaluation.page,
            "charts": evaluation.charts | {"fan": charts.specification(charts.fan(), is_simulated)},
            "pack": PACK,
        },
        changes=_packed({"headers": changes.HEADERS, "found": reported}),
        packs=_packs(contents.pages(), rows),
        vega=Markup(_vega()),
    )


def _packs(pages: dict[int, bytes], rows: pl.DataFrame) -> list[Markup]:
    packs = ([msgspec.Raw(pages[cik]) for cik in pack["cik"]] for pack in rows.iter_slices(PACK))
    with ThreadPoolExecutor() as threads:
        return list(threads.map(_packed, packs))


def _packed(value: object) -> Markup:
    return Markup(b64encode(zlib.compress(msgspec.json.encode(value))).decode())


def _vega() -> str:
    """The chart library. Bundling it takes a second, so it is kept."""
    path = user_cache_path("corecast") / f"vega-{vl_convert.__version__}.js"  # type: ignore[attr-defined]
    make_once(path, lambda draft: draft.write_bytes(vl_convert.javascript_bundle().encode()))  # type: ignore[call-arg]
    return path.read_bytes().decode()
