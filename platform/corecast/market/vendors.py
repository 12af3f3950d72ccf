"""Read price, split and link files as their vendors write them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import polars as pl

from corecast.base.errors import CorecastError
from corecast.market.settings import MARKET_SOURCES, MarketSettings
from corecast.sources.tickers import normalise_ticker
from corecast.userfiles import (
    EXCEL,
    PARQUET,
    Field,
    Sheet,
    day,
    day_or_month,
    number,
    open_sheet,
    places,
    read_table,
    whole_number,
)

IDS = {
    "permno": Field(whole_number, ("lpermno",)),
    "cik": Field(whole_number),
    "ticker": Field(str, ("symbol", "tic")),
}
DATE = {
    "date": Field(
        day_or_month, ("mthcaldt", "dlycaldt", "datadate", "datetime", "timestamp", "month", "yyyymm")
    )
}
PRICE_FIELDS = (
    IDS
    | DATE
    | {
        "ret": Field(number, ("return", "returns", "total_return", "mthret", "dlyret")),
        "delisting_return": Field(number, ("dlret", "delret")),
        "adj_close": Field(number, ("adjusted_close", "adjusted", "adj_price")),
        "close": Field(number, ("close_last", "price", "last")),
        "traded": Field(number, ("prc", "mthprc", "dlyprc", "raw_close", "unadjusted_close")),
        "volume": Field(number, ("vol", "mthvol", "dlyvol")),
        "dollar_volume": Field(number),
        "volatility": Field(number),
        "dividend": Field(number, ("dividends",)),
        "split": Field(number, ("stock_splits", "split_ratio", "split_coefficient", "split_factor")),
        "shrout": Field(number),
    }
)
CRSP_CODES = r"^\s*([A-Z]|-(44|55|66|77|88|99)(\.0*)?)\s*$"
STOOQ = r"(?i)[._]us(_[dwm])?$"  # how the names of its files end
NO_TICKER = r"yahoo|yfinance|stooq|nasdaq|bulk|histor\w*|prices?|data|daily|weekly|monthly|\d+"
LINK_FIELDS = IDS | {
    "start": Field(day, ("start_date", "from", "linkdt", "namedt")),
    "end": Field(day, ("end_date", "to", "linkenddt", "nameendt")),
}


def files(source: Path) -> list[Path]:
    """The file, or the tables in the folder."""
    if not source.exists():
        raise CorecastError(f"{source} does not exist. Check the path.")
    if source.is_file():
        return [source]
    found = [
        path
        for path in sorted(source.rglob("[!.~]*"))  # Excel marks an open file with a ~$ copy
        if path.suffix.lower() in (".csv", ".tsv", ".txt", *EXCEL, *PARQUET) and path.stat().st_size
    ]
    if not found:
        raise CorecastError(f"{source} holds no .csv, .txt, .xlsx or .parquet files. Check the path.")
    return found


def market_files(settings: MarketSettings) -> list[Path]:
    """Every file that the market's sources name. A source that is missing is refused."""
    return [path for name in MARKET_SOURCES if (source := getattr(settings, name)) for path in files(source)]


def with_security(rows: pl.DataFrame, path: Path) -> pl.DataFrame:
    """Add `security`, by the file's best id. A file with none is about the ticker or CIK in its name."""
    if not set(IDS) & set(rows.columns):
        rows = rows.with_columns(**_named_by(path))
    if "ticker" in rows:
        tickers = rows["ticker"].unique()  # far fewer than the rows
        if not (plain := pl.select(normalise_ticker(pl.lit(tickers))).to_series()).equals(tickers):
            rows = rows.with_columns(pl.col("ticker").replace_strict(tickers, plain))
    labels = {"permno": "PERMNO {}", "ticker": "{}", "cik": "CIK {}"}
    security = pl.coalesce(pl.format(label, name) for name, label in labels.items() if name in rows)
    rows = rows.with_columns(security=security)
    if (nameless := rows.filter(pl.col("security").is_null())).height:
        first = f", the first of them dated {nameless['date'][0]}" if "date" in rows else ""
        raise CorecastError(
            f"{path} names no stock in {nameless.height:,} of its rows{first}. Give each a ticker, permno or "
            "cik, or remove it."
        )
    return rows


def read_quotes(path: Path) -> Iterator[pl.DataFrame]:
    """The file's rows, with `security`, `date` and whichever other `PRICE_FIELDS` it has."""
    for ticker, sheet in _by_ticker(open_sheet(path, PRICE_FIELDS, "date")):
        levels = {"ret", "adj_close", "close", "traded"} & set(sheet.positions)
        if not levels:
            raise CorecastError(
                f"{path} has no column named close, adj_close, prc or ret. Give a row to each stock and day."
            )
        sheet = sheet.without("ret", CRSP_CODES).without("delisting_return", CRSP_CODES)
        rows = sheet.parse(PRICE_FIELDS, "date")
        if ticker:  # the rows from before it listed are empty
            rows = rows.with_columns(ticker=pl.lit(ticker)).drop_nulls(levels)
        rows = with_security(rows, path)
        headings = {name: sheet.header[at].strip().lower() for name, at in sheet.positions.items()}
        if "ret" in rows:
            _refuse_percent_quotes(rows, path)
        if headings.get("ret") in ("mthret", "dlyret"):  # CRSP's new format
            rows = rows.with_columns(holds_delisting=True)
        if ticker or headings.get("close") in ("close/last", "<close>") or re.search(STOOQ, path.stem):
            rows = rows.with_columns(split_adjusted=True)  # as yfinance, Nasdaq and Stooq always are
        if "traded" in rows:  # CRSP negates the middle of bid and ask
            rows = rows.with_columns(pl.col("traded").abs())
        if "permno" in rows and "volume" in rows and _in_hundreds(sheet, rows):
            rows = rows.with_columns(pl.col("volume") * 100)
        yield rows


def read_splits(source: Path) -> pl.DataFrame:
    """`security`, `date` and `split`: new shares for each old one."""
    fields = IDS | {
        "date": Field(day, DATE["date"].aliases),
        "split": Field(_ratio, ("ratio", *PRICE_FIELDS["split"].aliases)),
    }
    found = (with_security(read_table(path, fields, "split"), path) for path in files(source))
    splits = pl.concat(found, how="diagonal_relaxed")
    if "date" not in splits or splits["date"].has_nulls():
        raise CorecastError(f"{source} has a split with no date. Give each a ticker, date and ratio.")
    splits = splits.select("security", "date", pl.col("split").cast(pl.Float64))
    return splits.filter(pl.col("split") > 0).unique(["security", "date"], maintain_order=True)


def read_links(path: Path) -> pl.DataFrame:
    """`security`, `cik`, `start` and `end`. A row with both a PERMNO and a ticker links each."""
    links = open_sheet(path, LINK_FIELDS, "cik").without("end", "^E$")  # CRSP's mark of an open link
    rows = links.filter(_has_cik(links)).parse(LINK_FIELDS, "cik")
    ids = [name for name in ("permno", "ticker") if name in rows]
    if not ids:
        raise CorecastError(f"{path} has no column named ticker or permno. Add the one that the prices use.")
    dates = [pl.col(end) if end in rows else pl.lit(None, pl.Date).alias(end) for end in ("start", "end")]
    return pl.concat(
        with_security(rows.select(name, "cik", *dates).drop_nulls(name), path).drop(name) for name in ids
    )


def lines_without_cik(path: Path) -> list[int]:
    """The lines that `read_links` leaves out."""
    links = open_sheet(path, LINK_FIELDS, "cik")
    return links.filter(~_has_cik(links)).cells["line"].to_list()


def _has_cik(links: Sheet) -> pl.Expr:
    return links.text("cik").str.contains(r"\d").fill_null(False)


def _by_ticker(sheet: Sheet) -> Iterator[tuple[str | None, Sheet]]:
    """A sheet for each ticker of a yfinance file.

    Any other file gives itself, with no ticker. yfinance heads each column twice, with its field and its
    ticker, above a row that says `Date`.
    """
    above = {row[0].strip().lower(): row for row in sheet.titles if row}
    if not {"price", "ticker"} <= set(above):
        yield None, sheet
        return
    for ticker in filter(None, dict.fromkeys(above["ticker"][1:])):
        own = [name * (owner == ticker) for name, owner in zip(above["price"], above["ticker"], strict=False)]
        yield ticker, replace(sheet, positions={"date": 0} | places(own, PRICE_FIELDS))


def _named_by(path: Path) -> dict[str, pl.Expr]:
    """The `cik` or `ticker` that a file's name gives."""
    stem = re.sub(STOOQ, "", path.stem)
    if cik := re.fullmatch(r"(?i)(?:cik)?(\d{1,10})", stem):
        return {"cik": pl.lit(int(cik[1]), pl.Int64)}
    words = re.findall(r"[^\s_()]+", stem)
    words = list(filter(str.isupper, words)) or [w for w in words if not re.fullmatch(NO_TICKER, w, re.I)]
    return {"ticker": pl.lit("-".join(words) or stem)}


def _ratio(cell: str) -> float:
    """Parse a split ratio. Takes 1.5, `3:2`, `3/2` and `3-for-2`."""
    cell = re.sub(r"^(\d+:\d\d):00$", r"\1", cell.lower())  # a spreadsheet took 3:2 for a time of day
    new, *old = map(number, re.split(r"[:/]|-?for-?", cell, maxsplit=1))
    if new < 0 or 0 in old:
        raise ValueError("is not a ratio of new shares to old")
    return new / old[0] if old else new


def refuse_percent(returns: pl.Series, source: Path | str, large: float = 0.4) -> None:
    """Raise if the returns look like percent, not decimals: most are `large`, or many are impossible."""
    moves = returns.filter(returns != 0)
    if 2 * (moves.abs() > large).sum() > len(moves) > 2 or (moves < -1).sum() > max(1, len(moves) / 100):
        raise CorecastError(
            f"The returns in {source} look like percent. Divide them by 100, so that 0.05 is a gain of 5%."
        )


def _refuse_percent_quotes(rows: pl.DataFrame, path: Path) -> None:
    """Raise if the file's returns look like percent for their frequency, or one stock's do."""
    a_month = rows.group_by("security", pl.col("date").dt.month_end()).len()["len"]
    refuse_percent(rows["ret"], path, 0.2 if 2 * (a_month > 1).sum() > len(a_month) else 0.4)
    impossible = pl.col("ret") < -1
    odd = rows.group_by("security").agg(n=impossible.sum(), share=impossible.mean())
    for security in odd.filter(pl.col("n") > 2, pl.col("share") > 0.05)["security"].sort().head(1):
        refuse_percent(rows.filter(security=security)["ret"], f"{path}, for {security},")


def _in_hundreds(sheet: Sheet, rows: pl.DataFrame) -> bool:
    """Whether volume is in hundreds of shares.

    CRSP's `VOL` counts hundreds of shares in its monthly file, and shares in its daily one.
    """
    is_monthly = rows["date"].n_unique() == rows["date"].dt.month_end().n_unique()
    return is_monthly and sheet.header[sheet.positions["volume"]].lower() == "vol"
