"""From tickers and CIKs, as people type them, to CIKs."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from corecast.base.errors import CorecastError
from corecast.sources.catalog import COMPANY_FIELDS, Sources
from corecast.sources.tickers import look_up
from corecast.userfiles import EXCEL, PARQUET, Field, find_sheet, read_text, whole_number


def resolve(names: Iterable[str], sources: Sources) -> dict[str, int]:
    """Each name's CIK. A name is a ticker, a CIK, or `@FILE` for a list of them."""
    found: dict[str, int] = {}
    tickers = []
    for name in _expand(names):
        try:
            found[name] = whole_number(name)
        except ValueError:
            tickers.append(name.upper())
    found |= look_up(
        tickers, {row["ticker"]: row["cik"] for row in reversed(sources.company_list) if row["ticker"]}
    )
    online = sources.may_ask_edgar
    if online and set(tickers) - set(found):
        found = look_up(tickers, sources.edgar.tickers()) | found
    if unknown := [name for name in tickers if name not in found] + [
        name for name in found if not found[name]
    ]:
        advice = (
            "EDGAR lists only today's tickers: check the spelling, or give the company's CIK."
            if online
            else "Without EDGAR, tickers come from --companies: check the spelling there, or give the CIK."
        )
        raise CorecastError(
            f"Unknown ticker: {', '.join(unknown[:20])}{' …' * (len(unknown) > 20)}. {advice}"
        )
    return found


def _expand(names: Iterable[str]) -> Iterator[str]:
    for name in names:
        if name.startswith("@"):
            listed = _read_list(Path(name[1:]).expanduser())
            if not listed:
                raise CorecastError(f"{name[1:]} names no company. List tickers or CIKs in it, one a line.")
            yield from listed
        else:
            yield from (part.strip() for part in name.split(",") if part.strip())


def _read_list(path: Path) -> list[str]:
    """The names in a file: a table with a `cik` or `ticker` column, or bare names with `#` comments."""
    sheet = find_sheet(path, COMPANY_FIELDS, "cik", "ticker")
    if sheet and [sheet.header[place] for place in sheet.positions.values()] != ["TIC"]:  # a ticker too
        parts = {key: sheet for key in ("cik", "ticker") if key in sheet.positions}
        if len(parts) == 2:  # A row with no CIK goes by its ticker.
            has_cik = sheet.text("cik").str.contains(r"\d").fill_null(False)
            parts = {"cik": sheet.filter(has_cik), "ticker": sheet.filter(~has_cik)}
        return [name for key, rows in parts.items() for name in rows.parse({key: Field(str)}, key)[key]]
    if path.suffix.lower() in (*EXCEL, *PARQUET):
        raise CorecastError(f"{path} has no column named ticker or cik. Add it, or correct the header.")
    # A spreadsheet's 320,193 is one CIK.
    return re.findall(r"\b\d{1,3}(?:,\d{3})+\b|[^\s,;\"']+", re.sub(r"(#|```)[^\r\n]*", "", read_text(path)))
