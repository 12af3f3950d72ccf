"""From tickers and CIKs, as people type them, to CIKs."""

import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from corecast.base.errors import CorecastError
from corecast.sources.catalog import COMPANY_FIELDS, Sources
from corecast.sources.tickers import look_up
from corecast.userfiles import EXCEL, PARQUET, Field, find_sheet, read_text, whole_number

NAME = r"\b\d{1,3}(?:,\d{3})+\b|[^\s,;\"']+"  # A spreadsheet's 320,193 is one CIK.
TICKER = r"[A-Z]{1,5}([./-][A-Z])?"
COMMENT = r"(#|```)[^\r\n]*"

log = logging.getLogger("corecast")


def _ticker(cell: str) -> str:
    """Tell a ticker from a title, in the rows above a header."""
    if not re.fullmatch(TICKER, cell):
        raise ValueError("is not a ticker")
    return cell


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
    is_text = path.suffix.lower() not in (*EXCEL, *PARQUET)
    aliases = COMPANY_FIELDS["ticker"].aliases
    if is_text and re.search(r"(^|[\r\n])\W*TIC\W*([\r\n]|$)", read_text(path)):  # a ticker too
        aliases = tuple(alias for alias in aliases if alias != "tic")
    if sheet := find_sheet(path, COMPANY_FIELDS | {"ticker": Field(_ticker, aliases)}, "cik", "ticker"):
        if above := next(filter(_lists_names, map(" ".join, sheet.titles)), None):
            raise CorecastError(
                f"{path}: {above.strip()!r} is above the header, and could name companies. "
                "Move it below the header, or start a title with #."
            )
        parts = {key: sheet for key in ("cik", "ticker") if key in sheet.positions}
        if len(parts) == 2:  # A row with no CIK goes by its ticker.
            has_cik = sheet.text("cik").str.contains(r"\d").fill_null(False)
            parts = {"cik": sheet.filter(has_cik), "ticker": sheet.filter(~has_cik)}
        return [name for key, rows in parts.items() for name in rows.parse({key: Field(str)}, key)[key]]
    if not is_text:
        raise CorecastError(f"{path} has no column named ticker or cik. Add it, or correct the header.")
    return _bare_names(path)


def _lists_names(line: str) -> bool:
    """Whether a line could be all tickers and CIKs. Unlike a title's words, tickers are in one case."""
    text = re.sub(COMMENT, "", line)
    words = re.findall(NAME, text.upper() if text.islower() else text)
    return bool(words) and all(re.fullmatch(rf"{TICKER}|[\d,]+", word) for word in words)


def _bare_names(path: Path) -> list[str]:
    """The names in a file with no header. A figure beside a ticker, such as a holding, is never a CIK."""
    text = re.sub(COMMENT, "", read_text(path))
    lines = [cells for line in text.splitlines() if (cells := re.findall(NAME, line))]
    words = [[cell for cell in cells if any(map(str.isalpha, cell))] for cells in lines]
    names = [own if len(own) == 1 else cells for cells, own in zip(lines, words, strict=True)]
    is_table = len(lines) > 1 and all(
        len(cells) > max(len(own), 1) for cells, own in zip(lines, words, strict=True)
    )
    if is_table and any(len(each) > 1 for each in names):
        raise CorecastError(f"{path} seems to be a table with no header. Head one column ticker or cik.")
    if names != lines:
        log.warning("%s: the numbers beside its tickers are not used. A CIK needs a line of its own.", path)
    return [name for each in names for name in each]
